"""The load on a motor, by its volts and its wheel's motion."""

from hal import load_robot
from hal.motion.load import MotorLoad

PICO = load_robot("pico")


def strain_after(steps):
    """Give the left motor these volts, mm/s and seconds."""
    load = MotorLoad(*PICO.motors.each()[0], PICO.driving.grip)
    for volts, speed, seconds in steps:
        load.take(volts, speed * seconds, seconds, may_push=False)
    return load.strain


def test_a_wheel_that_takes_two_volts_too_many_is_pushing():
    assert strain_after([(0.7, 200, 0.02)] * 20) < 0.1
    assert strain_after([(2.7, 200, 0.02)] * 20) > 1


def test_braking_while_samples_were_lost_is_no_load():
    assert strain_after([(1.1, 440, 0.02)] * 20 + [(-0.4, 390, 0.075), (0.2, 80, 0.02)]) < 0.1
