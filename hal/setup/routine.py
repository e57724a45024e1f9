"""The calibration's moves, in an order in which each is safe with what has been measured before it.

The robot moves by odometry, and stops now and then to fit all that it has seen, which tells it where it is.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Board, SpeedBoard
from hal.hardware.clock import Clock
from hal.setup import guards, proof
from hal.setup.beam_kinds import beam_kinds
from hal.setup.corridor import Corridor
from hal.setup.fit import RecordedDrive
from hal.setup.motor_fit import fit_motors, volts_missed
from hal.setup.moves import SPEED, TURN_RATE, Mover, Rolling
from hal.setup.unknowns import SensorUnknowns, prior_for

_FEW, _MANY, _ALL = 400, 1200, 4000  # samples of each sensor: to find the pose, to compare, and to measure
_WIGGLE = math.radians(5)  # enough to change a side sensor's reading, and safe from any placement
_LONGEST_LEG = 2.0  # cells; over more, slip may carry the robot too near a wall to turn
_SHUTTLE_GAP = 0.11  # cells left between the body and a wall: room for a stalled loop to run on
_SHUTTLE_SPEED = 80.0  # mm/s, for a sample every 2 mm
_OFF_CENTRE = 0.4  # of the room to spare in a turn; the rest is for the pose's error and the posts'


class Routine:
    """One calibration."""

    def __init__(
        self, board: Board, config: RobotConfig, clock: Clock, cells: int, say: Callable[[str], None]
    ) -> None:
        self._old, self._say, self._has_motors = config, say, not isinstance(board, SpeedBoard)
        self._corridor = corridor = Corridor(config.maze, cells)
        self._mover = Mover(board, config, clock, corridor.last + corridor.room)
        self._prior = prior_for(config, corridor.panels, ["any"] * 3)
        self._values = self._prior.guess
        self._first = self._checked = 0  # the step at which the fitted drive begins, and the first unchecked
        self._slack = corridor.room - config.body.radius  # mm to spare in a turn on the spot

    def run(self) -> RobotConfig:
        """Drive, fit and prove. Returns the description to use from now on."""
        try:
            self._say("Finding the middle of the corridor.")
            self._edge_out()
            self._say("Turning, and driving to the far end and back.")
            self._survey()
            self._say("Fitting.")
            new = self._describe()
            self._say("Proving the result on another drive.")
            return self._prove(new)
        except RobotFault as fault:
            self._mover.annotate(fault)
            raise

    def _edge_out(self) -> None:
        """Make the first turn without a touch, though the sensors cannot yet tell where the middle is.

        The nose sweeps wider than the tail. So the robot stands a little to one side and turns to the other,
        which leaves both the same room: more than a hand misplaces it by.
        """
        mover, body, pitch = self._mover, self._old.body, self._corridor.pitch
        if self._has_motors:
            mover.find_friction()
        mover.go_to(pitch / 4)
        mover.turn_to(_WIGGLE)
        mover.turn_to(-_WIGGLE)
        self._locate("at the start")
        side, home = math.copysign(1, mover.place.imag - self._middle()), mover.place.real
        lane = side * (math.hypot(body.width / 2, body.front) - math.hypot(body.width / 2, body.rear)) / 2
        mover.go_to(complex(home + pitch / 3, self._middle() + lane))
        mover.turn_to(0)
        self._locate("at the start")
        mover.go_to(complex(home, self._middle() + lane))
        mover.turn_to(-side * math.radians(150))
        mover.turn_to(-side * math.pi / 2)
        self._locate("in the first turn", turned=True)

    def _middle(self) -> float:
        """The y to take for the centre line before the first turn.

        Until then reflective sensors show how far the robot has drifted, but not from where. Their guess at
        that can be worse than the hand that set it down, so the start is taken to be on the line.
        """
        return float(self._values.slips[0, 1]) if self._old.sensors.left.response == "reflective" else 0.0

    def _survey(self) -> None:
        """Show each sensor the walls from many distances and angles, and the motors the speed of a search."""
        pitch, last = self._corridor.pitch, self._corridor.last
        self._spin(to=math.tau)
        self._shuttle(math.tau, "in the first cell")
        self._drive(last - pitch / 2, "on the way to the far end")
        self._spin(to=0)
        self._drive(last - self._slack, "at the far end")
        self._spin(to=3 * math.pi)
        self._shuttle(3 * math.pi, "at the far end")
        self._drive(pitch / 2, "on the way back", self._old.limits.search_speed)
        self._drive(self._slack, "on the way back")
        self._spin(to=0, rate=1.5 * TURN_RATE)
        self._locate("in the first cell")

    def _shuttle(self, heading: float, where: str) -> None:
        """Drive toward each side wall and away, which tells offsets from scales; then face `heading`."""
        mover, body = self._mover, self._old.body
        room = self._corridor.room - _SHUTTLE_GAP * self._corridor.pitch
        self._locate(where)
        for across in (heading + math.pi / 2, heading - math.pi / 2):
            self._spin(to=across)
            x = mover.place.real
            for ahead in (room - body.front, body.rear - room, 0):
                mover.go_to(complex(x, ahead * math.sin(across)), _SHUTTLE_SPEED)
            self._locate(where)
        mover.turn_to(heading)

    def _describe(self) -> RobotConfig:
        """The robot that best explains the survey."""
        mover = self._mover
        drive, prior = self._recorded(_MANY), self._prior
        if any(sensor.response == "linear" for sensor in self._old.sensors.named().values()):
            kinds = beam_kinds(self._old, drive, drive.fit(self._values, prior))
            prior = prior_for(self._old, self._corridor.panels, kinds)
        drive = self._recorded(_ALL)
        self._values = drive.fit(self._values, prior)
        noises = [misses.spread(most_leeway=1.2) for misses in drive.misses(self._values)]
        new = self._values.applied_to(self._old, noises)
        if self._has_motors:
            mover.motors = fit_motors(new.motors, mover.steps)
            new = replace(new, motors=fit_motors(new.motors, mover.steps, float(self._values.rolling[0])))
        self._adopt(drive)
        return new

    def _prove(self, new: RobotConfig) -> RobotConfig:
        """Drive the corridor again by the new description, and keep what does better there than the old."""
        mover, old, fitted = self._mover, self._old, self._values
        start = mover.place.real, mover.place.imag, mover.heading
        self._first = len(mover.steps)
        self._prior = proof.path_prior(new, old, fitted, start)
        self._values = self._prior.guess
        self._drive(self._corridor.last - self._slack, "in the proof", old.limits.search_speed)
        self._spin(to=-math.pi)
        self._locate("in the proof")
        self._drive(self._slack, "in the proof", 0.6 * old.limits.search_speed)
        self._spin(to=0)
        mover.go_to(complex(0, mover.place.imag))

        drive, old_prior = self._recorded(_MANY), proof.path_prior(old, old, fitted, start)
        new_misses = drive.misses(drive.fit(self._values, self._prior))
        old_misses = drive.misses(drive.fit(old_prior.guess, old_prior))
        best = proof.better_geometry(old, new, old_misses, new_misses, self._corridor.cells, self._say)
        if self._has_motors:
            steps, size = mover.steps[self._first :], best.wheels.diameter / old.wheels.diameter
            before, after = (volts_missed(each.motors, steps, size) for each in (old, new))
            better = proof.improves("The motor constants miss", before, after, "V", self._say)
            best = replace(best, motors=new.motors if better else old.motors)
        return proof.within_checks(best, self._say)

    def _drive(self, x: float, where: str, speed: float = SPEED) -> None:
        """Go to this point of the centre line, and find the pose there and after each leg on the way."""
        start = self._mover.place.real
        legs = math.ceil(abs(x - start) / (_LONGEST_LEG * self._corridor.pitch))
        for leg in range(1, legs + 1):
            self._mover.go_to(start + (x - start) * leg / legs, speed)
            self._locate(where)

    def _spin(self, to: float, rate: float = TURN_RATE) -> None:
        """Turn on the spot to a heading, after sliding to the centre line if that is too far off."""
        mover = self._mover
        if abs(mover.place.imag) > _OFF_CENTRE * self._slack:
            inward = -math.copysign(math.pi / 2, mover.place.imag)
            mover.turn_to(mover.heading + math.remainder(inward - mover.heading, math.tau))
            mover.go_to(mover.place.real)
        mover.turn_to(to, rate)

    def _locate(self, where: str, turned: bool = False) -> None:
        """Fit the drive so far, check its newest part against the walls, and move on from the fitted pose.

        Unless the robot has just `turned`, the front sensor may have had nothing to see.
        """
        drive, steps, cells = self._recorded(_FEW), self._mover.steps, self._corridor.cells
        guards.check_alive(self._old, steps, turned)
        self._values = drive.fit(self._values, self._prior)
        misses = self._recorded(_ALL).misses(self._values)
        guards.check_misses(self._old, misses, steps[self._checked].time, where, cells)
        guards.check_likely(self._old, self._values, self._prior, where, cells)
        self._checked = len(steps)
        self._adopt(drive)

    def _adopt(self, drive: RecordedDrive) -> None:
        """Steer by the newest fit from here on."""
        mover, path = self._mover, drive.path(self._values)
        mover.place, mover.heading = complex(path.place[-1]), float(path.heading[-1])
        mover.rolling = Rolling(*self._values.rolling.tolist())
        mover.front = SensorUnknowns(*self._values.optics[1]).applied_to(mover.front, mover.front.noise)

    def _recorded(self, most: int) -> RecordedDrive:
        return RecordedDrive(self._old, self._corridor, self._mover.steps[self._first :], most)
