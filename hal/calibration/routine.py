"""The calibration's moves, in an order in which each is safe with what has been measured before it.

The robot moves by dead reckoning, and stops now and then to fit all that it has seen, which tells it where
it is.
"""

import cmath
import math
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from hal.calibration import guards, proof
from hal.calibration.fit import RecordedDrive
from hal.calibration.model import RobotModel
from hal.calibration.motor_fit import MotorRecord
from hal.calibration.moves import SPEED, TURN_RATE, Mover
from hal.calibration.thresholds import with_dead_bands, with_trips
from hal.calibration.unknowns import Prior, Rolling
from hal.config.sections import Motors, RobotConfig
from hal.drivers.board import Board, commands_of
from hal.drivers.clock import Clock
from hal.errors import RobotFault

# These are judgements, with the reason beside each that has one.
_FEW, _MANY, _ALL = 400, 1200, 4000  # samples of each sensor: to find the pose, to compare, and to measure
_WIGGLE = math.radians(5)  # enough to change a side sensor's reading, and safe from any placement
_LONGEST_LEG = 2.0  # cells; over more, slip may carry the robot too near a wall to turn
_FIRST_LEG = 1 / 3  # cells, for a robot that finds its heading only by driving; each next is twice as long
_SHUTTLE_GAP = 0.11  # cells left between the body and a wall: room to run on in an overrun
_SHUTTLE_SPEED = 80.0  # mm/s, for a sample every 2 mm
_OFF_CENTRE = 0.4  # of the room to spare in a turn; the rest is for the pose's error and the posts'
_FIRST_SWEEP = math.radians(150)  # of the first turn, before it comes back to face a side wall
_BRISK, _EASY = 1.5, 0.6  # of the usual turn rate and of a search's speed, so that speeds vary
_NOISE_LEEWAY = 1.2  # the most of a sample that counts towards a sensor's `noise`; see `Misses.leeway`


class Routine:
    """One calibration of a robot in a corridor of `cells` cells. `say` is told the progress."""

    def __init__(
        self, board: Board, config: RobotConfig, clock: Clock, cells: int, say: Callable[[str], None]
    ) -> None:
        self._model = model = RobotModel(config, cells, commands_of(board))
        self._corridor, self._odometry = model.corridor, model.odometry
        self._old = config
        self._say = say
        self._mover = Mover(board, model, clock)
        self._prior = model.prior(self._mover.motors)
        self._values = self._prior.guess
        self._first = 0  # the step at which the fitted drive begins
        self._checked = 0  # the first step that the guards have not seen
        self._slack = model.corridor.room - config.body.radius  # mm to spare in a turn on the spot

    def run(self) -> RobotConfig:
        """Drive, fit and prove. Return the description to use from now on."""
        try:
            self._say("Finding the middle of the corridor.")
            self._set_off()
            self._edge_out()
            self._say("Turning, and driving to the far end and back.")
            self._tour()
            self._say("Fitting.")
            new = self._describe()
            self._say("Proving the result on another drive.")
            return self._prove(new)
        except RobotFault as fault:
            self._mover.annotate(fault)
            raise

    def _set_off(self) -> None:
        """Leave the rear wall. Without encoders go by small paces, since the motors may be far off."""
        mover, pitch = self._mover, self._corridor.pitch
        mover.start()
        self._prior = self._model.prior(mover.motors)
        self._values = self._prior.guess
        if not self._odometry.first_paces:
            mover.go_to(complex(pitch / 4, mover.place.imag))
        for cells in self._odometry.first_paces:
            mover.go_to(mover.place + cmath.rect(cells * pitch, mover.heading / 2))
            self._adopt(self._fitted())

    def _edge_out(self) -> None:
        """Make the first turn without a touch, though the sensors cannot yet tell where the middle is.

        The nose sweeps wider than the tail. So the robot stands a little to one side and turns to the other,
        which leaves both the same room: more than a hand misplaces it by.
        """
        mover = self._mover
        body = self._old.body
        pitch = self._corridor.pitch
        mover.turn_to(_WIGGLE)
        mover.turn_to(-_WIGGLE)
        self._locate("at the start")
        home = mover.place.real
        side = math.copysign(1, mover.place.imag - self._middle())
        nose_sweep = math.hypot(body.width / 2, body.front)
        tail_sweep = math.hypot(body.width / 2, body.rear)
        lane = side * (nose_sweep - tail_sweep) / 2
        mover.go_to(complex(home + pitch / 3, self._middle()))
        mover.turn_to(0)
        self._locate("at the start")
        mover.go_to(complex(home, self._middle() + lane))
        self._refit_motors()
        self._turn(-side * _FIRST_SWEEP)
        self._turn(-side * math.pi / 2)
        self._locate("in the first turn", turned=True)

    def _middle(self) -> float:
        """Return the y to take for the centre line before the first turn.

        Until then reflective sensors show how far the robot has drifted, but not from where. Their guess at
        that can be worse than the hand that set it down, so the start is taken to be on the line.
        """
        if any(each.faces_side and not each.measures_light for each in self._model.rangers.values()):
            return 0.0
        _, start_y, _ = self._values.slips[0]
        return float(start_y)

    def _tour(self) -> None:
        """Show each sensor the walls from many distances and angles, and the motors the speed of a search."""
        pitch, last = self._corridor.pitch, self._corridor.last
        self._spin(to=math.tau)
        self._refit_motors()
        self._shuttle(math.tau, "in the first cell")
        self._refit_motors()
        self._drive(last - pitch / 2, "on the way to the far end")
        self._spin(to=0)
        self._locate("on the way to the far end")  # its corners tell a far end wall from a dim one
        self._drive(last - self._slack, "at the far end")
        self._spin(to=3 * math.pi)
        self._shuttle(3 * math.pi, "at the far end")
        self._drive(pitch / 2, "on the way back", self._old.limits.search_speed)
        self._drive(self._slack, "on the way back")
        self._spin(to=0, rate=_BRISK * TURN_RATE)
        self._locate("in the first cell")

    def _shuttle(self, heading: float, where: str) -> None:
        """Drive toward each side wall and away, which tells offsets from scales; then face `heading`."""
        mover = self._mover
        body = self._old.body
        room = self._corridor.room - _SHUTTLE_GAP * self._corridor.pitch
        self._locate(where)
        for across in (heading + math.pi / 2, heading - math.pi / 2):
            self._spin(to=across)
            x = mover.place.real
            for ahead in (room - body.front, body.rear - room, 0):
                mover.go_to(complex(x, ahead * math.sin(across)), _SHUTTLE_SPEED)
            self._locate(where)
        self._turn(heading)

    def _describe(self) -> RobotConfig:
        """Fit the whole tour, and return the robot that best explains it."""
        mover, model, prior = self._mover, self._model, self._prior
        if any(ranger.has_beam_shape for ranger in model.rangers.values()):
            drive = self._recorded(_MANY)
            guess, std = model.optics_prior(drive.beam_shapes(drive.fit(self._values, prior)))
            prior = Prior(prior.guess._replace(optics=guess), prior.std._replace(optics=std))
        drive = self._recorded(_ALL)
        self._values = drive.fit(self._values.with_floor_in_view(), prior)
        noises = [misses.spread(most_leeway=_NOISE_LEEWAY) for misses in drive.misses(self._values)]
        new = model.described(self._values, noises)
        new = with_trips(new, self._corridor, mover.steps, drive.path(self._values), self._say)
        if self._odometry.fits_motors:
            self._refit_motors()
            record = MotorRecord(self._old, mover.steps, self._rolling, self._rolling.size)
            new = replace(new, motors=record.fit_section(mover.motors))
        self._adopt(drive)
        return new

    def _refit_motors(self) -> None:
        """Drive by the motors as the steps so far show them, in the old file's mm and behind its curve."""
        mover = self._mover
        if self._odometry.fits_motors:
            mover.use_motors(MotorRecord(self._old, mover.steps, self._rolling).fit(mover.motors))

    def _prove(self, new: RobotConfig) -> RobotConfig:
        """Drive the corridor again by the new description, and keep what does better there than the old."""
        mover = self._mover
        old = self._old
        fitted, rolling = self._values, self._rolling
        start = mover.place.real, mover.place.imag, mover.heading
        self._first = len(mover.steps)
        self._prior = proof.path_prior(new, rolling, fitted, start)
        self._values = self._prior.guess
        self._drive_proof()

        drive = self._recorded(_MANY)
        old_prior = proof.path_prior(old, self._odometry.stated(rolling), fitted, start)
        new_misses = drive.misses(drive.fit(self._values, self._prior))
        old_misses = drive.misses(drive.fit(old_prior.guess, old_prior))
        best = proof.better_geometry(self._model, new, old_misses, new_misses, self._say)
        if self._odometry.fits_motors:
            best = replace(best, motors=self._better_motors(new, best.wheels.diameter / old.wheels.diameter))
        best = with_dead_bands(best, self._model, mover.steps)  # whichever values are kept
        return proof.within_checks(best, self._say)

    def _drive_proof(self) -> None:
        """Drive to the far end and back, at two speeds, and stop at the first cell's centre."""
        search_speed = self._old.limits.search_speed
        self._drive(self._corridor.last - self._slack, "in the proof", search_speed)
        self._spin(to=-math.pi)
        self._locate("in the proof")
        self._drive(self._slack, "in the proof", _EASY * search_speed)
        self._spin(to=0)
        self._mover.go_to(complex(0, self._mover.place.imag))

    def _better_motors(self, new: RobotConfig, size: float) -> Motors:
        """Choose the motor constants that miss less in the proof. `size` turns its mm into true ones."""
        record = MotorRecord(self._old, self._mover.steps[self._first :], self._rolling, size)
        before, after = (record.missed(each.motors, self._mover.motors) for each in (self._old, new))
        better = proof.improves("The motor constants miss", before, after, "mm/s", self._say)
        return new.motors if better else self._old.motors

    def _drive(self, x: float, where: str, speed: float = SPEED) -> None:
        """Go to this point of the centre line, and find the pose there and after each leg on the way."""
        start = self._mover.place.real
        for share in self._legs(abs(x - start) / self._corridor.pitch):
            self._mover.go_to(start + (x - start) * share, speed)
            self._locate(where)

    def _legs(self, cells: float) -> list[float]:
        """Cut a drive of so many cells into legs. Returns the share of it that is done after each."""
        if self._odometry.counts and self._model.senses_heading:
            lengths = [1.0] * math.ceil(cells / _LONGEST_LEG)
        else:
            lengths = [_FIRST_LEG]
            while sum(lengths) < cells:
                lengths.append(min(2 * lengths[-1], _LONGEST_LEG))
        return [done / sum(lengths) for done in accumulate(lengths)]

    def _spin(self, to: float, rate: float = TURN_RATE) -> None:
        """Turn on the spot to a heading, after sliding to the centre line if that is too far off."""
        mover = self._mover
        if abs(mover.place.imag) > _OFF_CENTRE * self._slack:
            inward = -math.copysign(math.pi / 2, mover.place.imag)
            mover.turn_to(mover.heading + math.remainder(inward - mover.heading, math.tau))
            mover.go_to(mover.place.real)
        self._turn(to, rate)

    def _turn(self, to: float, rate: float = TURN_RATE) -> None:
        """Turn on the spot. If the odometry cannot follow a long turn, stop to fit after each part."""
        mover = self._mover
        if math.isinf(self._odometry.longest_turn):
            mover.turn_to(to, rate)
            return
        start = mover.heading
        parts = math.ceil(abs(to - start) / self._odometry.longest_turn)
        for part in range(1, parts + 1):
            mover.turn_to(start + (to - start) * part / parts, rate)
            self._adopt(self._fitted())

    def _locate(self, where: str, turned: bool = False) -> None:
        """Fit the drive so far, check its newest part against the walls, and move on from the fitted pose.

        Unless the robot has just `turned`, sensors that look along the corridor may have had nothing to see.
        """
        steps = self._mover.steps
        guards.check_alive(self._model, steps, turned)
        drive = self._fitted()
        misses = self._recorded(_ALL).misses(self._values)
        guards.check_misses(self._model, misses, steps[self._checked].time, where)
        guards.check_likely(self._model, self._values, self._prior, where)
        self._checked = len(steps)
        self._adopt(drive)

    def _fitted(self) -> RecordedDrive:
        """Fit the drive so far, well enough to find the pose, and return it."""
        drive = self._recorded(_FEW)
        self._values = drive.fit(self._values, self._prior)
        return drive

    def _adopt(self, drive: RecordedDrive) -> None:
        """Steer by the newest fit from here on."""
        mover, tracker = self._mover, self._mover.tracker
        path = drive.path(self._values)
        tracker.place, tracker.heading = complex(path.place[-1]), float(path.heading[-1])
        tracker.rolling, motors = self._odometry.steering(self._rolling, mover.motors)
        mover.use_motors(motors)
        mover.sensors.update(self._model.described_rangers(self._values))

    @property
    def _rolling(self) -> Rolling:
        """The dead reckoning's unknowns, by the newest fit."""
        return Rolling(*self._values.rolling.tolist())

    def _recorded(self, most: int) -> RecordedDrive:
        """Prepare the drive so far for a fit, with at most so many samples of each sensor."""
        return RecordedDrive(self._model, self._mover.steps[self._first :], most)
