import importlib
import os
import sys

import pytest

# MindSpore logs a warning for every `set_context`.
os.environ.setdefault("GLOG_v", "4")


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the expected files")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    """MindSpore leaves files in the working directory when compiling fails."""
    monkeypatch.chdir(tmp_path)
    # Like /tmp, so that irtool never takes the other tests' folders for part of the project.
    tmp_path.parent.chmod(0o1700)


@pytest.fixture(autouse=True)
def _leaves_eager_mode():
    """MindSpore's mode belongs to the process, which goes on to run other tests."""
    yield
    ms = sys.modules.get("mindspore")
    if ms is not None and ms.get_context("mode") != ms.PYNATIVE_MODE:
        ms.set_context(mode=ms.PYNATIVE_MODE)


@pytest.fixture
def expect_file(request):
    """Compares text with a file, or with `--refresh` writes it there."""

    def expect(path, text):
        if request.config.getoption("--refresh"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8"), "`pytest --refresh` accepts the change"

    return expect


@pytest.fixture(params=["torch", "mindspore"])
def fw(request, tmp_path):
    return _framework(request.param, tmp_path)


@pytest.fixture
def pt(tmp_path):
    """PyTorch alone, for what does not depend on the framework."""
    return _framework("torch", tmp_path)


@pytest.fixture
def mind(tmp_path):
    return _framework("mindspore", tmp_path)


def _framework(name, folder):
    """Late, since it imports both frameworks."""
    return importlib.import_module("support.frameworks").Framework(name, folder)
