"""The lines with which a solver's author has tried it out."""

import pytest

from tests.micromouse.solvers.pieces import (
    CONSTRUCTOR,
    FIND,
    GLOBALS,
    OWN_MAZE,
    STEPS,
    USUAL,
    WALK,
    a_class,
)

DEMONSTRATION = """
import a_library_that_is_missing, sys, unittest
print("Trying it out")
size = int(input("Size? "))
seen.add((0, 0))
result = {search}
seen.update([(0, 1), (-1, 0)])
assert result, "no cheese"
def main():
    print({search})
    open("report.txt", "w")
main()
class Test(unittest.TestCase):
    def test_it(self): self.assertTrue({search})
if __name__ == "__main__":
    unittest.main()
while True: pass
sys.exit(1)
"""


@pytest.mark.parametrize(
    ("form", "search"),
    [
        (USUAL, "Mouse(['.C'], 0, 0).find()"),
        (GLOBALS, "find()"),
        ("seen = set()\ndef find(mouse): return walk(mouse.hasCheese, mouse.move, seen)", "find(None)"),
    ],
    ids=["class", "globals", "function"],
)
def test_a_demonstration_is_not_run(verdicts, form, search):
    assert verdicts(form + DEMONSTRATION.format(search=search)) == "right"


def test_stand_ins_and_demonstrations_in_the_files_beside_it(verdicts):
    world = STEPS + a_class(CONSTRUCTOR, OWN_MAZE) + "m = Mouse(input(), 0, 0)\nprint(m.move('up'))\n"
    assert verdicts("from world import Mouse" + a_class(FIND, name="Mine(Mouse)"), world=world) == "right"
    api = "def move(side): pass\ndef hasCheese(): pass\nprint(move('up'))"
    mine = "from .api import move as go, hasCheese\ndef find(): return walk(lambda: hasCheese(), go, set())"
    assert verdicts(mine, api=api) == "right"
    assert verdicts("from search import Mouse", ":Mouse", search=STEPS + WALK + USUAL) == "right"
