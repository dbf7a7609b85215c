import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in a new working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(source, name="net.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        return name

    return write
