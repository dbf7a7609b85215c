"""The program of a worker: `python boot.py REQUESTS REPLIES FAULTS`, each a file descriptor."""

from __future__ import annotations

import contextlib
import faulthandler
import importlib
import importlib.util
import os
import resource
import signal
import sys
import threading

PACKAGE = "_irtool_runtime"


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    requests, replies, faults = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(faults)
    faulthandler.register(signal.SIGUSR1, faults, chain=True)
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # What the user's code prints is shown. What native code logs is kept, in case of a crash.
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, errors="backslashreplace")

    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    # The package gets another name, and its `__init__.py` is not run: that needs the extension.
    top = os.path.join(os.path.dirname(folder), "__init__.py")
    spec = importlib.util.spec_from_file_location(PACKAGE, top)
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    channel = importlib.import_module(f"{PACKAGE}._worker.channel").Channel(requests, replies)
    with contextlib.suppress(EOFError):
        importlib.import_module(f"{PACKAGE}._worker.jobs").serve(channel)


if __name__ == "__main__":
    main()
