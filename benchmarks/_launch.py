"""Run a command, and print its wall time, its processor time and its peak memory.

A child inherits its parent's peak memory, so the parent must be as small as this script.
"""

import os
import subprocess
import sys
import time

start = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT))
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
