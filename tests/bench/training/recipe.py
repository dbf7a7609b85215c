"""What the benchmark knows of a repository: its commit, its old stack, and how it trains."""

from collections.abc import Callable
from dataclasses import dataclass

RECIPES = {}


@dataclass
class Recipe:
    source: str  # OWNER/NAME on GitHub, followed by the project's folder if it is not the root.
    commit: str
    stack: str
    # Gets the project's folder, makes up data there, and returns the arguments of each Python
    # command that is to run there. The last one trains.
    prepare: Callable
    held_out: bool = False
    environment: dict | None = None


def recipe(source, commit, stack, **options):
    def register(prepare):
        RECIPES[prepare.__name__] = Recipe(source, commit, stack, prepare, **options)
        return prepare

    return register


def after(settings, entry, *options):
    """The arguments that run some Python, for what the entry has no option for, and the entry."""
    start = f"import runpy, sys; del sys.argv[0]; runpy.run_path({entry!r}, run_name='__main__')"
    return ["-c", f"{settings}\n{start}", entry, *options]
