import pytest
from support.frameworks import Framework


@pytest.fixture(params=["torch", "mindspore"])
def fw(request, tmp_path):
    return Framework(request.param, tmp_path)


@pytest.fixture
def pt(tmp_path):
    """PyTorch alone, for what does not depend on the framework."""
    return Framework("torch", tmp_path)


@pytest.fixture
def mind(tmp_path):
    return Framework("mindspore", tmp_path)
