"""Rewrites MindSpore source with minimal diffs. It imports no framework, and runs nothing."""

from irtool import _core
from irtool._errors import Error
from irtool._rewrite import rewrite

__all__ = ["Error", "rewrite"]
__version__: str = _core.version
