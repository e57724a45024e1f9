"""Dead reckoning by a gyro, by coarse counts and by the motors' model, and what a sonar may hear."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.drivers.supply import Supply
from hal.estimation.beam import Beam
from hal.estimation.echoes import reflectors
from hal.estimation.localiser import Localiser
from hal.estimation.odometry.gyro import Gyro
from hal.estimation.odometry.motor_model import MotorModel, WheelObserver
from hal.estimation.states import X, Y
from hal.model.segments import Pose

CAR = load_robot("pi-car")
STEP, BIAS, UP = 0.02, 0.08, math.pi / 2


@pytest.fixture
def gyro():
    """It has stood still for long enough, through a spike."""
    gyro = Gyro(CAR.gyro, CAR)
    turns = [gyro.turn(5.0 if step == 3 else BIAS, STEP, 0, rolling=False) for step in range(15)]
    assert turns == [None] * 14 + [0]
    return gyro


def ramp(gyro, rates):
    return [gyro.turn(BIAS + rate, STEP, 0, rolling=True) for rate in rates]


def test_the_turn_is_the_integral_of_the_rate_without_its_bias(gyro):
    assert sum(ramp(gyro, [0.3, 0.6, 0.6, 0.3, 0])) == approx(1.8 * STEP)


def test_a_spike_is_passed_over_but_a_rate_that_lasts_is_believed(gyro):
    assert sum(ramp(gyro, [0, 9, 0, 13, -11, 0, 0])) == approx(0)
    assert ramp(gyro, [9, 9, 9])[-1] == approx(9 * STEP)


def test_a_stall_or_a_missing_reading_leaves_the_step_to_the_wheels(gyro):
    assert gyro.turn(BIAS, 0.12, 0.1, rolling=True) is None
    assert gyro.turn(math.nan, STEP, 0.01, rolling=True) is None


def test_the_bias_is_learned_anew_at_rest_and_never_under_way(gyro):
    ramp(gyro, [0.01] * 100)
    assert gyro.bias == approx(BIAS)
    for _ in range(200):
        gyro.turn(BIAS + 0.01, STEP, 0, rolling=False)
    assert gyro.bias == approx(BIAS + 0.01, abs=2e-4)


def test_the_motor_model_is_first_order_and_a_step_late():
    model = MotorModel(148, CAR)
    assert model.roll(2.7, STEP, drag=0) == 0
    model.roll(2.7, 0.15, drag=0)
    assert model.speed == approx(2 * 148 * (1 - 1 / math.e))


def observed(volts_by_step, strength):
    """Run a motor that is so much stronger than its file says, on a disc that is signed by the command."""
    motor, observer, count_mm = (
        MotorModel(strength * 148, CAR),
        WheelObserver(148, CAR),
        CAR.wheels.mm_per_count,
    )
    place, slot, count, sign, travels = 0.0, 0, 0, 1, []
    for volts in volts_by_step:
        place += motor.roll(volts, STEP, drag=0)
        sign = math.copysign(1, volts) if volts else sign
        count, slot = count + int(sign * abs(round(place / count_mm) - slot)), round(place / count_mm)
        travels.append(observer.roll(count, volts, STEP))
    return place, count * count_mm, travels


@pytest.mark.parametrize("strength", [0.8, 1, 1.25])
def test_a_disc_is_followed_through_hard_braking_and_then_stands_quite_still(strength):
    place, as_signed, travels = observed([4] * 50 + [-1] * 7 + [0] * 40, strength)
    assert sum(travels) == approx(place, abs=CAR.wheels.mm_per_count)
    assert as_signed < place - 30
    assert travels[-10:] == [0] * 10


def test_a_blocked_wheel_is_seen_to_stand():
    _, _, travels = observed([3] * 40, strength=1e-6)
    assert sum(travels) < 10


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


def located(std):
    localiser = Localiser(replace(CAR, gyro=None), wall_correction=True)
    localiser.estimate.place(Pose(0, 0, UP), std)
    localiser.end_scan()
    return localiser


def test_one_echo_corrects_nothing_until_the_next_confirms_it():
    localiser = located(Pose(2, 30, 0.01))
    localiser.take(1, 114, now=0.06, elapsed=STEP)
    assert localiser.estimate.x[Y] == 0
    localiser.take(1, 115, now=0.12, elapsed=STEP)
    assert localiser.estimate.x[Y] < -10


@pytest.mark.parametrize(("degrees", "verdict"), [(0, False), (25, None)])
def test_silence_speaks_against_a_wall_only_if_the_sonar_faces_it(degrees, verdict):
    localiser = located(Pose(2, 2, 0.01))
    localiser.estimate.place(Pose(0, 0, UP + math.radians(degrees)), Pose(2, 2, 0.01))
    for step in range(1, 5):
        localiser.take(1, math.inf, now=0.06 * step, elapsed=STEP)
    assert localiser.judge.votes.verdicts.get((0, 1)) is verdict


@pytest.mark.parametrize(("silent_samples", "moves"), [(range(99), True), (range(2), False)])
def test_the_end_of_a_wall_tells_how_far_the_robot_has_come_but_two_wild_readings_do_not(
    silent_samples, moves
):
    """The right sonar loses the first post when the robot is at about 150: 40 farther than it believes."""
    localiser = located(Pose(2, 30, 0.01))
    for step in range(1, 16):
        localiser.estimate.roll(0.06 * step, 10, 10)
        localiser.take(2, math.inf if step - 12 in silent_samples else 84, now=0.06 * step, elapsed=STEP)
    assert localiser.estimate.x[Y] == approx(185 if moves else 150, abs=8)
    assert localiser.estimate.x[X] == approx(0, abs=1)


def test_the_duty_makes_up_for_the_loss_and_the_bend_of_a_bridge():
    bent = replace(CAR, motors=replace(CAR.motors, loss=1.6, bend=4))
    half_duty_gives = 6 * (1 - math.exp(-2)) / (1 - math.exp(-4))
    assert Supply(bent).levels(half_duty_gives, -6, 9, 0) == [50, -100, 100, 0]
    assert Supply(load_robot("arduino-bridge")).levels(8 - 1.7) == [255]
