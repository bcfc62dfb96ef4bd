import sys

from numutils.cli import main

sys.exit(main())
