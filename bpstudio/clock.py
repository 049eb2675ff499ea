"""How long work takes."""

import sys
import time

# This thread's processor time. Windows counts that only every 15.6 ms, so there it is wall time.
processor_seconds = time.perf_counter if sys.platform == "win32" else time.thread_time
