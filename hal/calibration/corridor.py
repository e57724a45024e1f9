"""The drive in a closed corridor, in an order in which each move is safe with what has been measured before.

An ordinary `Robot` makes every move. At first its file cannot be trusted, so it goes a short way by dead
reckoning, and the fit of all that is recorded tells the next robot its numbers and its place. In the end it
drives from cell to cell, as in any maze.

The corridor runs along y, from the centre of the cell in which the robot starts.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hal import causes
from hal.calibration.fit import Fit
from hal.calibration.motors import Windows, with_motors
from hal.calibration.proof import Proof, measure
from hal.calibration.recording import Recording
from hal.calibration.speeds import Say, within_checks
from hal.calibration.unknowns import Rolling
from hal.config.sections import Motors
from hal.config.sensors import WallSensors
from hal.errors import Crash, RobotFault
from hal.journal.records import Record, StartRecord, StepRecord
from hal.model.grid import Direction, Site
from hal.model.numbers import QUARTER_TURN
from hal.model.segments import Pivot, Pose, Shift
from hal.rig import Rig

_UP = QUARTER_TURN

# These are judgements, with the reason beside each that has one.
_PACES, _BLIND_PACES = (0.1, 0.33), (0.04, 0.09, 0.16, 0.24, 0.33)  # in cells; the second without encoders
_WIGGLE = math.radians(5)  # enough to change a side sensor's reading, and safe from any placement
_FIRST_SWEEP = math.radians(150)  # of the first turn, before it comes back to face a side wall
_SHUTTLE_GAP = 0.11  # cells left between the body and a wall: room to run on in an overrun
_BLIND_TURN = math.radians(100)  # between two fits, if nothing but the walls tells how far it has turned
_STIFFER = 1.5  # times the friction, at first and after each time that a wheel has stuck
_MOST_MISHAPS = 8
_MOST_STILL = 3  # mishaps in which a wheel counts nothing: by then it is jammed, and not just stiff
_UNLIKELY = 5.0  # standard deviations of the wheels' size: three times as far as a rough robot is off
_COASTING_SECONDS = 1.0
_LOST = 10.0  # mm by which a sensor's misses may exceed the file's `noise`, in a fit that is driven by
_FEW = 400  # samples of each sensor, for a fit on the way
_ENOUGH = 12  # samples, so that a wild one decides nothing


class CorridorDrive:
    """One calibration in a corridor of so many `cells`. `say` is told the progress."""

    def __init__(self, rig: Rig, cells: int, say: Say) -> None:
        self._rig, self._stated, self._cells, self._say = rig, rig.config, cells, say
        self._records: list[Record] = []
        rig.journal = self._records.append
        self._cell = rig.config.maze.cell
        self._counts = rig.config.encoders != "none"
        motors = _stiffer(rig.config.motors)
        self._best = replace(
            rig.config, motors=motors if self._counts else _stiffer(motors)
        )  # as known so far
        self._pose = Pose(0.0, (rig.config.body.rear - rig.config.maze.room) / 3, _UP)
        self._fit: Fit | None = None
        self._mishaps = self._still = 0

    def run(self) -> Proof:
        """Drive, and return what the whole record proves."""
        self._say("Finding the middle of the corridor.")
        self._edge_out()
        self._say("Turning, and driving to the far end and back.")
        self._survey()
        self._say("Driving from cell to cell, by the new values.")
        self._rig.config = self._checked(measure(self._stated, [self._recording()], lambda text: None)).config
        try:
            self._tour()
        except Crash as crash:
            self._say(f"That drive ended early, and the rest of the record is used. {crash}")
        self._say("Fitting.")
        return self._checked(measure(self._stated, [self._recording()], self._say))

    def _edge_out(self) -> None:
        """Make the first turn without a touch, though the sensors cannot yet tell where the middle is.

        The nose sweeps wider than the tail. So the robot stands a little to one side and turns to the other,
        which leaves both the same room: more than a hand misplaces it by.
        """
        body, start = self._stated.body, self._pose
        for cells in _PACES if self._counts else _BLIND_PACES:
            self._shift(Pose(self._pose.x, start.y + cells * self._cell, _UP))
        home = self._pose
        self._turn(_UP + _WIGGLE, then=[_UP - _WIGGLE, _UP])
        self._check_alive(has_turned=False)
        side = math.copysign(1, self._pose.x - self._middle())
        lane = side * (math.hypot(body.width / 2, body.front) - math.hypot(body.width / 2, body.rear)) / 2
        self._shift(Pose(self._middle() + lane, home.y + self._cell / 2, _UP))
        if self._counts:  # or it cannot tell how far behind it the wall is
            self._shift(Pose(self._middle() + lane, home.y, _UP))
        self._turn(_UP + side * _FIRST_SWEEP, then=[_UP + side * QUARTER_TURN])
        self._check_alive(has_turned=True)

    def _middle(self) -> float:
        """Return the x to take for the centre line before the first turn.

        Until then analogue sensors show how far the robot has drifted, but not from where. Their guess at
        that can be worse than the hand that set it down, so the start is taken to be on the line.
        """
        assert self._fit
        knows = any(each.sensor.looks_aside and not each.is_analogue for each in self._fit.rangers.values())
        return 0.0 if knows else float(self._fit.values.poses[0, 0])

    def _survey(self) -> None:
        """Show each sensor the walls from many distances and angles, and end at the first cell's centre."""
        body, cell, last = self._stated.body, self._cell, self._cells - 1
        room = self._stated.maze.room - _SHUTTLE_GAP * cell
        side = math.copysign(1, self._pose.heading - _UP)

        def shuttle(heading: float, *aheads: float) -> None:
            self._shift(*(Pose(0, self._pose.y, heading).advanced(mm, 0) for mm in aheads))

        shuttle(_UP + side * QUARTER_TURN, 0)
        for across in (_UP - side * QUARTER_TURN, _UP + side * QUARTER_TURN):
            self._turn(across)
            shuttle(across, room - body.front, body.rear - room, 0)
        down = _UP + side * math.pi
        self._turn(down)
        self._shift(Pose(0, cell / 2, down), Pose(0, cell / 8, down))
        self._turn(_UP)
        for half_cells in range(1, 2 * last):
            self._shift(Pose(0, half_cells * cell / 2, _UP))
        self._shift(Pose(0, (last - 1 / 8) * cell, _UP))
        self._turn(_UP - side * math.pi)
        for half_cells in range(2 * last - 1, 0, -1):
            self._shift(Pose(0, half_cells * cell / 2, _UP - side * math.pi))
        self._turn(_UP)
        self._shift(Pose(0, 0, _UP))

    def _tour(self) -> None:
        """Go from cell to cell, twice to the far end and back, and face along the corridor again."""
        with self._rig.robot() as robot:
            robot.expect(self._walls())
            for direction in 2 * [Direction.UP, Direction.DOWN]:
                for _ in range(self._cells - 1):
                    robot.move(direction)
            robot.settle()
            here = robot.step.estimator.pose_filter.pose
            robot.reckon(here, [Pivot(here.heading + math.remainder(_UP - here.heading, math.tau), here[:2])])

    def _turn(self, heading: float, then: Sequence[float] = ()) -> None:
        """Turn on the spot, and `then` on to other headings. A blind turn is made in parts."""
        is_blind = not (self._counts or self._stated.gyro)
        parts = math.ceil(abs(heading - self._pose.heading) / _BLIND_TURN) if is_blind else 1
        for part in np.linspace(self._pose.heading, heading, parts + 1)[1:-1].tolist():
            self._drive([Pivot(part, self._pose[:2], gentle=True)])
        self._drive([Pivot(each, self._pose[:2], gentle=True) for each in (heading, *then)])

    def _shift(self, *poses: Pose) -> None:
        """Drive forwards or backwards to each of these poses."""
        self._drive([Shift(pose) for pose in poses])

    def _drive(self, path: Sequence[Shift | Pivot]) -> None:
        """Follow a path by dead reckoning, and fit. After a mishap, try again by the new fit."""
        while True:
            tried, mishap = self._best.motors, self._attempt(path)
            self._refit()
            if not mishap:
                return
            has_spun = mishap.causes[:1] == [causes.GRIP]  # then more volts would only make it worse
            if not has_spun and self._best.motors.friction < _STIFFER * tried.friction:
                self._best = replace(self._best, motors=_stiffer(tried))

    def _attempt(self, path: Sequence[Shift | Pivot]) -> Crash | None:
        """Make a robot of the best numbers so far, and drive it. Returns what has stopped it, if any."""
        self._rig.config, recorded = within_checks(self._best, lambda text: None), len(self._records)
        try:
            with self._rig.robot() as robot:
                robot.reckon(self._pose, path)
        except Crash as crash:
            self._mishaps += 1
            if self._mishaps > _MOST_MISHAPS or self._has_lost_a_wheel(self._records[recorded:]):
                raise
            self._rig.idle(_COASTING_SECONDS)
            return crash
        finally:
            if recorded and isinstance(self._records[recorded], StartRecord):
                del self._records[recorded]  # nobody has set it down anew
        return None

    def _has_lost_a_wheel(self, attempt: Sequence[Record]) -> bool:
        """Tell after a mishap whether a wheel is jammed, or another try would be blind."""
        counts = [each.readings.counts for each in attempt if isinstance(each, StepRecord) and each.readings]
        if not (self._counts and counts):
            return False
        if not any(counts[-_ENOUGH:]):
            raise self._located("The encoders have stopped reporting. Check their cables.", [causes.CABLE])
        still = [len(set(wheel)) == 1 for wheel in zip(*filter(None, counts), strict=True)]
        self._still += any(still)
        return self._still >= _MOST_STILL or (all(still) and not self._stated.has_coarse_encoders)

    def _refit(self) -> None:
        """Fit the drive so far, and take the robot's numbers and its place from that."""
        stated, fit = self._stated, Fit(self._stated, self._recording(), _FEW)
        checked = len(self._fit.travel) if self._fit else 0
        self._fit = fit.resume(self._fit or fit)
        self._check_walls(fit, checked)
        if self._counts and abs(fit.rolling.size - 1) > _UNLIKELY * Rolling(*fit.std.rolling).size:
            raise self._fault("The walls and the wheels disagree.")
        place, heading = fit.path()
        self._pose = Pose(float(place[-1].real), float(place[-1].imag), float(heading[-1]))
        measured = {name: fit.rangers[name].described(optics) for name, optics in fit.optics.items()}
        best = fit.reckoning.described(fit.rolling)
        if fit.reckoning.counts:
            windows = Windows.of(stated, [(fit.recording, fit.reckoning.rolled(fit.rolling))])
            best = replace(best, motors=windows.fit(replace(stated, motors=_stiffer(stated.motors)))[0])
        self._best = replace(best, sensors=WallSensors({**stated.sensors.named(), **measured}))

    def _check_alive(self, has_turned: bool) -> None:
        """Raise a fault unless each ranger's reading has changed; before the first turn, each side one's."""
        assert self._fit
        for name, ranger in self._fit.rangers.items():
            raws = self._fit.recording.raws[name]
            different = set(raws[~np.isnan(raws)].tolist())
            may_be_too_dim = ranger.measures_light and different == {0}
            if len(different) < 2 and (has_turned or (ranger.sensor.looks_aside and not may_be_too_dim)):
                raise self._located(
                    f"The {name} sensor gives no readings, or always the same. Check that the corridor is "
                    "closed, then the sensor's cable and `input` with `micromouse robot doctor`.",
                    [causes.sensor(name), causes.PLACEMENT],
                )

    def _check_walls(self, fit: Fit, since: int) -> None:
        """Raise a fault, which names the worst sensor, unless the last samples after this step meet walls."""
        excess = {}
        for name, misses in fit.misses().items():
            sensor, samples = fit.rangers[name].sensor, misses.sightings
            is_near = np.minimum(misses.distance, misses.measured) < min(sensor.reach, self._cell) / 2
            last = np.flatnonzero(
                (misses.plain | misses.in_the_open & sensor.looks_ahead) & is_near & (samples.step >= since)
            )[-_ENOUGH:]
            if len(last) == _ENOUGH:
                excess[name] = np.median(np.abs(misses.error / misses.leeway)[last]) - sensor.noise
        if lost := [name for name, mm in excess.items() if not mm < _LOST]:
            raise self._missed(max(lost, key=lambda name: excess[name]))

    def _checked(self, proof: Proof) -> Proof:
        """Raise a fault if no values explain one of the sensors."""
        for name in proof.poor_sensors:
            raise self._missed(name)
        return proof

    def _recording(self) -> Recording:
        """Gather the records so far, among the walls that the corridor must have."""
        recording = Recording(self._best, self._records)
        recording.walls = self._walls()
        return recording

    def _walls(self) -> dict[Site, bool]:
        last = 2 * self._cells - 1
        sides = {(i, j): True for i in (-1, 1) for j in range(0, last, 2)}
        return sides | {(0, j): j in (-1, last) for j in range(-1, last + 1, 2)}

    def _missed(self, name: str) -> RobotFault:
        return self._fault(f"The {name} sensor's readings miss the walls.", causes.sensor(name))

    def _fault(self, seen: str, *suspects: str) -> RobotFault:
        return self._located(
            f"{seen} Check that the corridor is closed and has {self._cells} cells (--cells), that the robot "
            "began in an end cell, facing along it, the sensors' `x`, `y`, `angle`, `response` and `scale`, "
            "and the wheels' `diameter` and `track`. Then have `micromouse robot doctor` test the sensors "
            f"and the encoders. {causes.OR_A_SKID}",
            [causes.PLACEMENT, *suspects, causes.WHEEL_SIZE, causes.GRIP],
        )

    def _located(self, message: str, suspects: Sequence[str]) -> RobotFault:
        fault = RobotFault(message, causes=suspects)
        fault.time, fault.phase = self._rig.stopwatch.seconds, "calibrating"
        fault.cell = 0, round(self._pose.y / self._cell)
        return fault


def _stiffer(motors: Motors) -> Motors:
    frictions = [_STIFFER * each for each in motors.frictions]
    return with_motors(motors, (motors.left_gain, motors.right_gain), motors.time_constant, frictions)
