"""Small C++ projects, and what irtool says of them."""

import textwrap
from pathlib import Path

from support.program import run

ATEN = "#include <ATen/ATen.h>\n"
OLD = ATEN + "float first(at::Tensor x) { return *x.data<float>(); }\n"
NEW = OLD.replace(".data<", ".data_ptr<")


def write(files):
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())


def read(path):
    return Path(path).read_bytes().decode()


def rewrite(*arguments, status=0, **options):
    """Rewrites in place. The first call also builds the precompiled header."""
    result = run("rewrite", "-w", "--format", "json", *arguments, timeout=600, **options)
    assert result.status == status, result.err
    return result


def notes_of(finding):
    return " | ".join(note["message"] for note in finding["notes"])
