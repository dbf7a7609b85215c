"""Reads a file of cases. The old frameworks import this too, so it needs only Python 3.6.

Text before the first case explains the file.
== the case's name | field=value | field=value
its body
-- a label, such as a file's path
that part's text
"""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "rewrite" / "cases"


class Case(NamedTuple):
    name: str
    fields: dict
    body: str
    parts: dict


def read(name):
    text = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    cases = []
    for header, rest in re.findall(r"^== (.*)\n((?:(?!== ).*\n)*)", text, re.MULTILINE):
        title, *fields = header.split(" | ")
        body, *parts = re.split(r"^-- (.*)\n", rest, flags=re.MULTILINE)
        fields = dict(field.split("=", 1) for field in fields)
        cases.append(Case(title, fields, body, dict(zip(parts[::2], parts[1::2]))))
    return cases
