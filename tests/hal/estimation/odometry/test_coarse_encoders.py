"""Odometry by slotted discs, and by quadrature encoders with few counts."""

import math

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.odometry.coarse_encoders import CoarseQuadrature, DiscObserver, SlottedDiscs
from hal.estimation.odometry.motor_model import MotorModel

CAR, STEP = load_robot("pi-car"), 0.02


def observed(volts_by_step, strength):
    """Run a motor that is so much stronger than its file says, on a disc that is signed by the command."""
    motor = MotorModel(strength * 148, CAR.motors, STEP)
    observer, count_mm = DiscObserver(148, CAR.motors, CAR), CAR.wheels.mm_per_count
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


@pytest.mark.parametrize(("kind", "way"), [(CoarseQuadrature, -1), (SlottedDiscs, 1)])
def test_quadrature_takes_its_direction_from_the_counts_and_a_disc_from_the_volts(kind, way):
    odometry = kind(CAR)
    rolled = [odometry.roll((-step // 2, -step // 2), STEP, (3, 3))[0] for step in range(60)]
    assert sum(rolled) / CAR.wheels.mm_per_count == approx(way * 30, abs=3)
