"""How a look round is carried out, and when the robot gives up on it."""

import math
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

import pytest

from hal import RobotFault
from hal.model.segments import Pose
from hal.relocalise.localisation import Localisation, Round
from hal.relocalise.recovery import Recovery
from hal.safety.sensor_watch import SensorWatch
from simulator import IDEAL, Simulation
from tests.hal.guards.helpers import Localised, trouble_of
from tests.helpers import exact_start, hall


def set_down():
    """A simulation with noisy sensors and no other error, whose robot has yet to look round."""
    return Simulation(hall(1, 2), conditions=replace(IDEAL, sensor_noise=2))


@pytest.mark.parametrize(("lost", "tries"), [(True, 3), (False, 6)])
def test_stops_in_a_row_end_in_a_fault_but_stops_far_apart_do_not(mocker, lost, tries):
    sim = exact_start(hall(1, 2))
    pilot = sim.robot._pilot
    look = mocker.patch.object(Recovery, "_look_round", side_effect=lambda *_: pilot.resume_driving())

    def stop(times):
        for _ in range(times):
            pilot.give_up_path("A test.", lost)
            sim.robot.settle()

    stop(tries)
    sim.robot.pause(6.1)
    stop(tries)
    with pytest.raises(RobotFault, match="Looking round has not helped"):
        stop(1)
    assert look.call_count == 2 * tries


@pytest.mark.parametrize("lost", [True, False])
def test_a_robot_that_is_lost_forgets_its_newest_verdicts_and_searches_widely(mocker, lost):
    sim = exact_start(hall(1, 4))
    pilot = sim.robot._pilot
    assert all(sim.robot.move("up") for _ in range(3))
    look = mocker.patch.object(Recovery, "_look_round", side_effect=Localised)
    retract = mocker.spy(pilot.localiser.judge, "retract")
    pilot.give_up_path("A test.", lost)
    with suppress(Localised):
        sim.robot.settle()
    guesses, least_sweep, *_ = look.call_args.args
    reach = max(guess.pose.x for guess in guesses) - pilot.estimate.pose.x
    assert (reach > 30, least_sweep > 1, retract.called) == (lost, lost, lost)
    assert pilot.walls.verdicts[-1, 2]
    if lost:
        assert retract.call_args.args == pytest.approx((pilot.trouble.time - 0.6,))


def test_a_robot_that_does_not_come_to_rest_is_a_fault(mocker, sim):
    mocker.patch("hal.relocalise.recovery._PATIENCE_SECONDS", 0.01)
    sim.robot._pilot.give_up_path("A test.")
    with pytest.raises(RobotFault, match="does not come to rest") as fault:
        sim.robot.move("up")
    assert fault.value.causes == ["obstacle", "motor power"]


def test_a_match_that_never_ends_is_a_fault(mocker):
    mocker.patch("hal.relocalise.recovery._PATIENCE_SECONDS", 0.2)
    sim = Simulation(hall(1, 2))
    mocker.patch.object(sim.robot._supervisor.loop, "meanwhile", return_value=Future())
    with pytest.raises(RobotFault, match="takes too long") as fault:
        sim.robot.move("up")
    assert (fault.value.causes, fault.value.phase) == (["stall"], "finding its place")


def test_a_look_round_drives_what_is_decided_gently_and_then_hands_over_to_the_filter(mocker):
    sim, std = set_down(), Pose(3, 3, 0.02)
    rounds = [
        Round(Pose(0, 0, math.pi / 2), std, shift=10, turn=2),
        Round(Pose(0, 10, math.pi / 2 + 2), std, turn=-2),
        Round(Pose(0, 10, math.pi / 2), std, found=True),
    ]
    decide, rates = mocker.patch.object(Localisation, "decide", side_effect=rounds), []
    sim.world.watchers.append(lambda: rates.append(math.degrees(sim.world.chassis.turn_rate)))
    sim.robot._navigator._find_place()
    assert decide.call_args_list[1].args[2] == pytest.approx((10, 0, 2), abs=0.8)
    assert (max(rates), min(rates)) == pytest.approx((240, -240), rel=0.1)
    estimate = sim.robot._pilot.estimate
    assert (estimate.pose, estimate.jump, sim.robot._pilot.localiser.scan) == (rounds[-1].pose, 0, None)
    ripple = math.sqrt(2) * 0.07 * 16 / 76  # of both encoders, which it has yet to learn
    assert estimate.std.heading == pytest.approx(math.hypot(0.02, ripple), rel=0.01)


def test_a_look_round_listens_at_rest_before_it_decides(mocker):
    sim = set_down()
    found = Round(Pose(0, 0, math.pi / 2), Pose(3, 3, 0.02), found=True)
    decide = mocker.patch.object(Localisation, "decide", return_value=found)
    sim.robot._navigator._find_place()
    assert len(decide.call_args.args[0]) >= 3


def test_a_look_round_that_noses_a_wall_is_lost(mocker):
    sim = set_down()
    forward = Round(Pose(0, 0, math.pi / 2), Pose(3, 3, 0.02), shift=30)
    mocker.patch.object(Localisation, "decide", return_value=forward)
    mocker.patch.object(SensorWatch, "nose_gap", return_value=5)
    mocker.patch.object(Recovery, "_find_again", side_effect=Localised)
    trouble = trouble_of(sim)
    assert ("nearer than the robot believed" in trouble.seen, trouble.lost) == (True, True)
    assert sim.world.chassis.y < 5


def test_a_look_round_that_fails_names_the_odd_sensor(mocker):
    sim = Simulation(hall(1, 2))
    mocker.patch.object(Localisation, "decide", return_value=Round(Pose(0, 0, 0), Pose(9, 9, 0.1)))
    mocker.patch.object(Localisation, "odd_sensor", return_value=2)
    with pytest.raises(RobotFault, match="cannot find its place in the start cell") as fault:
        sim.robot.walls()
    assert fault.value.causes == ["right sensor", "placement", "cell size"]
