"""`python -m irtool`: the same program as the `irtool` command."""

import importlib
import os
import signal
import sys

from irtool import _core


def _take_over(command: _core.Command) -> int:
    status: int = importlib.import_module("irtool._worker.commands").execute(command)
    return status


def main() -> None:
    # Python's own handlers would not run until the whole command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    words = [os.fsencode(argument) for argument in sys.argv[1:]]
    sys.exit(_core.main(words, os.fsencode(sys.executable), _take_over))


if __name__ == "__main__":
    main()
