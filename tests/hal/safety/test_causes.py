"""How the diagnosis ranks causes, with each witness saying what it is told to."""

from types import SimpleNamespace

import pytest
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.states import SCALE

from hal import RobotFault, load_robot
from hal.errors import Crash
from hal.safety.diagnosis import Diagnosis
from hal.safety.wheel_watch import WheelTrouble

NOW = 100.0
HELD = WheelTrouble("Held.", ("obstacle", "motor power"))
SPINNING = WheelTrouble("Spinning.", ("grip", "obstacle"))
STILL = WheelTrouble("Still.", ("left wheel", "left encoder"))


class Scene:
    """A robot that has noticed nothing odd, apart from what is `given`."""

    def __init__(self, **given):
        self.estimate = PoseFilter(load_robot())
        self.estimate.knows_wheels = True
        self.doubtful = self.flooded = self.blind = self.too_dim = self.at_a_wall = self.sees_nothing = False
        self.dissents, self.suspects, self.unseeing, self.skids = [], [], [], []
        self.odd_side = None
        floor = SimpleNamespace(is_short_sighted=False)
        self.sensors = [SimpleNamespace(floor=floor, may_be_blind=False) for _ in range(3)]
        self.stall = SimpleNamespace(seconds=0.0, ago=0.0)
        self.diagnosis = Diagnosis(load_robot(), self, self, self, self, self)
        self.notice(**given)

    def notice(self, stall=None, knows_wheels=None, scale=0, gains=(0, 0, 0), age=0, **others):
        """What the filter has learned is given in priors."""
        estimate = self.estimate
        if stall:
            self.stall.seconds, self.stall.ago = stall
        if knows_wheels is not None:
            estimate.knows_wheels = knows_wheels
        estimate.x[SCALE] = scale * 0.0055
        for states, gain in zip(estimate.sensors, gains, strict=True):
            estimate.x[states.gain], estimate.x[states.age] = gain * 0.025, age * 0.005
        vars(self).update(others)

    def longest(self, seconds):
        return self.stall.seconds if self.stall.ago < seconds else 0.0

    def causes(self, now=NOW):
        return self.diagnosis.fault("Seen.", ["pushed", "obstacle"], now).causes


@pytest.mark.parametrize(
    ("given", "causes"),
    [
        ({}, ["pushed", "obstacle"]),
        ({"stall": (0.1, 0.5)}, ["stall", "pushed", "obstacle"]),
        ({"stall": (0.1, 1)}, ["pushed", "obstacle", "stall"]),
        ({"stall": (0.25, 9)}, ["stall", "pushed", "obstacle"]),
        ({"stall": (0.25, 10.5)}, ["pushed", "obstacle"]),
        ({"stall": (0.1, 1), "suspects": ["left"]}, ["left sensor", "pushed", "obstacle", "stall"]),
        ({"unseeing": ["front"], "skids": [99, 99.5]}, ["grip", "front sensor", "pushed"]),
        ({"skids": [89, 99.5, 99.9]}, ["pushed", "obstacle"]),
        ({"blind": True}, ["lifted"]),
        ({"blind": True, "stall": (0.1, 0.5)}, ["stall", "lifted", "pushed"]),
        ({"scale": 4}, ["pushed", "obstacle"]),
        ({"scale": 4.6, "suspects": ["left"]}, ["left sensor", "wheel size", "pushed"]),
        ({"scale": 3, "knows_wheels": False}, ["pushed", "obstacle"]),
        ({"scale": 4, "knows_wheels": False, "suspects": ["left"]}, ["left sensor", "wheel size", "pushed"]),
        (
            {"scale": 4.6, "knows_wheels": False, "suspects": ["left"]},
            ["wheel size", "left sensor", "pushed"],
        ),
        ({"doubtful": True, "knows_wheels": False}, ["wheel size", "pushed", "obstacle"]),
        ({"age": 0.9}, ["grip", "pushed", "obstacle"]),
        ({"age": 0.9, "knows_wheels": False}, ["pushed", "obstacle"]),
        ({"gains": (0, 2, -4)}, ["right sensor", "pushed", "obstacle"]),
        ({"gains": (4, 3, 0)}, ["pushed", "obstacle", "left sensor"]),
    ],
)
def test_the_evidence_ranks_the_causes(given, causes):
    assert Scene(**given).causes() == causes


@pytest.mark.parametrize(("later", "first"), [(11, "left sensor"), (12.5, "right sensor")])
def test_what_was_noticed_as_the_episode_began_counts_for_most(later, first):
    scene = Scene(suspects=["left"])
    scene.diagnosis.note_trouble(NOW)
    scene.notice(suspects=["right"])
    scene.diagnosis.note_trouble(NOW + later)
    assert scene.causes(NOW + later + 1)[0] == first


@pytest.mark.parametrize(
    ("trouble", "given", "causes"),
    [
        (WheelTrouble("", ("swapped",)), {"sees_nothing": True, "stall": (0.1, 0)}, ["swapped", "stall"]),
        (STILL, {"suspects": ["right"]}, ["left wheel", "left encoder", "right sensor"]),
        (STILL, {"doubtful": True}, ["left encoder", "left wheel"]),
        (STILL, {"at_a_wall": True}, ["left wheel", "left encoder", "obstacle"]),
        (STILL, {"at_a_wall": True, "suspects": ["right"]}, ["right sensor", "left wheel", "left encoder"]),
        (STILL, {"skids": [99.8, 99.9]}, ["grip", "left wheel", "left encoder"]),
        (HELD, {"skids": [99.8, 99.9], "at_a_wall": True}, ["obstacle", "motor power"]),
        (HELD, {"at_a_wall": True, "knows_wheels": False}, ["wheel size", "obstacle", "motor power"]),
        (SPINNING, {"sees_nothing": True}, ["lifted", "grip", "obstacle"]),
        (SPINNING, {"gains": (5, 0, 0)}, ["grip", "left sensor", "obstacle"]),
    ],
)
def test_the_sensors_tell_why_wheels_have_failed(trouble, given, causes):
    scene = Scene(**given)
    scene.diagnosis.note_trouble(NOW)
    fault = scene.diagnosis.wheel_fault(trouble, NOW + 0.25)
    assert (fault.causes, str(fault).startswith(trouble.seen)) == (causes, True)


@pytest.mark.parametrize(
    ("given", "odd", "causes"),
    [
        ({}, 1, ["front sensor", "placement"]),
        ({"dissents": [(70, 1), (80, 2), (90, 0)]}, None, ["right sensor", "placement"]),
        ({"dissents": [(80, 2)]}, 0, ["right sensor", "left sensor", "placement"]),
        ({"dissents": [(80, 2), (85, 1), (90, 0)]}, None, ["placement"]),
        ({"age": 1}, 1, ["grip", "placement"]),
        ({"scale": 4, "knows_wheels": False}, 1, ["wheel size", "front sensor", "placement"]),
    ],
)
def test_a_failed_look_round_names_the_sensor_that_stands_alone(given, odd, causes):
    assert Scene(**given).diagnosis.localisation_fault("Seen.", ["placement"], NOW, odd).causes == causes


def test_a_fault_is_a_crash_that_gives_its_advice_in_order():
    fault = Scene(stall=(0.25, 0), suspects=["left"]).diagnosis.fault("Seen.", [], NOW)
    assert isinstance(fault, Crash)
    assert str(fault).startswith("Seen. Likeliest first: 1. The control loop stalled for 0.25 s")
    assert "supply. 2. The left wall sensor is unplugged" in str(fault)
    alone = Scene().diagnosis.fault("Seen.", ["obstacle"], NOW)
    assert str(alone) == "Seen. The robot has run into something, or is held."


@pytest.mark.parametrize(("knows_wheels", "first"), [(False, "left encoder"), (True, "wheel size")])
def test_an_uneven_encoder_is_named_until_the_walls_have_borne_the_wheels_out(knows_wheels, first):
    scene = Scene(odd_side="left", knows_wheels=knows_wheels)
    assert scene.diagnosis.fault("Seen.", ["wheel size"], NOW).causes[0] == first


@pytest.mark.parametrize(
    ("before", "after"), [(["cable"], ["cable", "stall"]), (["stall"],) * 2, (["button"],) * 2, ([],) * 2]
)
def test_a_recent_stall_is_added_to_a_parts_own_fault(before, after):
    fault = RobotFault("Seen.", causes=before)
    Scene(stall=(0.1, 5)).diagnosis.mention_overrun(fault)
    assert (fault.causes, "stalled for 0.10 s" in str(fault)) == (after, before != after)
