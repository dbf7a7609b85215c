"""Bad input and failed writes: a located error, exit 2, the other files done, nothing lost."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from support.program import FIXED, NETWORK, PROGRAM, run

# Root may read and write anything, until it gives up its capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []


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
    now = Path("clean.py").stat()
    assert (now.st_ino, now.st_mtime_ns) == (untouched.st_ino, untouched.st_mtime_ns)


def test_unreadable_and_read_only_files():
    modes = {"secret.py": 0o000, "frozen.py": 0o444, "net.py": 0o644}
    for name, mode in modes.items():
        Path(name).write_text(NETWORK)
        Path(name).chmod(mode)
    result = run("rewrite", "-w", ".", launcher=UNPRIVILEGED)
    assert result.status == 2
    assert "secret.py: error: cannot read: Permission denied" in result.err
    assert "frozen.py: error: cannot write: Permission denied" in result.err
    assert (Path("frozen.py").read_text(), Path("net.py").read_text()) == (NETWORK, FIXED)


def test_read_only_folder():
    Path("frozen").mkdir()
    Path("frozen/net.py").write_text(NETWORK)
    Path("frozen").chmod(0o555)
    result = run("rewrite", "-w", ".", "--format", "json", launcher=UNPRIVILEGED)
    assert (result.status, result.json["changed"]) == (2, [])
    assert "frozen/net.py: error: cannot write: Permission denied" in result.err
    assert Path("frozen/net.py").read_text() == NETWORK


def test_link_loops():
    Path("a.py").symlink_to("b.py")
    Path("b.py").symlink_to("a.py")
    Path("again").symlink_to(".")
    Path("net.py").write_text(NETWORK)
    result = run("rewrite", "-w", ".", "--format", "json")
    assert (result.status, result.json["changed"]) == (2, ["net.py"])
    assert "a.py: error: cannot read: Too many levels of symbolic links" in result.err


def start(*arguments):
    return subprocess.Popen([PROGRAM, *arguments], stderr=subprocess.PIPE, text=True)


def test_a_file_that_someone_else_changed_is_not_written():
    Path("net.py").write_text(NETWORK)
    os.mkfifo("slow.py")
    process = start("rewrite", "-w", "-j1", "net.py", "slow.py")
    with open("slow.py", "w"):  # This returns once irtool is past the first file.
        Path("net.py").write_text(NETWORK + "# theirs\n")
    assert "net.py: error: the file changed while irtool ran" in process.communicate()[1]
    assert (process.returncode, Path("net.py").read_text()) == (2, NETWORK + "# theirs\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_writing_leaves_each_file_whole(number):
    paths = [Path(f"net{index:03}.py") for index in range(300)]
    for path in paths:
        path.write_text(NETWORK)
    process = start("rewrite", "-w", ".")
    while paths[0].read_text() == NETWORK and process.poll() is None:
        pass
    process.send_signal(number)
    process.communicate()
    assert {path.read_text() for path in paths} <= {NETWORK, FIXED}
    assert len(os.listdir()) - len(paths) <= (number == signal.SIGKILL)
    assert run("rewrite", "-w", ".").status == 0
    assert {path.read_text() for path in paths} == {FIXED}


def test_a_closed_pipe_ends_it_quietly_after_the_files_are_written():
    Path("net.py").write_text(NETWORK)
    reader, writer = os.pipe()
    os.close(reader)
    result = run("rewrite", "-w", "net.py", "--format", "json", stdout=writer)
    os.close(writer)
    assert (result.status, result.err) == (-signal.SIGPIPE, "")
    assert Path("net.py").read_text() == FIXED
