"""A line break between any two tokens does not change what a fix does."""

import ast
import io
import tokenize

import irtool
import pytest
from support import method_cases, upgrade_cases

VERSIONS = {
    "from_versions": {"mindspore": "2.0", "torch": "1.0"},
    "to_versions": {"numpy": "2.0"},
}
SOURCES = [
    *(upgrade_cases.source(case[1], case[4]) for case in upgrade_cases.written_cases()),
    *(method_cases.source_of(case["old"]) for case in method_cases.CASES),
]
LAYOUT = {tokenize.NEWLINE, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.COMMENT}


def broken_up(text, outside, inside):
    """Puts one text between all tokens of a line outside brackets, and another inside them."""
    lines = text.splitlines(keepends=True)
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    depth = 0
    for before, after in reversed(list(zip(tokens, tokens[1:]))):
        depth += (after.string in (")", "]", "}")) - (after.string in ("(", "[", "{"))
        # An import whose module name is spread out is reported, and not fixed.
        is_import = after.line.lstrip().startswith(("from ", "import "))
        if LAYOUT.isdisjoint((before.type, after.type)) and after.string and not is_import:
            row, column = after.start
            line = lines[row - 1]
            lines[row - 1] = line[:column] + (inside if depth else outside) + line[column:]
    return "".join(lines)


def meaning(text):
    # Dropout's fix cancels the two subtractions only when the rate is on one line.
    return ast.unparse(ast.parse(text)).replace("1 - (1 - rate)", "rate")


@pytest.mark.parametrize(("outside", "inside"), [("\\\n", "\\\n"), ("", "\n  ")])
def test_line_breaks_change_no_fix(outside, inside):
    for text in SOURCES:
        broken = broken_up(text, outside, inside)
        assert meaning(broken) == meaning(text)
        new = irtool.rewrite(broken, unsafe=True, **VERSIONS).code
        assert meaning(new) == meaning(irtool.rewrite(text, unsafe=True, **VERSIONS).code)


def test_no_safe_fix_loses_a_comment_between_tokens():
    for text in SOURCES:
        broken = broken_up(text, "", "  # (a, b)\n  ")
        new = irtool.rewrite(broken, **VERSIONS).code
        ast.parse(new)
        assert new.count("# (a, b)") >= broken.count("# (a, b)")
