import pytest


@pytest.fixture
def solver(tmp_path):
    def write(*body, name="mine.py", top=""):
        (path := tmp_path / name).write_text(top + "def find(mouse):\n" + "".join(f"    {b}\n" for b in body))
        return path

    return write


@pytest.fixture
def hand_in(tmp_path):
    """Write a student's files into the folder of the class."""

    def write(student, files):
        (folder := tmp_path / "class" / student).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write
