"""`irtool server`, through a client library and through Neovim."""

import asyncio
import json
import random
import subprocess
from pathlib import Path

from lsprotocol.types import CodeActionTriggerKind, Range
from support.editor import at, started
from support.program import PROGRAM, run, write_files

OLD = "import numpy as np\r\n名字 = '😀'; a = np.int(np.e)\r\nb = np.float(2)\r\n"
MAKER = "import numpy\nfrom mindspore import ops\ndef make():\n    return numpy.ones(2)\n"
USER = "import mindspore\nfrom make import make\nmake().sum(axis=0)\n"
NETWORK = """\
from torch import nn


class Block(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.fc = nn.Linear(size, 2)

    def forward(self, x):
        return self.fc(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 3, padding=1)
        self.head = Block(8)

    def forward(self, 图):
        x = self.conv(图).relu()
        return self.head(x.mean((2, 3)))
"""


def in_editor(test):
    async def session():
        async with started() as editor:
            await test(editor)

    return lambda: asyncio.run(asyncio.wait_for(session(), 120))


@in_editor
async def test_findings_and_their_fixes(editor):
    uri = editor.open("我的 项目/a.py", OLD)
    first, second = await editor.findings(uri)
    assert (first.range, first.code) == (Range(at(1, 15), at(1, 21)), "upgrade-apis/numpy-alias")
    one, everything = await editor.actions(uri, second.range)
    assert (one.kind, everything.kind) == ("quickfix", "source.fixAll.irtool")
    assert editor.apply(uri, one) == OLD.replace("np.float", "float")
    assert [each.range for each in await editor.findings(uri)] == [first.range]
    editor.type(uri, at(1, 8), "😀")
    assert [each.range for each in await editor.findings(uri)] == [Range(at(1, 17), at(1, 23))]


@in_editor
async def test_fix_all_is_what_rewrite_does(editor):
    text = OLD + "from mindspore import context\r\ncontext.set_context(device_target='CPU')"
    uri = editor.open("a.py", text)
    unsafe = (await editor.findings(uri))[-1]
    assert (await editor.actions(uri, unsafe.range))[0].title.startswith("irtool (unsafe)")
    (everything,) = await editor.actions(uri, unsafe.range, ["source.fixAll"])
    assert editor.apply(uri, everything) == run("rewrite", "-", stdin=text.encode()).out != text


@in_editor
async def test_half_typed_code_keeps_the_last_answers(editor):
    uri = editor.open("a.py", NETWORK + "import numpy\nnumpy.int\n")
    (before,), hints = await editor.findings(uri), await editor.hints(uri)
    editor.type(uri, at(1, 0), "def broken(\n")
    (after,) = await editor.findings(uri)
    assert after.range.start == at(before.range.start.line + 1, 0)
    assert await editor.hints(uri) == {(line + 1, x): each for (line, x), each in hints.items()}
    assert not await editor.actions(uri, after.range)


@in_editor
async def test_an_edit_reaches_other_files(editor):
    write_files({"make.py": MAKER, "use.py": USER})
    user, maker = editor.open("use.py"), editor.open("make.py")
    assert not await editor.findings(user)
    editor.type(maker, at(3, 11), "ops", at(3, 16))
    assert [each.code for each in await editor.findings(user)] == ["remap-tensor-methods/sum"]


@in_editor
async def test_a_long_search_waits_for_a_pause(editor):
    """Meanwhile its finding stays, and what is typed gets its own at once."""
    chain = "".join(f"def f{i}(x):\n    return f{i + 1}(x)\n" for i in range(3000))
    write_files({"chain.py": chain + "def f3000(x):\n    return x\n"})
    text = "import numpy as np\nfrom mindspore import ops\nfrom chain import f0\n"
    uri = editor.open("use.py", text + "x = f0(ops.ones(2))\nx.sum(axis=0)\n")

    async def rules():
        return [each.code.partition("/")[2] for each in await editor.findings(uri)]

    assert await rules() == ["sum"]
    editor.type(uri, at(5, 0), "np.int\n")
    assert await rules() == ["sum", "numpy-alias"]
    place = Range(at(4, 3), at(4, 3))
    fix, _ = await editor.actions(uri, place, trigger=CodeActionTriggerKind.Automatic)
    assert "dim=0" in fix.title
    editor.type(uri, at(3, 7), "np", at(3, 10))
    assert await rules() == ["sum", "numpy-alias"]
    assert await rules() == ["numpy-alias"]


@in_editor
async def test_a_fix_follows_a_file_that_changed_on_disk(editor):
    write_files({"make.py": MAKER.replace("numpy.ones", "ops.ones")})
    uri = editor.open("use.py", USER)
    (finding,) = await editor.findings(uri)
    write_files({"make.py": MAKER})
    assert not await editor.actions(uri, finding.range)


@in_editor
async def test_shapes_and_layers(editor):
    uri = editor.open("a.py", NETWORK)
    assert await editor.hints(uri) == {
        (9, 25): "B×2",
        (18, 23): "B×3×H×W",
        (19, 31): "B×8×H×W",
        (20, 40): "B×2",
    }
    editor.type(uri, at(13, 0), "    # irtool: shape 1x3x4x4\n")
    expected = "Conv2d(3, 8, 3, padding=1)\n1×3×4×4 → 1×8×4×4\n224 parameters"
    assert await editor.hover(uri, at(20, 19)) == await editor.hover(uri, at(16, 14)) == expected
    assert await editor.hover(uri, at(0, 3)) is None
    editor.type(uri, at(20, 0), "        x = self.conv(self.conv(图))\n")
    assert not await editor.findings(uri)
    assert [each.code for each in await editor.findings(uri)] == ["shapes/mismatch"]


@in_editor
async def test_a_wrong_shape_comment_is_explained(editor):
    for name, words, reason in (("a.py", "1x3x", "1x3x"), ("b.py", "1x4x8x8", "b.py, line 21")):
        text = NETWORK.replace("Net(nn.Module):", f"Net(nn.Module):\n    # irtool: shape {words}")
        assert reason in (await editor.hints(editor.open(name, text)))[13, 20 + len(words)]


@in_editor
async def test_text_without_a_file(editor):
    uri = editor.open("untitled:1", NETWORK.replace(".relu()", "; self.conv(x)"))
    assert not await editor.findings(uri)
    assert [each.range.start.line for each in await editor.findings(uri)] == [19]
    editor.type(uri, at(19, 24), "", at(19, 38))
    assert len(await editor.hints(uri)) == 4


@in_editor
async def test_random_typing_stays_in_step(editor):
    numbers, uri = random.Random(0), editor.open("a.py", NETWORK + "import numpy\nnumpy.int\n")
    for _ in range(100):
        lines = editor.documents[uri].lines
        line = numbers.randrange(len(lines))
        place = at(line, numbers.randint(0, len(lines[line].rstrip("\n"))))
        text = numbers.choice("(\n中 'x1.:")
        editor.type(uri, place, text)
        await editor.hover(uri, place)
        end = at(line + 1, 0) if text == "\n" else at(line, place.character + 1)
        editor.type(uri, place, "", end)
    (finding,) = await editor.findings(uri)
    assert editor.apply(uri, (await editor.actions(uri, finding.range))[0]).endswith("\nint\n")
    assert not editor.messages


@in_editor
async def test_bad_settings_are_shown_once(editor):
    write_files({"pyproject.toml": "[tool.irtool]\nlevel = 'loud'\n"})
    uri = editor.open("a.py", OLD)
    await editor.findings(uri)
    editor.type(uri, at(0, 0), "\n")
    await editor.findings(uri)
    assert len(editor.messages) == 1 and "loud" in editor.messages[0]


def test_bad_messages_do_not_stop_it():
    requests = ["{", "[]", '{"id": 1, "method": "x"}', '{"id": 2, "method": "textDocument/hover"}']
    requests += ['{"id": 3, "method": "shutdown"}', '{"method": "exit"}']
    stream = "".join(f"Content-Length: {len(each)}\r\n\r\n{each}" for each in requests)
    result = run("server", stdin=stream.encode())
    bodies = [each.partition("\r\n\r\n")[2] for each in result.out.split("Content-Length")[1:]]
    codes = [each["error"]["code"] for each in map(json.loads, bodies) if "error" in each]
    assert (result.status, codes) == (0, [-32700, -32600, -32601, -32603])


NEOVIM = """
local client = vim.lsp.start_client({ cmd = { %s, "server" }, name = "irtool" })
vim.lsp.buf_attach_client(0, client)
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 2 end))
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "c = np.object" })
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 3 end))
local found = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) == "np.int")
local params = vim.lsp.util.make_range_params(0, "utf-16")
params.context = { diagnostics = {}, only = { "source.fixAll" } }
local answer = vim.lsp.buf_request_sync(0, "textDocument/codeAction", params, 60000)[client]
vim.lsp.util.apply_workspace_edit(answer.result[1].edit, "utf-16")
vim.cmd("write")
"""


def test_in_neovim():
    write_files({"a.py": OLD, "session.lua": NEOVIM % json.dumps(str(PROGRAM))})
    command = ["nvim", "--headless", "--clean", "-n", "a.py", "+luafile session.lua", "+q!"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=150, check=True)
    fixed = OLD.replace("np.float", "float").replace("np.int", "int") + "c = object\r\n"
    assert Path("a.py").read_bytes().decode() == fixed, result.stderr
