import sys

from benchmarks._command import main

sys.exit(main())
