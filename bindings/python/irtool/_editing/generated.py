"""Files for the code that irtool makes, since graph mode reads source from disk."""

from __future__ import annotations

import atexit
import functools
import hashlib
import os
import shutil
import tempfile


@functools.cache
def _folder(process: int) -> str:
    folder = tempfile.mkdtemp(prefix="irtool-graft-")

    @atexit.register
    def remove() -> None:
        if os.getpid() == process:  # Not in a forked worker.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def is_generated(path: str) -> bool:
    return os.path.basename(os.path.dirname(path)).startswith("irtool-graft-")


def write_source(source: str, stem: str = "") -> str:
    """Returns the path. Without a stem, equal texts share a file."""
    data = source.encode()
    stem = stem or f"edited_{hashlib.sha1(data).hexdigest()[:16]}"
    path = os.path.join(_folder(os.getpid()), f"{stem}.py")
    if not os.path.exists(path):
        with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), delete=False) as file:
            file.write(data)
        os.replace(file.name, path)
    return path
