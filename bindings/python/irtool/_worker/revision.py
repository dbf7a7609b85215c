"""A project as it was at a git revision, for `verify --against`."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from irtool._common.failures import Failure


def _git(folder: Path, *arguments: str, index: Path | None = None) -> str:
    environment = {**os.environ, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
    except OSError as error:
        raise Failure(f"--against needs git: {error.strerror}") from None
    if done.returncode:
        raise Failure(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def check_out(model: str, revision: str, scratch: Path) -> tuple[str, Path]:
    """Gives the model's name in a copy, and the working directory's place there.

    The repository and its index stay as they are.
    """
    file, colon, network = model.partition(".py:")
    path = Path(file + ".py" if colon else file).resolve()
    if path.suffix != ".py" or not path.is_file():
        raise Failure(f"--against needs a model's file, such as model.py:Net, and not `{model}`")
    root = Path(_git(path.parent, "rev-parse", "--show-toplevel")).resolve()
    tree = _git(root, "rev-parse", "--verify", "--end-of-options", revision + "^{tree}")
    copy = scratch / "revision" / root.name
    _git(root, "read-tree", tree, index=scratch / "index")
    _git(root, "checkout-index", "--all", f"--prefix={copy}{os.sep}", index=scratch / "index")
    old = copy / path.relative_to(root)
    if not old.is_file():
        raise Failure(f"{revision} has no {path.relative_to(root)}")
    here = Path.cwd().resolve()
    there = copy / here.relative_to(root) if here.is_relative_to(root) else here
    there.mkdir(parents=True, exist_ok=True)
    return f"{old}:{network}" if colon else str(old), there
