"""The scripts of `irtool completion`, in their shells."""

import shlex
import subprocess

import pytest
from support.program import run, write_files

CASES = [
    ("rew", "rewrite"),
    ("rewrite --uns", "--unsafe"),
    ("check --level di", "differs"),
    ("graph --format ht", "html"),
    ("check --pass shapes,shapes/m", "shapes,shapes/mismatch"),
    ("transform fold", "fold-batch-norm"),
]
# zsh completes only on a terminal.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'autoload compinit; compinit -uD; source ./script; irtool() { print DONE $* >>out }'
for line in "$@"; do zpty -w shell "irtool $line"$'\t'; done
zpty -w shell exit
while zpty -r shell line; do done
cat out
"""


@pytest.mark.parametrize(("line", "expected"), CASES)
def test_bash(line, expected):
    words = ["irtool", *line.split()]
    script = run("completion", "bash").out + f"COMP_WORDS=({shlex.join(words)})\n"
    script += f"COMP_CWORD={len(words) - 1}; _irtool; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == expected


def test_zsh():
    write_files({"script": run("completion", "zsh").out, "model.py": ""})
    cases = [*CASES, ("show mo", "model.py")]
    command = ["zsh", "-fc", ZSH, "-", *(line for line, _ in cases)]
    lines = subprocess.check_output(command, text=True, timeout=60).splitlines()
    assert [each.split()[-1].rstrip(",") for each in lines] == [word for _, word in cases]


def test_another_shell_is_refused():
    assert "bash or zsh" in run("completion", "fish").err
