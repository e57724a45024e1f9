import pytest


@pytest.fixture
def solver(tmp_path):
    def write(*body, name="mine.py", top=""):
        (path := tmp_path / name).write_text(top + "def find(mouse):\n" + "".join(f"    {b}\n" for b in body))
        return path

    return write
