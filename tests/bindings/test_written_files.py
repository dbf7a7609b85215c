"""Which files are written: none that git cannot restore, no other name, and no report as source."""

import os
import subprocess
from pathlib import Path

import pytest
from support.program import FIXED, NETWORK, PROGRAM, run, write_files


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def changed(*arguments, **options):
    return run("rewrite", "--format=json", *arguments, **options).json["changed"]


@pytest.fixture
def repository():
    names = "net 生成/deep/er/a src/b src/b_pb2 src/keep_pb2 src/local/c tracked_pb2 private"
    write_files({f"{name}.py": NETWORK for name in names.split()})
    git("init")
    write_files(
        {
            ".gitignore": "生成/\r\n*_pb2.py\r\n",
            "src/.gitignore": "/local\n!keep_pb2.py\n",
            ".git/info/exclude": "private.py\n",
        }
    )
    git("add", "--force", "tracked_pb2.py")


@pytest.mark.usefixtures("repository")
class TestWhatGitIgnores:
    def test_is_left_out(self):
        assert changed("-w", ".") == ["net.py", "src/b.py", "src/keep_pb2.py", "tracked_pb2.py"]
        assert Path("src/b_pb2.py").read_text() == NETWORK

    def test_is_left_out_from_any_folder(self):
        assert changed(".", cwd="src") == ["b.py", "keep_pb2.py"]
        assert len(changed(Path("src").resolve(), cwd="/")) == 2

    def test_is_taken_if_it_is_named(self):
        named = ["private.py", "生成/deep/er", "src/local"]
        assert changed(*named) == ["private.py", "生成/deep/er/a.py", "src/local/c.py"]
        assert len(changed(".", "--no-gitignore")) == 8

    def test_is_not_reached_through_a_link(self):
        Path("src/link.py").symlink_to("../private.py")
        assert changed("src") == ["src/b.py", "src/keep_pb2.py"]

    def test_is_asked_of_each_repository(self):
        write_files({"inner/.gitignore": "a.py", "inner/a.py": NETWORK, "inner/b_pb2.py": NETWORK})
        git("init", "inner")
        in_a_hook = {**os.environ, "GIT_DIR": str(Path(".git").resolve())}
        assert [p for p in changed(".", env=in_a_hook) if "inner" in p] == ["inner/b_pb2.py"]

    def test_is_not_written_when_git_cannot_say(self):
        without_git = {"PATH": str(PROGRAM.parent)}
        result = run("rewrite", "-w", ".", env=without_git)
        assert (result.status, "--no-gitignore" in result.err) == (2, True)
        assert Path("net.py").read_text() == NETWORK
        assert run("check", ".", env=without_git).status == 1


def test_another_hard_link_keeps_the_old_text():
    write_files({"src/net.py": NETWORK})
    os.link("src/net.py", "backup.py")
    assert changed("-w", "src") == ["src/net.py"]
    assert (Path("src/net.py").read_text(), Path("backup.py").read_text()) == (FIXED, NETWORK)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("r.sarif", "--format sarif PATH > r.sarif"),
        ("r.JSON", "--format json"),
        ("a.patch", "rewrite PATH > a.patch"),
        ("a.diff", "> a.diff"),
    ],
)
def test_source_is_not_written_to_a_reports_name(name, meant):
    write_files({"net.py": NETWORK, name: "kept"})
    result = run("rewrite", "net.py", "-o", name)
    assert (result.status, meant in result.err, Path(name).read_text()) == (2, True, "kept")


def test_sarif_describes_each_rule_that_it_reports():
    write_files({"net.py": NETWORK + "        return x.mean(axis=1).sum(axis=0)\n"})
    options = ["--pass=remap-tensor-methods", "--match=$X.mean($$$A)", "--replace=$X"]
    for log in (run("check", "net.py", "--format=sarif", *more).json for more in ([], options)):
        assert "sarif-2.1.0" in log["$schema"]
        rules = log["runs"][0]["tool"]["driver"]["rules"]
        results = log["runs"][0]["results"]
        assert [rules[each["ruleIndex"]]["id"] for each in results] == [
            r["ruleId"] for r in results
        ]
        assert len(rules) == 2
        for part in ("shortDescription", "fullDescription", "help"):
            assert all(rule[part]["text"] for rule in rules)
