"""Turning and driving by dead reckoning alone, and recording every step for the fits."""

import cmath
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, repeat

from hal.calibration.motor_fit import as_section, guess_motor
from hal.calibration.starter import Starter
from hal.calibration.tracker import Step, Tracker, WheelMotor, reversed_gyro, stated_motors
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.drivers.board import Board, Readings, commands_of
from hal.drivers.clock import Clock
from hal.errors import RobotFault
from hal.estimation.odometry.odometry import Travel
from hal.motion.drives import SpeedDrive, StepwiseDrive, VoltsDrive
from hal.motion.follower import Velocity
from hal.safety.controls import BatteryWatch, Button
from hal.safety.diagnosis import mention_overrun
from hal.safety.timing import HARMFUL_SECONDS

# These are judgements, with the reason beside each that has one.
SPEED, TURN_RATE = 150.0, 2.0  # mm/s and radians a second: a sample every 3 mm or 2°, at 50 Hz
_ACCELERATION = 900.0  # mm/s² at a wheel: far within any tyre's grip, so that odometry holds
_LAG = 0.06  # seconds from a command to its effect: three steps of the slowest shipped robot
_STEERING = 5.0  # radians a second for each radian off course; well damped with that lag
_LOOK_AHEAD = 0.6  # seconds of driving to the point on the line that is steered for
_SETTLING = 0.16  # seconds for which the wheels are held still after a move
_COASTING = 0.3  # seconds in which wheels come to rest with their motors shorted
_GYRO_REST = 1.0  # seconds at the start, for a gyro's bias
_FOR_SPEED, _FOR_ACCELERATION = 0.7, 0.2  # of the weaker motor's volts beyond friction; the rest steers
_BRAKING = 0.75  # of the acceleration, on a straight
_NEAR_ENOUGH, _TURNED_ENOUGH = 0.5, 0.005  # mm and radians from the end of a move
_LEAST_TURN = math.radians(3)  # on the spot, before a straight; steering takes up less
_FRONT_SAMPLES = 5  # whose median is the range ahead, so that wild ones are ignored
_FACING_END = 0.99  # the cosine of a heading that is within 8° of the corridor's
_STARTED, _BACKWARDS = 1, -3  # mm that show a wheel to be rolling, or to be wired the wrong way
_PULSE, _COARSE_PULSE = 0.02, 0.06  # seconds: enough for a count, and too few for a wheel to run away
_RISE = 1.5  # V/s
_KICK_MARGIN = 1.1  # times the volts by which a wheel had started
_BLIND_KICK = 9.0  # times the file's friction, which may be a third of the true one, and that a third of this
_RUN_UP = 1 / 9  # cells that the pulses go on for, which shows the gains
_SWING = 4.0  # mm that they roll a wheel that only a gyro can follow
_LONGEST_PULSING = 8.0  # seconds
_WORST_STRAIN = 1.6  # more than in a run, since the motors are not yet known
_LONGEST_STRAIN = 0.4  # seconds; a shorter one is the wheels catching up after a stall of the loop
_LONGEST_SILENCE = 0.25  # seconds
_LONGEST_MOVE = 40.0  # seconds: enough for the slowest robot that a file may describe

Commands = Iterator[tuple[float, float]]
"""A speed and a turn rate for each step."""


class Mover:
    """The robot, driven by dead reckoning, with a record of its steps.

    Each move starts at rest and ends with the motors cut, so that a fit may follow it.
    """

    def __init__(self, board: Board, config: RobotConfig, clock: Clock, length: float) -> None:
        """`length` is the mm from the centre of the first cell to the far wall."""
        self.steps: list[Step] = []
        self.tracker = Tracker(config)
        self.motors = stated_motors(config)
        """The best description so far, in the mm that the steps count."""
        self.sensors = dict(config.sensors.named())
        """Likewise."""

        self._board = board
        self._config = config
        self._clock = clock
        self._length = length
        self._period = config.driving.period
        self._limits = config.limits & board.limits
        self._button = Button(config.button)
        self._battery = BatteryWatch(config)
        self._ahead = {  # the latest ranges of the sensors that look ahead
            name: deque([math.inf], maxlen=_FRONT_SAMPLES)
            for name, sensor in config.sensors.rangers().items()
            if sensor.looks_ahead
        }
        self._began = clock.now()
        self._stall = 0.0  # the most seconds by which a step has been late

    @property
    def place(self) -> complex:
        """Where the robot is believed to be."""
        return self.tracker.place

    @property
    def heading(self) -> float:
        """Where it is believed to face, in radians. Headings do not wrap: 2π more is a turn to the left."""
        return self.tracker.heading

    def annotate(self, fault: RobotFault) -> None:
        """Say when and where a fault has struck, and whether the loop had stalled on the way."""
        mention_overrun(fault, self._stall if self._stall > HARMFUL_SECONDS else 0)
        fault.time = self._clock.now() - self._began
        fault.phase = "calibrating"
        fault.cell = 0, round(self.place.real / self._config.maze.cell)

    def start(self) -> None:
        """Let the gyro find its bias, and try the motors: no loop can drive one that is far off."""
        config = self._config
        if config.gyro:
            self._rest(_GYRO_REST)
        if commands_of(self._board) == "speeds":
            return
        if config.encoders != "none":
            self.use_motors(self._try_motors((0, 1), _RUN_UP * config.maze.cell))
        elif config.gyro:  # which can tell of only one wheel at a time
            self.use_motors(self._try_motors((0,), _SWING) + self._try_motors((1,), _SWING))
        else:  # nothing shows when a wheel starts, so allow for the worst
            kick = min(_BLIND_KICK * config.motors.friction, config.most_volts)
            self.use_motors([motor._replace(kick=kick) for motor in self.motors])

    def use_motors(self, motors: list[WheelMotor]) -> None:
        """Drive by this description of the left and the right motor from now on."""
        self.motors = motors
        self.tracker.model_motors(motors)

    def turn_to(self, heading: float, rate: float = TURN_RATE) -> None:
        """Turn on the spot."""
        powered = _FOR_SPEED * self._fastest() / (self._config.wheels.track / 2)
        self._run(self._turning(heading, min(rate, self._limits.turn_rate, powered)))

    def go_to(self, place: complex, speed: float = SPEED) -> None:
        """Drive straight to a place, forward or backward, whichever needs the smaller turn first."""
        heading = self.heading + math.remainder(cmath.phase(place - self.place) - self.heading, math.pi)
        if abs(heading - self.heading) > _LEAST_TURN:
            self.turn_to(heading)
        powered = _FOR_SPEED * self._fastest()
        self._run(self._driving(place, heading, min(speed, self._limits.search_speed, powered)))

    def _fastest(self) -> float:
        """Find the mm/s of the weaker motor at full volts."""
        fastest = min((self._config.most_volts - motor.friction) * motor.gain for motor in self.motors)
        if fastest <= 0:
            raise _stuck()
        return fastest

    def _acceleration(self) -> float:
        """Choose the mm/s² at a wheel."""
        slowest_response = max(motor.time_constant for motor in self.motors)
        return min(_ACCELERATION, _FOR_ACCELERATION * self._fastest() / slowest_response)

    def _turning(self, heading: float, top: float) -> Commands:
        """Command a turn on the spot, at up to `top` radians a second."""
        acceleration = min(
            2 * self._acceleration() / self._config.wheels.track, self._limits.turn_acceleration(-1)
        )
        side = math.copysign(1, heading - self.heading)
        spot = self.place
        rate = 0.0
        while True:
            remaining = side * (heading - self.heading) - rate * _LAG
            if not remaining > _TURNED_ENOUGH:
                return
            rate = min(top, rate + acceleration * self._period, math.sqrt(acceleration * remaining))
            behind = ((spot - self.place) / cmath.rect(1, self.heading)).real  # unequal motors wander
            yield _STEERING * behind, side * rate

    def _driving(self, goal: complex, heading: float, top: float) -> Commands:
        """Command a straight at up to `top` mm/s, along the line through `goal` with this heading."""
        acceleration = min(self._acceleration(), self._limits.acceleration)
        axis = cmath.rect(1, heading)
        way = math.copysign(1, ((goal - self.place) / axis).real)  # 1 forward, -1 backward
        speed = 0.0
        while True:
            to_goal = (goal - self.place) / axis  # along the line, and to the left of it
            remaining = way * to_goal.real - speed * _LAG
            if not remaining > _NEAR_ENOUGH:
                return
            for name, ranges in self._ahead.items():
                self._check_ahead(name, self.sensors[name], seen=sorted(ranges)[len(ranges) // 2])
            stoppable = math.sqrt(2 * _BRAKING * acceleration * remaining)
            speed = min(top, speed + acceleration * self._period, stoppable)
            course = heading + way * math.atan2(to_goal.imag, _LOOK_AHEAD * top)
            yield way * speed, _STEERING * (course - self.heading)

    def _check_ahead(self, name: str, sensor: WallSensor, seen: float) -> None:
        """Stop for a wall across the corridor that is less than half as far as its end should be."""
        expected = self._length - self.place.real - sensor.x
        if math.cos(self.heading) > _FACING_END and seen < min(expected, self._config.maze.cell) / 2:
            raise RobotFault(
                f"The {name} sensor sees a wall at {seen:.0f} mm, where the corridor should go on for "
                f"{expected:.0f} mm. Check its length against --cells, and that the robot began in an end "
                "cell, facing along it.",
                causes=["placement", "obstacle", f"{name} sensor"],
            )

    def _try_motors(self, wheels: tuple[int, ...], distance: float) -> list[WheelMotor]:
        """Roll these wheels so many mm by pulses, and guess their motors from that. Wheel 0 is the left."""
        first = len(self.steps)
        kicks = self._pulse(wheels, distance)
        self._rest(_COASTING)
        steps = self.steps[first:]
        return [
            guess_motor(
                self._config, steps, wheel, [self._rolled(step, wheel) for step in steps], kicks[wheel]
            )
            for wheel in wheels
        ]

    def _pulse(self, wheels: tuple[int, ...], distance: float) -> dict[int, float]:
        """Give these wheels ever stronger pulses, until each has rolled so many mm. One that leads waits.

        Returns the volts by which each had started.
        """
        levels, rolled = dict.fromkeys(wheels, 0.0), dict.fromkeys(wheels, 0.0)
        kicks = dict(levels)
        length = round((_COARSE_PULSE if self._config.has_coarse_encoders else _PULSE) / self._period)
        every = 3 * length
        rise = 3 * _RISE * self._period  # in each step of a pulse
        try:
            for index, (step, _) in enumerate(islice(self._ticks(), round(_LONGEST_PULSING / self._period))):
                for wheel in wheels:
                    rolled[wheel] += self._rolled(step, wheel)
                least = min(rolled.values())
                if least < _BACKWARDS:
                    raise reversed_gyro() if self._config.encoders == "none" else _stuck()
                volts = [0.0, 0.0]
                for wheel in wheels:
                    if index % every < length and least < distance and rolled[wheel] < least + _STARTED:
                        volts[wheel] = levels[wheel] = min(levels[wheel] + rise, self._config.most_volts)
                    if rolled[wheel] < _STARTED:
                        kicks[wheel] = min(_KICK_MARGIN * levels[wheel], self._config.most_volts)
                self._command(step, *volts)
                if least >= distance:
                    break
        finally:
            self._board.stop()
        if min(rolled.values()) < _STARTED:
            raise _stuck()
        return kicks

    def _rolled(self, step: Step, wheel: int) -> float:
        """Find a wheel's mm in a step: by its encoder; or else by the gyro, if the other wheel stands."""
        if self._config.encoders != "none":
            return (step.left, step.right)[wheel]
        swung = (step.gyro or 0) * self._config.wheels.track
        return (-swung, swung)[wheel]

    def _rest(self, seconds: float) -> None:
        """Record for so long, with no volts on the motors."""
        try:
            for step, _ in islice(self._ticks(), round(seconds / self._period)):
                self._command(step, 0, 0)
        finally:
            self._board.stop()

    def _command(self, step: Step, left: float, right: float) -> None:
        """Put these volts on the motors, and record them with this step."""
        self._board.set_volts(left, right)
        self.steps.append(step._replace(volts=(left, right)))

    def _run(self, motion: Commands) -> None:
        """Give the wheel loop these commands, one a step, and then let the robot settle."""
        config = self._config
        finely_counted = config.encoders != "none" and not config.has_coarse_encoders
        starter = Starter(self._board, self.motors)
        wheels = self._wheel_loop(starter)
        commands = chain(motion, repeat((0.0, 0.0), round(_SETTLING / self._period)))
        for ranges in self._ahead.values():
            ranges.extend([math.inf] * _FRONT_SAMPLES)
        strained = 0.0  # seconds on end
        try:
            for step, elapsed in self._ticks():
                strain = wheels.observe(Travel(*self.tracker.travel, elapsed, 0.0, None), step.time).strain
                starter.observe(*self.tracker.travel, elapsed)
                strained = strained + self._period if strain > _WORST_STRAIN else 0.0
                if strained > _LONGEST_STRAIN:
                    raise _stuck()
                command = next(commands, None)
                if command:
                    wheels.send(Velocity(*command))
                else:
                    wheels.rest()
                self.steps.append(step._replace(volts=starter.volts))
                if not command:
                    break
        finally:
            self._board.stop()
        if not finely_counted:  # the wheels may not be as still as they seem
            self._rest(_COASTING)

    def _wheel_loop(self, starter: Starter) -> StepwiseDrive:
        """Make a speed loop for the motors as they are known, unless the board has its own."""
        config = self._config
        if commands_of(self._board) == "speeds":
            return SpeedDrive(self._board, config)
        return VoltsDrive(starter, replace(config, motors=as_section(config.motors, self.motors)))

    def _ticks(self) -> Iterator[tuple[Step, float]]:
        """Read the board at the control rate, and yield each fresh step with the seconds since the last.

        Raise if the move never ends.
        """
        clock = self._clock
        before = self._board.read().time
        due = clock.now()
        end = due + _LONGEST_MOVE
        silence = 0.0  # seconds without readings
        while due < end:
            due = max(due + self._period, clock.now())
            clock.sleep_until(due)
            self._stall = max(self._stall, clock.now() - due)
            readings = self._board.read()
            fresh = readings.time > before
            heard = fresh and (readings.counts or self._config.encoders == "none")
            silence = 0.0 if heard else silence + self._period
            if silence > _LONGEST_SILENCE:
                raise RobotFault(
                    "The board or its encoders have stopped reporting. Check its cable and supply.",
                    causes=["cable"],
                )
            if fresh:
                elapsed = min(readings.time - before, _LONGEST_SILENCE)
                yield self._take_in(readings, elapsed), elapsed
                before = readings.time
        raise RobotFault(
            "A calibration move did not end. Check the wheels and the corridor.", causes=["obstacle"]
        )

    def _take_in(self, readings: Readings, elapsed: float) -> Step:
        """Check the button and the battery, note the ranges ahead, and move the pose on."""
        self._button.check(readings)
        self._battery.check(readings)
        for (name, sensor), raw in zip(self.sensors.items(), readings.ranges, strict=True):
            if name in self._ahead and raw is not None:
                self._ahead[name].append(sensor.distance(raw))
        return self.tracker.step(readings, elapsed, self.steps[-1].volts if self.steps else (0, 0))


def _stuck() -> RobotFault:
    """Make the fault for wheels that do not turn as they are told."""
    return RobotFault(
        "The wheels do not follow. Check that they are free, then run `micromouse robot doctor`.",
        causes=["obstacle", "motor power"],
    )
