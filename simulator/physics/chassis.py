"""The robot's body: motors, tyres and what happens at a wall."""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig
from simulator.conditions import Conditions
from simulator.physics.arena import Arena
from simulator.physics.bridge import Bridge
from simulator.physics.placement import set_down
from simulator.physics.randomness import RandomStream
from simulator.physics.trail import BodyPose, Trail

# The motors and the battery. These are judgements, not measurements.
_ROTOR_SHARE = 0.15  # of the inertia that a motor feels, the part in its own rotor, gears and wheel
_DEEPEST_SAG = 0.9  # of the charge: no load reverses a battery
_SAG_DUTY = 0.5  # the duty at which `Conditions.sag` holds; the battery gives current only during a pulse

# What counts as a contact. These are the project's own definition.
_GENTLE_SPEED = 100.0  # mm/s: backing squarely onto a wall below this is no contact
_SQUARE = math.radians(5)  # a body within this of a wall's normal stands square
_GIVE = 0.3  # mm by which a tail that rests on a wall may press into it as the robot drives off
_PARTED = 3.0  # mm from the wall at which one contact is over


class Ripple(NamedTuple):
    """An encoder that is off centre: it counts too fast by up to a `share`, and then too slowly."""

    share: float = 0.0
    turn: float = 1.0
    """The mm of one turn of the wheel."""
    phase: float = 0.0


class Drivetrain:
    """A motor and its wheel. Speeds (mm/s) and travel (mm) are those of a wheel of the nominal size."""

    def __init__(self, gain: float, size: float, friction: float) -> None:
        self.gain = gain
        """The mm/s for each volt."""
        self.size = size
        """The wheel's true diameter, as a multiple of the nominal."""
        self.friction = friction
        """The volts that friction takes."""
        self.duty: float | None = 0.0
        """At 0 the motor is shorted, and brakes. At None it is disconnected, and coasts."""
        self.rim_speed = 0.0
        self.floor_speed = 0.0
        """The speed over the floor: equal to the rim's, unless the wheel slides."""
        self.travel = 0.0
        """How far the motor has turned the rim."""
        self.stiction = 1.0
        """The friction at rest, as a multiple of `friction`."""
        self.backlash = 0.0
        """The mm that the rim can turn while the motor stands."""
        self.ripple = Ripple()
        self._play = 0.0  # mm by which the motor is ahead of the middle of the backlash
        self.slip = 1.0
        """A random factor on the travel over the floor."""
        self.jammed = False

    @property
    def counted(self) -> float:
        """The travel as the encoder has it."""
        share, turn, phase = self.ripple
        angle = math.tau * self.travel / turn + phase
        return self.travel + share * turn / math.tau * (math.sin(angle) - math.sin(phase))

    def through_the_gears(self, travel: float) -> float:
        """Return the part of the motor's travel that is left once it has taken up the backlash."""
        before, most = self._play, self.backlash / 2
        self._play = min(max(before + travel, -most), most)
        return travel - (self._play - before)


class Chassis:
    """A differential-drive body. Its pose (`x`, `y`, `heading`) is that of the axle, in mm and radians."""

    def __init__(self, arena: Arena, config: RobotConfig, conditions: Conditions, seed: int) -> None:
        self._arena = arena
        self._config = config
        self._conditions = conditions
        self._placement_dice = RandomStream(seed, "placement")
        self._slip_dice = RandomStream(seed, "slip")
        rng = RandomStream(seed, "chassis")
        size = 1 + rng.error(conditions.common_wheel_spread)
        left_friction, right_friction = config.motors.frictions
        self.left = self._draw_drivetrain(config.motors.left_gain, left_friction, size, rng)
        self.right = self._draw_drivetrain(config.motors.right_gain, right_friction, size, rng)
        gears, turn = RandomStream(seed, "gears"), math.pi * config.wheels.diameter
        for wheel in (self.left, self.right):
            wheel.stiction = gears.uniform(*conditions.stiction)
            wheel.backlash = gears.uniform(*conditions.backlash) * config.wheels.diameter / 2
            wheel.ripple = Ripple(gears.uniform(*conditions.encoder_ripple), turn, gears.error(math.pi))
        self.track = config.wheels.track * (1 + rng.error(conditions.track_spread))
        self.track *= 1 + rng.error(conditions.extra_track_spread)
        self.bridge = Bridge.drawn(config, conditions, rng)
        self._coasts = config.board.coasts()
        self.charge = config.battery.volts * rng.uniform(*conditions.battery)
        """The battery's volts with no load."""
        self.battery = self.charge
        """The battery's volts under the present load."""
        self.grip = conditions.grip
        """The most acceleration that the tyres give, in mm/s²."""
        self.hand_turn_rate = 0.0
        """The radians a second at which somebody who has lifted the robot turns it."""
        self.hand_velocity = 0.0, 0.0
        """The mm/s in x and y at which somebody slides it."""
        self.contacts = 0
        self._time = 0.0
        body = config.body
        self._radius = math.hypot(body.width / 2, max(body.front, body.rear))  # no point is farther out
        self.place(arena.maze.start)

    def _draw_drivetrain(self, gain: float, friction: float, size: float, rng: RandomStream) -> Drivetrain:
        """Build one side's motor and wheel, with errors of their own on top of these."""
        conditions = self._conditions
        return Drivetrain(
            gain=gain * (1 + rng.error(conditions.motor_spread)),
            size=size * (1 + rng.error(conditions.wheel_spread)),
            friction=friction * rng.uniform(*conditions.friction),
        )

    def place(self, cell: tuple[int, int]) -> None:
        """Put the robot down in `cell`, facing up, as exactly as a hand does."""
        self.put(set_down(self._arena, self._config.body, cell, self._conditions, self._placement_dice))

    def put(self, pose: BodyPose) -> None:
        """Put the robot down in this pose, at rest."""
        self.x, self.y, self.heading = pose
        self.trail = Trail(self._time, pose)
        self.speed = 0.0
        self.turn_rate = 0.0
        self._skid = 0.0  # mm/s sideways, to the left
        for wheel in (self.left, self.right):
            wheel.rim_speed = wheel.floor_speed = 0.0
        self.lifted = False
        self._touching = False
        self._leeway = 0.0  # how far any point of the body may move before it could touch

    def lift(self) -> None:
        """Hold the robot still in the air, where its sensors see no walls."""
        self.lifted = True
        self.speed = self.turn_rate = self._skid = 0.0
        self.left.floor_speed = self.right.floor_speed = 0.0

    def redraw_slip(self) -> None:
        """Draw each wheel's slip for the next control step."""
        self.left.slip = self._slip_dice.gauss(1, self._conditions.slip)
        self.right.slip = self._slip_dice.gauss(1, self._conditions.slip)

    def advance(self, dt: float) -> None:
        """Move the motors, the battery and the body on by `dt` seconds."""
        left, right = self.left, self.right
        response = 1 - math.exp(-dt / self._config.motors.time_constant)
        left_goal, left_load = self._push(left, response)
        right_goal, right_load = self._push(right, response)
        sag = self._conditions.sag * (left_load + right_load)
        self.battery = self.charge - min(sag, _DEEPEST_SAG * self.charge)

        left_change, right_change = self._apply_grip(
            left_goal - left.floor_speed, right_goal - right.floor_speed, dt
        )
        left_travel = self._roll(left, left_goal, left_change, dt)
        right_travel = self._roll(right, right_goal, right_change, dt)
        self.speed = (left.floor_speed + right.floor_speed) / 2
        self.turn_rate = (right.floor_speed - left.floor_speed) / self.track

        ahead = (left_travel + right_travel) / 2
        aside = self._skid * dt
        turn = (right_travel - left_travel) / self.track
        self._move(ahead, aside, turn)
        if any(self.hand_velocity):
            self._slide(dt)
        self.heading += self.hand_turn_rate * dt
        self._time += dt
        self.trail.add(self._time, (self.x, self.y, self.heading))

    def _push(self, wheel: Drivetrain, response: float) -> tuple[float, float]:
        """Run a first-order motor for one step, which closes the share `response` of its gap in speed.

        Return the speed that the wheel will reach if it grips, and the volts that drive its current.
        """
        if wheel.duty is None:
            pull = load = 0.0
        else:
            pull = self.bridge.volts(wheel.duty, self.battery) * wheel.gain - wheel.rim_speed
            if self._coasts and wheel.duty and pull * wheel.rim_speed < 0:
                pull = self._pulsed_braking(wheel)
            load = abs(pull * wheel.duty / wheel.gain) / _SAG_DUTY
        speed = _ROTOR_SHARE * wheel.rim_speed + (1 - _ROTOR_SHARE) * wheel.floor_speed + pull * response
        friction = wheel.friction * wheel.gain * response
        at_rest = not (wheel.rim_speed or wheel.floor_speed)
        if wheel.jammed or abs(speed) <= friction * (wheel.stiction if at_rest else 1):
            return 0.0, load
        return speed - math.copysign(friction, speed), load

    def _pulsed_braking(self, wheel: Drivetrain) -> float:
        """Return the pull on a motor that outruns its volts, behind a bridge that is open between pulses.

        Only a pulse against its turning brakes it, and only while that lasts.
        """
        assert wheel.duty
        if wheel.duty * wheel.rim_speed > 0:
            return 0.0
        return self.bridge.volts(wheel.duty, self.battery) * wheel.gain - abs(wheel.duty) * wheel.rim_speed

    def _apply_grip(self, left_change: float, right_change: float, dt: float) -> tuple[float, float]:
        """Limit the changes in the wheels' speeds over the floor to what the tyres can give, and return them.

        Driving and cornering share one grip (the friction circle). Cornering beyond it is left as skid.
        """
        skid = self._skid - self.speed * self.turn_rate * dt
        grip = 0.0 if self.lifted else self.grip * dt
        need = math.hypot(max(abs(left_change), abs(right_change)), skid)
        held = 1.0 if need <= grip else grip / need
        carried = self._skid * self.turn_rate * dt  # as the body turns, some skid becomes forward speed
        self._skid = skid * (1 - held)
        return left_change * held + carried, right_change * held + carried

    def _roll(self, wheel: Drivetrain, goal: float, change: float, dt: float) -> float:
        """Change a wheel's speed over the floor by `change`, and return its travel over the floor in mm.

        Momentum towards `goal` that the floor does not take stays in the wheel, which spins.
        """
        travel = wheel.through_the_gears((wheel.floor_speed + change / 2) * dt) * wheel.size * wheel.slip
        wheel.floor_speed += change
        rim_speed = 0.0 if wheel.jammed else (goal - (1 - _ROTOR_SHARE) * wheel.floor_speed) / _ROTOR_SHARE
        wheel.travel += (wheel.rim_speed + rim_speed) / 2 * dt
        wheel.rim_speed = rim_speed
        return travel

    def _move(self, ahead: float, aside: float, turn: float) -> None:
        """Move the body `ahead` and `aside` by mm and `turn` it by radians, unless a wall stops it."""
        course = self.heading + turn / 2
        cos, sin = math.cos(course), math.sin(course)
        x = self.x + cos * ahead - sin * aside
        y = self.y + sin * ahead + cos * aside
        heading = self.heading + turn
        self._leeway -= abs(ahead) + abs(aside) + abs(turn) * self._radius
        if self._leeway < 0:
            self._leeway = self._arena.clearance(self._config.body, x, y, heading)
            if self._leeway < 0 and self._is_stopped_at(x, y, heading):
                self._halt()
                return
            if self._leeway >= _PARTED:
                self._touching = False
        self.x, self.y, self.heading = x, y, heading

    def _slide(self, dt: float) -> None:
        """Let the hand move the body for `dt` seconds, unless that would press it against a wall."""
        x, y = self.x + self.hand_velocity[0] * dt, self.y + self.hand_velocity[1] * dt
        if self._arena.clearance(self._config.body, x, y, self.heading) > 0:
            self.x, self.y, self._leeway = x, y, 0.0

    def _is_stopped_at(self, x: float, y: float, heading: float) -> bool:
        """Say whether what the body touches in this pose stops it, and count the touch if it is a contact."""
        if self._only_tail_touches(x, y, heading):
            backing = self.left.floor_speed <= 0 and self.right.floor_speed <= 0
            if backing and self.speed > -_GENTLE_SPEED:
                return True
            if not backing and self._leeway > -_GIVE:
                return False
        if not self._touching:
            self.contacts += 1
        self._touching = True
        return True

    def _only_tail_touches(self, x: float, y: float, heading: float) -> bool:
        """Say whether the body stands square, and touches nothing but the wall behind it."""
        wall = self._arena.wall_behind(x, y, heading)
        square = abs(math.remainder(heading, math.pi / 2)) < _SQUARE
        return square and self._arena.clearance(self._config.body, x, y, heading, but=wall) >= 0

    def _halt(self) -> None:
        """Stop the body dead. A wheel keeps only the speed at which it was sliding."""
        self.speed = self.turn_rate = self._skid = 0.0
        for wheel in (self.left, self.right):
            wheel.rim_speed -= wheel.floor_speed
            wheel.floor_speed = 0.0
