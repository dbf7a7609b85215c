"""`python -m irtool`: the same program as the `irtool` command."""

import os
import signal
import sys

from irtool import _core

if __name__ == "__main__":
    # Python's own handlers would not run until the whole command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.main([os.fsencode(argument) for argument in sys.argv[1:]]))
