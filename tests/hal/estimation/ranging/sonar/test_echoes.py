"""What a sonar may hear."""

import math

from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.ranging.ranger import Beam
from hal.estimation.ranging.sonar.echoes import reflectors
from hal.model.segments import Pose

CAR = load_robot("pi-car")


def heard(x, y, degrees, walls=()):
    beam = Beam(x, y, math.radians(degrees), Pose(1, 1, 0.01))
    return {each.site: each for each in reflectors(CAR.maze, dict.fromkeys(walls, True), beam, 600)}


def test_a_sonar_ranges_along_the_normal_of_a_face_that_is_about_square():
    assert [heard(60, 0, degrees)[1, 0].distance for degrees in (0, 15, -30)] == approx([84] * 3)
    assert [heard(60, 0, degrees)[1, 0].sure for degrees in (0, 15, -30)] == [True, True, False]
    assert (1, 0) not in heard(60, 0, 40)


def test_it_hears_nothing_beyond_a_wall_and_posts_only_near_its_axis():
    assert set(heard(0, -60, -90, walls=[(0, -1)])) == {(0, -1)}
    assert set(heard(0, -60, -90)) == {(0, -1), (0, -3), (1, -3), (-1, -3)}
    assert heard(60, 114, 0)[1, 1].distance == approx(math.hypot(84, 30))
