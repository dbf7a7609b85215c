"""Files as people really save them: only the bytes of the fix change, by every route."""

import subprocess

import pytest
from support.program import run

HEAD = "from mindspore import Tensor, nn\ndef f(g): return g\nclass Net(nn.Cell):\n"
BEFORE = HEAD + (
    "    def construct(self, x: Tensor):\n"
    "        y = x * 2  # NOTE\n"
    "        z = y.sum(axis=1)\n"
    "        y.register_hook(f)\n"
    "        return z\n"
)
AFTER = HEAD + (
    "    def construct(self, x: Tensor):\n"
    "        y = x * 2  # NOTE\n"
    "        y.register_hook(f)\n"
    "        z = y.sum(dim=1)\n"
    "        return z\n"
)


def with_tail(line):
    return lambda text: text.replace("        return z\n", line).encode()


def declared(encoding, note):
    return lambda text: f"# -*- coding: {encoding} -*-\n{text}".replace("NOTE", note).encode(
        encoding
    )


STYLES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace(")\n", ")\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "chinese": lambda text: text.replace("NOTE", "注释").replace(" y", " 中间值").encode(),
    "gbk": declared("gbk", "注释"),
    "latin-1": declared("latin-1", "déjà"),
    "form feeds": lambda text: text.replace("class", "\f\n\fclass").encode(),
    "200 parentheses": with_tail(f"        return {'(' * 200}z{')' * 200}\n"),
    "5000 terms": with_tail(f"        return z{' + z' * 5000}\n"),
    "2000 branches": with_tail("        if z: pass\n" + "        elif z: z = z + 1\n" * 2000),
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_only_the_fix_changes(style, tmp_path):
    before, after = style(BEFORE), style(AFTER)
    path = tmp_path / "my models" / '网络 "v2".py'
    path.parent.mkdir()
    assert run("rewrite", "-", stdin=before).raw == after

    path.write_bytes(before)
    diff = run("rewrite", str(path)).raw
    assert path.read_bytes() == before
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, check=True)
    assert path.read_bytes() == after

    path.write_bytes(before)
    assert run("rewrite", "-w", ".").status == 0
    assert path.read_bytes() == after


@pytest.mark.parametrize(
    "body",
    [
        "return (x" + " + x" * 5000 + ").sum(axis=1)",
        "return x.sum(axis=1)" + " + x.sum(axis=1)" * 5000,
        "return x" + ".sum(axis=0)" * 2000,
        "return " + "(" * 198 + "x" + ").sum(axis=0)" * 198,
        "if x: pass" + "\n        elif x: x = x.sum(axis=0)" * 2000,
    ],
    ids=["long receiver", "long sum", "long chain", "deep receiver", "many branches"],
)
def test_fixes_inside_long_code(body):
    source = f"{HEAD}    def construct(self, x: Tensor):\n        {body}\n"
    assert run("rewrite", "-", stdin=source.encode()).out == source.replace("axis=", "dim=")


def test_columns_count_characters():
    source = HEAD + "\tdef construct(self, x: Tensor):\n\t\t变量 = x.sum(axis=1)\n"
    report = run("check", "-", "--format", "json", stdin=b"# coding: gbk\n" + source.encode("gbk"))
    finding = report.json["findings"][0]
    assert [finding[key] for key in ("line", "column", "end_line", "end_column")] == [6, 8, 6, 21]
