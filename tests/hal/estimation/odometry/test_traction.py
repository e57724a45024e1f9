"""Telling a wheel's slip from its travel."""

import math

import pytest

from controller import WallMap, plan
from hal import load_robot
from hal.estimation.odometry.traction import TractionObserver
from tests.helpers import exact_start, hall, once

ROBOT = load_robot()


def slips(delay=1, turning=1.0, hop=(), ripple=0.0):
    """Drive a toy robot in slalom for 6 s. Lists the left wheel's true and observed slip in each step.

    Its volts act `delay` steps late, it turns so many times more readily than its file says, and its left
    wheel is in the air in the steps of the `hop`. The `ripple` of its encoders is a share of the speed.
    """
    observers = [TractionObserver(*motor, ROBOT) for motor in ROBOT.motors.each()]
    speeds, spin, totals, commands, found = [0.0, 0.0], 0.0, [0.0, 0.0], [(0.0, 0.0)] * 2, []
    count_mm, radius = ROBOT.wheels.mm_per_count, ROBOT.wheels.diameter / 2

    def count(total):
        return (total + ripple * radius * math.sin(total / radius)) // count_mm * count_mm

    for step in range(600):
        forward, steering = 2 + 0.8 * math.sin(step / 16), 0.4 * math.sin(step / 7)
        commands.append((forward - steering, forward + steering))
        before, slip = list(map(count, totals)), 0.0
        for _ in range(10):
            left, right = (
                600 * (volts - 0.3) - speed for volts, speed in zip(commands[-1 - delay], speeds, strict=True)
            )
            more = (turning - 1) * (left - right) / 2
            if step in hop:
                spin += (left - spin) / 0.03 * 0.001
            else:
                speeds[0] += (left - spin + more) / 0.19 * 0.001 + 0.15 * 0.1 * spin
                spin *= 0.9
            speeds[1] += (right - more) / 0.19 * 0.001
            totals = [totals[0] + (speeds[0] + spin) * 0.001, totals[1] + speeds[1] * 0.001]
            slip += spin * 0.001
        counted = [count(total) - last for total, last in zip(totals, before, strict=True)]
        pulls = [each.drive(volts, 0.01) for each, volts in zip(observers, commands[-1], strict=True)]
        observed = [
            observers[wheel].slipped(counted[wheel], False, pulls[1 - wheel], 0.01) for wheel in (0, 1)
        ]
        found.append((slip, observed[0]))
    return found


@pytest.mark.parametrize(("delay", "turning"), [(1, 1), (0, 1), (2, 1), (1, 2), (0, 2)])
def test_a_hop_is_measured_whenever_the_volts_act_and_however_readily_the_robot_turns(delay, turning):
    steps = slips(delay, turning, hop=range(505, 510))
    true, observed = map(sum, zip(*steps[500:540], strict=True))
    assert true > 8
    assert observed == pytest.approx(true, rel=0.25)
    assert all(abs(sum(mm for _, mm in steps[at : at + 25])) < 1.5 for at in range(0, 475, 25))


def test_a_hop_is_measured_through_the_worst_ripple():
    true, observed = map(sum, zip(*slips(hop=range(505, 510), ripple=0.19)[500:540], strict=True))
    assert observed == pytest.approx(true, rel=0.25)


@pytest.mark.parametrize("may_hop", [True, False])
def test_the_pose_is_less_sure_where_a_short_hop_could_go_unnoticed(mocker, may_hop):
    maze = hall(1, 6, cheese=(0, 5))
    with exact_start(maze) as sim:
        sim.robot.walls()
        pose_filter, route = sim.robot.step.estimator.pose_filter, plan(WallMap.of(maze), ROBOT.agility)
        allowances = mocker.spy(pose_filter, "allow_for_hops").call_args_list
        sim.robot.follow(route if may_hop else route.paced(0.25))
    assert any(call.args[0] for call in allowances) == may_hop
    before = pose_filter.std.heading
    pose_filter.allow_for_hops(400, -400, 1.0)
    pose_filter.roll(pose_filter.history.time + 0.1, 30, 30)
    assert pose_filter.std.heading > before + math.radians(3)


def test_a_robot_rides_out_a_hop_and_notes_where_it_was():
    maze = hall(1, 20, cheese=(0, 19))
    sim = exact_start(maze)
    chassis, robot = sim.world.chassis, sim.robot
    errors = []

    def hop():
        chassis.tyres[0].airborne = 0.05
        sim.world.after(
            0.12, lambda: errors.append(robot.step.estimator.pose_filter.pose.heading - chassis.heading)
        )

    once(sim, lambda: chassis.y > 17.6 * 180, hop)  # as it brakes
    assert robot.follow(plan(WallMap.of(maze), ROBOT.agility))
    assert sim.contacts == 0
    assert abs(errors[0]) < math.radians(3)
    assert robot.lap.mishap is None
    assert robot.lap.slips[18] > 8
    assert max(robot.lap.slips[:17]) < 2
