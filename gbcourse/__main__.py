"""`python -m gbcourse`, for systems where pip's scripts are not on the PATH."""

import sys

from gbcourse.cli import main

if __name__ == "__main__":
    sys.exit(main())
