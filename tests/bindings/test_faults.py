"""Bad input and failed writes: a located error, exit 2, the other files done, nothing lost."""

import os
import resource
import stat
from pathlib import Path

import pytest
from support.program import FIXED, NETWORK, run


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"def f(:\n", "bad.py:1:6: error: `(` is never closed"),
        (b"x = 1\nprint 'a'\n", "bad.py:2:1: error: `print` without parentheses: this is Python 2"),
        (b"x = 1\n# \xd6\xd0\n", "bad.py:2:3: error: these bytes are not UTF-8"),
        (b"# coding: ascii\n'\xe9'\n", "bad.py:2:2: error: these bytes are not in the declared"),
        ("x = 1".encode("utf-16-le"), "bad.py:1:2: error: a NUL byte"),
        (None, "bad.py: error: cannot read: No such file or directory"),
    ],
)
def test_bad_file_does_not_stop_the_others(content, message):
    if content is not None:
        Path("bad.py").write_bytes(content)
    Path("net.py").write_text(NETWORK)
    result = run("rewrite", "-w", "bad.py", "net.py")
    assert result.status == 2
    assert message in result.err
    assert Path("net.py").read_text() == FIXED
    assert content is None or Path("bad.py").read_bytes() == content


def test_endless_input_is_refused():
    result = run("check", "/dev/zero")
    assert (result.status, "limit of 32 MiB" in result.err) == (2, True)


@pytest.mark.parametrize("hard_link", [False, True])
def test_full_disk_leaves_the_file_whole(hard_link):
    large = NETWORK + "# padding\n" * 1000
    Path("large.py").write_text(large)
    Path("small.py").write_text(NETWORK)
    if hard_link:
        os.link("large.py", "twin.txt")
    names = sorted(os.listdir())

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    result = run("rewrite", "-w", ".", "--format", "json", preexec_fn=limit_file_size)
    assert result.status == 2
    assert "large.py: error: cannot write: " in result.err
    assert result.json["changed"] == ["small.py"]
    assert [finding["applied"] for finding in result.json["findings"]] == [False, True]
    assert (Path("large.py").read_text(), Path("small.py").read_text()) == (large, FIXED)
    assert sorted(os.listdir()) == names


def test_full_standard_output():
    with open("/dev/full", "wb") as full:
        result = run("rewrite", "-", stdin=NETWORK.encode(), stdout=full)
    assert (result.status, "No space left on device" in result.err) == (2, True)


def test_writing_keeps_mode_and_links():
    for name in ("plain.py", "target.txt", "shared.py"):
        Path(name).write_text(NETWORK)
    Path("clean.py").write_text(FIXED)
    Path("plain.py").chmod(0o751)
    Path("link.py").symlink_to("target.txt")
    os.link("shared.py", "twin.py")
    untouched = Path("clean.py").stat()

    assert run("rewrite", "-w", ".").status == 0
    assert {path.read_text() for path in Path().iterdir()} == {FIXED}
    assert stat.S_IMODE(Path("plain.py").stat().st_mode) == 0o751
    assert Path("link.py").is_symlink()
    assert Path("shared.py").samefile("twin.py")
    now = Path("clean.py").stat()
    assert (now.st_ino, now.st_mtime_ns) == (untouched.st_ino, untouched.st_mtime_ns)


def test_unreadable_and_read_only_files():
    modes = {"secret.py": 0o000, "frozen.py": 0o444, "net.py": 0o644}
    for name, mode in modes.items():
        Path(name).write_text(NETWORK)
        Path(name).chmod(mode)
    # Root may read and write anything, until it gives up its capabilities.
    launcher = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    result = run("rewrite", "-w", ".", launcher=launcher)
    assert result.status == 2
    assert "secret.py: error: cannot read: Permission denied" in result.err
    assert "frozen.py: error: cannot write: Permission denied" in result.err
    assert (Path("frozen.py").read_text(), Path("net.py").read_text()) == (NETWORK, FIXED)
