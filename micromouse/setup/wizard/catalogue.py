"""The parts that `robot init` knows. Their figures are their datasheets', unless a comment says otherwise."""

from typing import NamedTuple


class Offer(NamedTuple):
    """A choice that has no figures."""

    label: str
    aliases: tuple[str, ...] = ()


class GearMotor(NamedTuple):
    """A motor with its gears. Its time constant and its friction are first guesses, for `calibrate`."""

    label: str
    rpm: float
    """With no load, at its rated `volts`."""
    volts: float
    counts_per_turn: float = 360
    """Of its usual quadrature encoder."""
    time_constant: float = 0.19
    friction: float = 0.34
    aliases: tuple[str, ...] = ()


class SensorPart(NamedTuple):
    """A kind of wall sensor, with the keys that it has in a robot file."""

    label: str
    response: str
    cone: float
    farthest: float
    """The mm up to which it measures."""
    period: float
    latency: float
    aliases: tuple[str, ...] = ()


BOARDS = {
    "gpio": Offer("the Raspberry Pi's own pins", ("pi", "raspberry pi", "rpi", "pi zero")),
    "arduino-bridge": Offer("an Arduino Nano with ros_arduino_bridge, and an L298", ("nano",)),
    "ukmarsey": Offer("a UKMARSBOT with the ukmarsey firmware", ("ukmarsbot",)),
}
SHAPES = {
    "rectangle": Offer("or any outline that a rectangle holds", ("rectangular", "square", "box")),
    "round": Offer("with the axle through its middle", ("circle", "circular")),
}
MOTORS = {
    "n20": GearMotor("micro metal gear motor, 30:1, 720 rpm at 6 V (Pololu MP)", 720, 6, 358.3),
    "n20-hp": GearMotor("the same, 30:1, 1000 rpm at 6 V (Pololu HP)", 1000, 6, 358.3),
    "n20-lp": GearMotor("the same, 30:1, 450 rpm at 6 V (Pololu LP)", 450, 6, 358.3),
    "n20-fast": GearMotor("the same, 10:1, 3400 rpm at 12 V (Pololu HPCB)", 3400, 12, 119.5),
    # ArminJo/PWMMotorControl measured 148 mm/s a volt on 65 mm wheels.
    "tt": GearMotor(
        "yellow plastic gear motor, 260 rpm at 6 V",
        260,
        6,
        time_constant=0.15,
        friction=0.7,
        aliases=("yellow",),
    ),
}
BRIDGES = {
    "drv8833": Offer("or any with two inputs a motor", ("two-input", "mx1508", "l9110", "l9110s", "drv8871")),
    "drv8838": Offer("or any with a phase and an enable input", ("phase-enable", "drv8835")),
    "l298n": Offer("with its EN jumpers taken off", ("l298", "l293", "l293d")),
    "tb6612": Offer("with PWM and standby inputs", ("tb6612fng",)),
}
ENCODERS = {
    "quadrature": Offer("two signals from each wheel", ("encoders", "hall", "magnetic")),
    "discs": Offer("a slotted disc, with one signal", ("slotted", "slotted discs", "disks", "lm393")),
    "none": Offer("nothing counts the wheels' turns", ("no",)),
}
SENSORS = {
    "vl53l4cd": SensorPart("time of flight", "linear", 18, 1000, 0.02, 0.02),
    "vl53l0x": SensorPart("time of flight", "linear", 25, 1000, 0.02, 0.02, ("vl53lox",)),
    "vl53l1x": SensorPart("time of flight, from 40 mm", "linear", 27, 1000, 0.025, 0.02),
    "vl6180x": SensorPart("time of flight, to 100 mm", "linear", 25, 100, 0.02, 0.02),
    "hc-sr04": SensorPart("sonar", "linear", 15, 1000, 0.06, 0.01, ("sonars", "ultrasonic", "sr04")),
    "sharp": SensorPart(
        "GP2Y0A41, analogue, 40 to 300 mm", "inverse", 18, 300, 0.0165, 0.0165, ("gp2y0a41",)
    ),
    # The figures of these two depend on how they are built and set, and are judgements.
    "reflective": SensorPart("an LED and a phototransistor, analogue", "reflective", 18, 200, 0.01, 0.002),
    "digital": SensorPart(
        "infrared module that says wall or no wall", "digital", 35, 300, 0.01, 0.002, ("fc-51",)
    ),
}
GYROS = {
    "none": Offer("no gyro", ("no",)),
    "mpu6050": Offer("as on a GY-521 board", ("gy-521",)),
    "lsm6ds": Offer("LSM6DS3, DS33, DS3TR-C or DSOX", ("lsm6ds3", "lsm6ds33", "lsm6ds3tr-c", "lsm6dsox")),
}
BATTERIES = {"1s": 3.7, "2s": 7.4, "3s": 11.1, "4aa": 6.0, "6aa": 9.0}
"""The nominal volts of packs, by what people call them."""
