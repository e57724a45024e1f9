"""The plans that the host sends to our firmware."""

import math
import struct
from copy import deepcopy
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hal.drivers.link.set_points import packed_points
from hal.model.curve import corner
from hal.model.route import Limits
from hal.model.segments import Leg, Pose
from hal.motion.follower import Follower
from tests.firmware.helpers import PICO


@given(
    st.lists(st.tuples(*[st.sampled_from([-70, 0, 1, 2, 68])] * 2), max_size=36),
    st.sampled_from([40, 45, 50]),
)
def test_packed_points_keep_to_the_plan_and_end_at_rest(changes, rate):
    speeds = list(accumulate(changes, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(500, 500)))
    points = [*struct.iter_unpack("<hhB", packed_points(speeds, 1 / rate)), (0, 0, 0)]
    steps = [round(ms * rate / 1000) for ms in accumulate((wait for *_, wait in points[:-1]), initial=0)]
    assert steps[-1] >= len(speeds) - 1
    for first, last, before, after in zip(steps, steps[1:], points, points[1:], strict=False):
        for step in range(first, last):
            line = [a + (b - a) * (step - first) / (last - first) for a, b in zip(before, after, strict=True)]
            assert line[:2] == pytest.approx(speeds[step], abs=3.001)


def test_a_straight_plan_takes_few_bytes():
    assert len(packed_points([(1500, 1500)] * 4 + [(v, v) for v in range(1400, -1, -100)], 0.02)) == 15


@pytest.mark.parametrize("along", [0, 150, 200, 260])
def test_the_way_to_rest_stays_on_the_path_and_leaves_the_follower_alone(along):
    turn = corner(90)
    legs = [Leg(Pose(0, 0, 0), 200, 600), Leg(Pose(200, 0, 0), turn.length, 500, turn)]
    legs.append(Leg(Pose(290, 90, math.pi / 2), 500, 600))
    follower = Follower(PICO.limits, 76, 0.02, Limits())
    follower.path.extend(legs)
    pose, driven, last = Pose(0, 0, 0), 0, (500, 0)
    while driven <= along:
        last = follower.step(pose, last)
        pose, driven = pose.advanced(last[0] * 0.02, last[1] * 0.02), driven + last[0] * 0.02
    untouched, start = deepcopy(follower), pose

    commands = follower.way_to_rest(pose, 2, 4600)
    for command in commands:
        pose = pose.advanced((last[0] + command[0]) / 100, (last[1] + command[1]) / 100)
        last = command
    path = [leg.at(mm) for leg in legs for mm in range(int(leg.length))]
    assert min(math.dist(pose[:2], point[:2]) for point in path) < 3
    assert commands[1][0] > 450
    assert commands[-1] == (0, 0)
    assert len(follower.path) == len(untouched.path)
    assert follower.step(start, commands[0]) == untouched.step(start, commands[0])
