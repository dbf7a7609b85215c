"""Commands, options, reports and exit statuses."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
from support.program import FIXED, NETWORK, run

MIXED = NETWORK.replace("x.sum(axis=1)", "x.sum(axis=1), x.prod(axis=1), x.max(1), x.var(1)")


@pytest.fixture
def net():
    Path("net.py").write_text(NETWORK)
    return Path("net.py")


def test_default_prints_a_diff_and_writes_nothing(net):
    result = run("rewrite", "./net.py")
    assert result.status == 0
    assert result.out.startswith("--- a/net.py\n+++ b/net.py\n@@ ")
    assert "remap-tensor-methods/sum  1 fixed" in result.err
    assert "needs mindspore 2.5" in result.err
    assert net.read_text() == NETWORK


def test_statuses(net):
    assert [run(*words, "net.py").status for words in (["check"], ["rewrite", "--check"])] == [1, 1]
    assert run("rewrite", "--check", "net.py").out == ""
    assert run("check", "net.py", "missing.py").status == 2
    assert net.read_text() == NETWORK
    net.write_text(FIXED.replace("sum(dim=1)", "max(1)"))
    assert [run(*words, "net.py").status for words in (["check"], ["rewrite", "--check"])] == [1, 0]
    net.write_text(FIXED)
    assert run("check", "net.py").status == 0


def test_output_is_written_changed_or_not(net):
    assert run("rewrite", "net.py", "-o", "a.py").status == 0
    assert run("rewrite", "-o", "b.py", "a.py").status == 0
    assert (net.read_text(), Path("b.py").read_text()) == (NETWORK, FIXED)


def test_message_has_the_line_a_caret_and_the_next_step(net):
    lines = run("check", "net.py").out.splitlines()
    assert lines[0].startswith("net.py:6:16: outdated [remap-tensor-methods/sum] ")
    assert lines[1:3] == ["    6 |         return x.sum(axis=1)", "      |" + " " * 16 + "^" * 13]
    assert "  fix (safe): write `x.sum(dim=1)`" in lines


def test_json_report(net):
    Path("old.py").write_text("x = 1\nprint 'a'\n")
    result = run("rewrite", ".", "--format", "json")
    report = result.json
    (finding,) = report.pop("findings")
    assert result.status == 2
    assert report == {
        "schema": 1,
        "files": 2,
        "changed": ["net.py"],
        "errors": [
            {
                "path": "old.py",
                "line": 2,
                "column": 1,
                "message": "`print` without parentheses: this is Python 2",
            }
        ],
    }
    assert finding.pop("message")
    assert [list(note) for note in finding.pop("notes")] == [["path", "line", "column", "message"]]
    assert finding == {
        "path": "net.py",
        "line": 6,
        "column": 16,
        "end_line": 6,
        "end_column": 29,
        "pass": "remap-tensor-methods",
        "rule": "sum",
        "level": "outdated",
        "fix": "safe",
        "applied": True,
    }
    checked = run("check", "net.py", "--format=json").json
    assert (checked["changed"], checked["findings"][0]["applied"]) == ([], False)


@pytest.mark.parametrize(
    ("options", "fixed", "left"),
    [
        ("", "sum prod", "max var"),
        ("--unsafe", "sum prod var", "max"),
        ("--level differs", "prod", "max"),
        ("--level=breaks", "prod", ""),
        ("--pass reorder-hooks", "", ""),
        ("--pass remap-tensor-methods/sum,remap-tensor-methods/max", "sum", "max"),
        ("--skip remap-tensor-methods/sum --skip remap-tensor-methods/var", "prod", "max"),
        ("--from mindspore=2.0.0 --from torch=1.13", "sum prod max", "var"),
        ("--to mindspore=2.2 --unsafe", "var", "sum prod max"),
        ("--to numpy=2.0 --to mindspore=2.10", "sum prod", "max var"),
    ],
)
def test_options_choose_the_fixes(options, fixed, left):
    report = run("rewrite", "-", "--format", "json", *options.split(), stdin=MIXED.encode()).json
    assert [f["rule"] for f in report["findings"] if f["applied"]] == fixed.split()
    assert [f["rule"] for f in report["findings"] if not f["applied"]] == left.split()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "give a command"),
        ("rewirte net.py", "unknown command `rewirte`"),
        ("rewrite", "give a file"),
        ("rewrite --uns net.py", "unknown option --uns"),
        ("--vers", "unknown option --vers"),
        ("check -w net.py", "unknown option -w"),
        ("rewrite net.py --level", "--level needs a value"),
        ("rewrite net.py --level mild", "unknown level"),
        ("rewrite net.py --pass reorder", "unknown pass or rule `reorder`"),
        ("rewrite net.py --format xml", "unknown format"),
        ("rewrite net.py --to 2.0", "PACKAGE=RELEASE"),
        ("rewrite net.py --to jax=1", "unknown package"),
        ("rewrite net.py --from mindspore=old", "not a release"),
        ("rewrite net.py -j 0", "-j needs"),
        ("rewrite net.py -w --check", "only one of"),
        ("rewrite - -w", "standard input"),
        ("rewrite net.py other.py -o out.py", "one input file"),
        ("passes nothing", "unknown pass or rule"),
    ],
)
def test_bad_usage(words, cause, net):
    result = run(*words.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert net.read_text() == NETWORK


def test_folders_are_walked(tmp_path):
    names = ["a.py", "b/c.py", ".git/d.py", "env/lib/e.py", "gen/f.py", "b/f_pb2.py", "g.txt"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(NETWORK)
    (tmp_path / "env" / "pyvenv.cfg").touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    os.mkfifo("pipe.py")
    words = ["rewrite", ".", "b/../a.py", "--exclude", "gen", "--exclude", "*_pb2.py"]
    assert run(*words, "--format", "json").json["changed"] == ["a.py", "b/c.py"]


def test_exclude_ignores_the_folders_above_an_absolute_path(net, tmp_path):
    def count(glob):
        return run("check", tmp_path, "--exclude", glob, "--format", "json").json["files"]

    assert [count(glob) for glob in (tmp_path.name, "net.*", f"{tmp_path}/net.py")] == [1, 0, 0]


def test_output_does_not_depend_on_threads():
    for number in range(60):
        Path(f"net{number}.py").write_text([MIXED, NETWORK, "def ("][number % 3])
    assert run("rewrite", ".", "-j", "1") == run("rewrite", ".", "-j8")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_terminal_gets_progress_and_colour(no_color, net):
    Path("other.py").write_text(NETWORK)
    screen, terminal = pty.openpty()
    run(
        "rewrite",
        ".",
        "-j1",
        stdout=terminal,
        stderr=terminal,
        env={"NO_COLOR": no_color},
    )
    shown = os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    assert b"\r0/2 files" in shown
    assert (b"\x1b[" in shown) == (not no_color)
    piped = run("rewrite", ".")
    assert not {"\x1b", "\r"} & set(piped.out + piped.err)


def test_help_version_and_passes():
    assert run("--version").out == f"irtool {irtool.__version__}\n"
    assert "rewrite PATH..." in run("--help").out
    assert "--write" in run("rewrite", "-h").out
    assert "--write" not in run("check", "-h").out
    assert "late-hook" in run("passes").out
    assert "x.max(dim=1)[0]" in run("passes", "remap-tensor-methods/max").out


def test_python_module_is_the_same_program(net):
    command = [sys.executable, "-m", "irtool", "check", "net.py"]
    process = subprocess.run(command, capture_output=True, check=False)
    assert (process.returncode, process.stdout, process.stderr.decode()) == run("check", "net.py")
