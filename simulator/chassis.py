"""The robot's body: motors, tyres and what happens at a wall."""

import math

from hal.config.sections import RobotConfig
from simulator.arena import Arena
from simulator.bridge import Bridge
from simulator.conditions import Conditions
from simulator.dice import Dice
from simulator.placement import set_down
from simulator.trail import Trail

_ROTOR_SHARE = 0.15  # of the inertia that a motor feels, the part in its own rotor, gears and wheel
_DEEPEST_SAG = 0.9  # of the charge: no load reverses a battery
_GENTLE_SPEED = 100.0  # mm/s: backing squarely onto a wall below this is no contact
_SQUARE = math.radians(5)
_GIVE = 0.3  # mm by which a tail that rests on a wall may press into it as the robot drives off
_PARTED = 3.0  # mm from the wall at which one contact is over


class Drivetrain:
    """A motor and its wheel. Speeds and travel are those of a wheel of the nominal size."""

    def __init__(self, gain: float, size: float, friction: float) -> None:
        self.gain, self.size, self.friction = gain, size, friction
        self.duty: float | None = 0.0
        """At 0 the motor is shorted, and brakes. At None it is disconnected, and coasts."""
        self.rim_speed = 0.0
        self.floor_speed = 0.0
        """Equal to the rim's, unless the wheel slides."""
        self.travel = 0.0
        self.slip = 1.0
        self.jammed = False


class Chassis:
    def __init__(self, arena: Arena, config: RobotConfig, conditions: Conditions, seed: int) -> None:
        self._arena, self._config, self._conditions = arena, config, conditions
        self._hand, self._floor, dice = Dice(seed, "placement"), Dice(seed, "slip"), Dice(seed, "chassis")
        size = 1 + dice.error(conditions.common_wheel_spread)
        self.left, self.right = (
            Drivetrain(
                gain * (1 + dice.error(conditions.motor_spread)),
                size * (1 + dice.error(conditions.wheel_spread)),
                config.motors.friction * dice.uniform(*conditions.friction),
            )
            for gain in (config.motors.left_gain, config.motors.right_gain)
        )
        self.track = config.wheels.track * (1 + dice.error(conditions.track_spread))
        self.track *= 1 + dice.error(conditions.extra_track_spread)
        self.bridge = Bridge.drawn(config.board.driver, conditions, dice)
        self.charge = self.battery = config.battery.volts * dice.uniform(*conditions.battery)
        self.grip, self.contacts = conditions.grip, 0
        body = config.body
        self._time, self._radius = 0.0, math.hypot(body.width / 2, max(body.front, body.rear))
        self.place(arena.maze.start)

    def place(self, cell: tuple[int, int]) -> None:
        """Put the robot down in `cell`, facing up, as exactly as a hand does."""
        pose = set_down(self._arena, self._config.body, cell, self._conditions, self._hand)
        self.x, self.y, self.heading = pose
        self.trail = Trail(self._time, pose)
        self.speed = self.turn_rate = self._skid = 0.0
        for wheel in (self.left, self.right):
            wheel.rim_speed = wheel.floor_speed = 0.0
        self.lifted = self._touching = False
        self._leeway = 0.0  # how far any point of the body may move before it could touch

    def lift(self) -> None:
        """Hold the robot still in the air, where its sensors see no walls."""
        self.lifted = True
        self.speed = self.turn_rate = self._skid = self.left.floor_speed = self.right.floor_speed = 0.0

    def redraw_slip(self) -> None:
        self.left.slip = self._floor.gauss(1, self._conditions.slip)
        self.right.slip = self._floor.gauss(1, self._conditions.slip)

    def advance(self, dt: float) -> None:
        left, right, track = self.left, self.right, self.track
        response = 1 - math.exp(-dt / self._config.motors.time_constant)
        (left_goal, left_load), (right_goal, right_load) = (
            self._push(left, response),
            self._push(right, response),
        )
        sag = self._conditions.sag * (left_load + right_load)
        self.battery = self.charge - min(sag, _DEEPEST_SAG * self.charge)

        # Within their grip, the tyres change each wheel's speed over the floor and bend the body's course.
        left_change, right_change = left_goal - left.floor_speed, right_goal - right.floor_speed
        skid = self._skid - self.speed * self.turn_rate * dt
        grip = 0.0 if self.lifted else self.grip * dt
        need = math.hypot(max(abs(left_change), abs(right_change)), skid)
        held = 1.0 if need <= grip else grip / need
        carried = self._skid * self.turn_rate * dt
        self._skid = skid * (1 - held)
        left_travel = self._roll(left, left_goal, left_change * held + carried, dt)
        right_travel = self._roll(right, right_goal, right_change * held + carried, dt)
        self.speed = (left.floor_speed + right.floor_speed) / 2
        self.turn_rate = (right.floor_speed - left.floor_speed) / track
        self._move((left_travel + right_travel) / 2, self._skid * dt, (right_travel - left_travel) / track)
        self._time += dt
        self.trail.add(self._time, (self.x, self.y, self.heading))

    def _push(self, wheel: Drivetrain, response: float) -> tuple[float, float]:
        """The speed that the wheel will reach if it grips, and the volts that drive its current."""
        duty = wheel.duty or 0.0
        volts = self.bridge.volts(duty, self.battery)
        pull = 0.0 if wheel.duty is None else volts * wheel.gain - wheel.rim_speed
        speed = _ROTOR_SHARE * wheel.rim_speed + (1 - _ROTOR_SHARE) * wheel.floor_speed + pull * response
        friction = wheel.friction * wheel.gain * response
        speed = 0.0 if wheel.jammed or abs(speed) <= friction else speed - math.copysign(friction, speed)
        return speed, abs(pull * duty / wheel.gain) * 2

    def _roll(self, wheel: Drivetrain, goal: float, change: float, dt: float) -> float:
        """Momentum that the floor does not take stays in the wheel. Returns its travel over the floor."""
        travel = (wheel.floor_speed + change / 2) * dt * wheel.size * wheel.slip
        wheel.floor_speed += change
        rim_speed = 0.0 if wheel.jammed else (goal - (1 - _ROTOR_SHARE) * wheel.floor_speed) / _ROTOR_SHARE
        wheel.travel += (wheel.rim_speed + rim_speed) / 2 * dt
        wheel.rim_speed = rim_speed
        return travel

    def _move(self, ahead: float, aside: float, turn: float) -> None:
        course = self.heading + turn / 2
        cos, sin = math.cos(course), math.sin(course)
        x, y, heading = (
            self.x + cos * ahead - sin * aside,
            self.y + sin * ahead + cos * aside,
            self.heading + turn,
        )
        self._leeway -= abs(ahead) + abs(aside) + abs(turn) * self._radius
        if self._leeway < 0:
            self._leeway = self._arena.clearance(self._config.body, x, y, heading)
            if self._leeway < 0 and self._is_stopped_at(x, y, heading):
                self._halt()
                return
            self._touching = self._touching and self._leeway < _PARTED
        self.x, self.y, self.heading = x, y, heading

    def _is_stopped_at(self, x: float, y: float, heading: float) -> bool:
        """Whether what the body touches in this pose stops it. A touch that is a contact is counted."""
        if self._only_tail_touches(x, y, heading):
            backing = self.left.floor_speed <= 0 and self.right.floor_speed <= 0
            if backing and self.speed > -_GENTLE_SPEED:
                return True
            if not backing and self._leeway > -_GIVE:
                return False
        self.contacts += not self._touching
        self._touching = True
        return True

    def _only_tail_touches(self, x: float, y: float, heading: float) -> bool:
        """Whether the body stands square, and touches nothing but the wall behind it."""
        wall = self._arena.wall_behind(x, y, heading)
        square = abs(math.remainder(heading, math.pi / 2)) < _SQUARE
        return square and self._arena.clearance(self._config.body, x, y, heading, but=wall) >= 0

    def _halt(self) -> None:
        self.speed = self.turn_rate = self._skid = 0.0
        for wheel in (self.left, self.right):
            wheel.rim_speed -= wheel.floor_speed
            wheel.floor_speed = 0.0
