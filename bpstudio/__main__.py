"""The program `bpstudio`."""

import sys


def main() -> None:
    if sys.argv[1:]:
        from bpstudio import cli

        cli.main()
    else:  # there is nothing to parse, so the window need not wait for click
        from bpstudio import gui

        sys.exit(gui.main())


if __name__ == "__main__":
    main()
