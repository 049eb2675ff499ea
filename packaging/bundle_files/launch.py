"""The bundle's program: `bpstudio`, or one of its child processes."""

import sys

from bpstudio import processes

if __name__ == "__main__":
    if sys.argv[1:] == [processes.BUNDLE_ARGUMENT]:
        processes.serve()
    else:
        from bpstudio.__main__ import main

        main()
