"""Finding each student's solver in what a class has handed in."""

import pytest

from micromouse.solvers.handins import read_hand_ins
from micromouse.solvers.solver import SolverError

FIND = "def find(mouse):\n    return mouse.hasCheese() or mouse.move('up')\n"
HELPER = "def walk(mouse, x, y):\n    return mouse.hasCheese() or mouse.move('up')\n"
CLASS = "class Mouse:\n    def getCheese(self):\n        return self.hasCheese() or self.move('up')\n"


@pytest.mark.parametrize(
    ("files", "solver"),
    [
        ({"work/src/my maze.PY": CLASS, "report.pdf": ""}, "work/src/my maze.PY"),
        ({"a.py": HELPER, "b.py": FIND, "main.py": "from b import find\nprint(find(None))"}, "b.py"),
        ({"a.py": HELPER, "b.py": "import a\n" + CLASS}, "b.py"),
        ({"b.py": FIND, "test_b.py": FIND + "#", "tests/fake.py": FIND + "##"}, "b.py"),
        ({"b.py": FIND, "._b.py": "\0", "__MACOSX/b.py": "\0", ".git/c.py": FIND + "#"}, "b.py"),
        ({"b.py": FIND, "env/pyvenv.cfg": "", "env/lib/c.py": FIND + "#"}, "b.py"),
        ({"b.py": FIND, "copy/b.py": FIND}, "b.py"),
        ({"a.py": HELPER, "broken.py": FIND + "("}, "broken.py"),
        ({"test.py": FIND}, "test.py"),
    ],
)
def test_the_solver_is_found_among_a_students_files(hand_in, tmp_path, files, solver):
    folder = hand_in("Zoë Ng", files)
    (found,), skipped = read_hand_ins([str(folder.parent)])
    assert (found.name, found.solver.path, skipped) == (str(folder), folder / solver, [])


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({}, "it holds no .py file. The search must be in a Python file."),
        ({"work.zip": ""}, "it holds no .py file. Unpack the archive first."),
        ({"maze.ipynb": ""}, "it holds no .py file. Export the notebook as a Python script."),
        ({"a.py": "", "b.py": "x = 1"}, "none of its 2 .py files has a find"),
        ({"new.py": FIND, "old/one.py": FIND + "#"}, "several files hold a search: new.py, old/one.py."),
    ],
)
def test_a_student_without_one_solver_is_kept_with_the_reason(hand_in, files, problem):
    folder = hand_in("ada", files)
    (found,), _ = read_hand_ins([str(folder.parent)])
    assert found.solver is None
    assert found.problem.startswith(f"{folder}: {problem}")


def test_nothing_in_the_folder_of_a_class_vanishes_but_what_is_hidden(hand_in):
    students = {"ada.py": FIND, "bob.zip": "", "cy.java": "", "di.py.txt": FIND}
    others = dict.fromkeys(["__MACOSX/a.py", "pages/a", "index.html", "README.md", "marks.csv"], "")
    folder = hand_in(".", students | others)
    hand_ins, skipped = read_hand_ins([str(folder)] * 2, ours=[folder / "pages", folder / "marks.csv"])
    assert [(each.path.name, each.problem and each.problem.rpartition(". ")[2]) for each in hand_ins] == [
        ("ada.py", None),
        ("bob.zip", "Unpack the archive first."),
        ("cy.java", "The search must be in a Python file."),
        ("di.py.txt", "Rename the file, so that its name ends in .py."),
    ]
    assert {reason.removeprefix(str(folder))[1:] for reason in skipped} == {
        "README.md: no student's work, by its name",
        "index.html: no student's work, by its name",
        "marks.csv: the table of grades",
        "pages: a folder of mazes or of feedback",
    }


def test_mazes_beside_the_solvers_are_no_students(hand_in):
    folder = hand_in(".", {"ada.py": FIND, "small.txt": "S-D"})
    hand_ins, skipped = read_hand_ins([str(folder)], ours=[folder])
    assert ([each.path.name for each in hand_ins], len(skipped)) == (["ada.py"], 1)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(SolverError, match=r"holds no \.py file"):
        read_hand_ins([str(tmp_path)])


def test_a_solver_in_a_package_imports_by_the_packages_name(cli, hand_in):
    files = {
        "src/mine.py": "from src.tools import NO\ndef find(mouse): return NO",
        "src/tools.py": "NO = False",
    }
    mine = hand_in("ada", files) / "src" / "mine.py"
    assert cli("find", "practice", "--sim", "grid", "--no-cheese", "--solver", mine, "--json").json["correct"]
