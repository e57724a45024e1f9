"""What makes the control step give up the path, or cut the motors."""

import math

import pytest

from hal import RobotFault
from hal.estimation.localiser import Localiser
from hal.safety.sensor_watch import SensorWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch
from tests.hal.guards.helpers import move_knowingly, trouble_of


def believe(mocker, watcher, name, value):
    mocker.patch.object(watcher, name, new_callable=mocker.PropertyMock, return_value=value)


@pytest.mark.parametrize("mm", [33, -33])
def test_far_off_its_path_it_stops_rather_than_steers_back(sim, mm):
    move_knowingly(sim, right=mm)
    trouble = trouble_of(sim)
    assert ("off its path" in trouble.seen, trouble.lost) == (True, False)


def test_a_little_off_its_path_it_steers_back(sim):
    move_knowingly(sim, right=27)
    assert trouble_of(sim) is None


@pytest.mark.parametrize(
    ("watcher", "name", "value", "seen"),
    [
        (Localiser, "lost", True, "contradict"),
        (Localiser, "adrift", True, "seen too little"),
        (SensorWatch, "unseen_cells", 3.1, "seen too little"),
    ],
)
def test_when_its_place_is_in_doubt_it_stops(mocker, sim, watcher, name, value, seen):
    believe(mocker, watcher, name, value)
    trouble = trouble_of(sim)
    assert (seen in trouble.seen, trouble.lost) == (True, True)


def test_while_readings_disagree_it_goes_at_half_speed(mocker, sim):
    believe(mocker, Localiser, "doubtful", True)
    believe(mocker, SensorWatch, "unseen_cells", 2.9)
    speeds = []
    sim.world.watchers.append(lambda: sim.world.chassis.y > 200 and speeds.append(sim.world.chassis.speed))
    assert trouble_of(sim) is None
    assert max(speeds) == pytest.approx(225, abs=15)


def test_too_near_a_wall_it_does_not_begin_a_turn(sim):
    sim.robot.settle()
    move_knowingly(sim, right=-24)
    assert "too near a wall to turn" in trouble_of(sim, "down").seen
    assert sim.world.chassis.heading == pytest.approx(math.pi / 2, abs=0.05)


@pytest.mark.parametrize(
    ("name", "seen", "cause"),
    [("blind", "No wall sensor sees", "lifted"), ("held", "stand still", "obstacle")],
)
def test_a_robot_that_is_lifted_or_held_is_cut_in_the_same_step(mocker, sim, name, seen, cause):
    believe(mocker, SensorWatch, name, True)
    believe(mocker, WheelWatch, "wired_right", True)
    began = sim.seconds
    with pytest.raises(RobotFault, match=seen) as fault:
        sim.robot.move("up")
    assert (fault.value.causes[0], sim.seconds - began) == (cause, pytest.approx(0.01))


def test_a_pose_that_the_walls_have_moved_by_0_3_cells_is_a_fault(sim):
    sim.robot._pilot.estimate.jump = 45j
    assert sim.robot.move("up")
    sim.robot._pilot.estimate.jump = 57
    with pytest.raises(RobotFault, match=r"5[67] mm .* the cell itself is in doubt"):
        sim.robot.move("up")


def test_wheels_that_fail_are_cut_at_once_and_stay_cut_until_the_fault(mocker, sim):
    failing = WheelTrouble("A test.", ("left wheel",))
    mocker.patch.object(WheelWatch, "trouble", side_effect=[failing])
    began, drive = sim.seconds, mocker.spy(sim.world, "drive")
    with pytest.raises(RobotFault, match=r"A test\. The left wheel is blocked"):
        sim.robot.move("up")
    assert drive.call_args_list == [mocker.call(0, 0)] * 2
    assert sim.seconds - began == pytest.approx(0.27, abs=0.015)


def test_just_after_a_stall_wheels_that_fail_may_be_skidding_so_it_only_brakes(mocker, sim):
    sim.world.scheduler.add_pause(0.06, every=1000, first=0)
    sim.robot.pause(0.01)
    troubles = iter([WheelTrouble("A test.", ("grip",))])
    mocker.patch.object(WheelWatch, "trouble", lambda *_: next(troubles, None))
    assert trouble_of(sim)[::2] == ("A test.", True)


def test_at_rest_the_motors_are_let_go(sim):
    began = sim.seconds
    sim.robot.settle()
    sim.robot.pause(0.02)
    assert sim.seconds - began < 0.6
    assert (sim.world.powered, sim.world.chassis.y) == (False, pytest.approx(180, abs=3))


def test_a_robot_that_is_nudged_after_its_path_is_let_go_within_a_quarter_second(mocker, sim):
    believe(mocker, type(sim.robot._pilot), "at_rest", False)
    sim.robot._supervisor.loop.wait(lambda: not sim.robot._pilot.follower.path, 5)
    rest = mocker.spy(sim.robot._pilot._drive, "rest")
    sim.robot.pause(0.22)
    assert not rest.called
    sim.robot.pause(0.1)
    assert rest.call_count > 4


def test_after_missed_steps_it_goes_on_from_the_wheels_true_speed_and_looks_past_stale_readings(mocker, sim):
    pilot = sim.robot._pilot
    resume, step = mocker.spy(pilot.follower, "resume"), mocker.spy(pilot.follower, "step")
    roll = mocker.spy(pilot.estimate, "roll_through_gap")
    sim.world.advance_to(sim.world.time + 0.03)
    pilot.step(sim.rig.board.read(), now=sim.world.time + 0.05)
    assert roll.call_count == 1
    assert resume.call_args.args == pytest.approx((sim.world.chassis.speed, 0), abs=40)
    ahead = step.call_args.args[0].y - pilot.estimate.pose.y
    assert ahead == pytest.approx(sim.world.chassis.speed * (0.05 + 0.01), abs=3)
