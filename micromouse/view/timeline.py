"""A run's records, reduced to the frames and the events that a view shows."""

import math
import re
from collections import deque
from itertools import pairwise, product
from statistics import median
from typing import Any, NamedTuple

from hal.config.load import parse_robot
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.drivers.board import Readings
from hal.errors import split_fault
from hal.explain.findings import Explanation
from hal.journal.records import (
    AnswerRecord,
    CallRecord,
    CoastRecord,
    ContactRecord,
    EndRecord,
    FaultRecord,
    Record,
    StartRecord,
    StepRecord,
    WallRecord,
)
from hal.journal.stopwatch import Stopwatch
from hal.model.body import RoundBody
from hal.model.grid import Cell, Direction, Site, cells_along, wall_site
from hal.model.route import Route
from hal.model.segments import Pose
from micromouse.logs.encoding import LogHeader
from micromouse.view.phases import Phases
from micromouse.view.svg import strokes_of
from simulator.mazes.mazefile import parse_drawing

_FRAME_SECONDS = 0.039  # every fourth step at 100 Hz, and every second at 50 Hz
_SPEED_STEPS = 5  # their median passes over a correction of the estimate, which is no travel
_LARGEST_DRAWN = 128  # cells each way of a true maze that a page can show


class Frame(NamedTuple):
    """One moment of a run. Poses count from the maze's cell (0, 0)."""

    time: float
    """By the run's stopwatch."""
    believed: Pose
    truth: Pose | None
    speed: int
    """mm/s; 0 also where the robot was carried."""
    halted: bool
    """Whether a fault has ended the estimate and the readings, which are then the last ones."""
    ranges: tuple[int | None, ...]
    """The sensors' latest mm. A proximity switch has 0 before a wall, and otherwise its reach."""
    turn_rate: int | None
    """The gyro's latest degrees a second, with its bias."""

    def row(self) -> list[float | None]:
        """Flatten it, as web/run.js reads it."""
        truth = self.truth or (None, None, None)
        return [self.time, *self.believed, *truth, self.speed, int(self.halted), self.turn_rate, *self.ranges]


class Timeline:
    """A journal that keeps frames and events. Its lists only grow, so another thread may read them."""

    def __init__(self, header: LogHeader) -> None:
        self.config = parse_robot(header.robot_file, "the log's robot file", check_wiring=False)
        self.facts = _facts(header, self.config)
        """What stays the same through the run."""
        self.frames: list[Frame] = []
        self.events: list[list[Any]] = []
        """Each is a time, a kind, and what goes with that kind."""
        self.walls: dict[Site, bool] = {}
        """Whether the robot believes in a wall, at each site that it has decided on."""
        self.stopped = False
        """Whether a fault has stopped the robot, and it has not been put back yet."""
        self.explanation: Explanation | None = None
        """The findings and the plots that the page shows, if the run has been explained."""
        self._latest_fault = ""
        self._start, self._pitch = header.start, self.config.maze.cell
        self._on_the_grid = header.level == "grid"
        self._phases = Phases(self._add_event, set(header.goals), self.facts["simulated"])
        self._sensors = list(self.config.sensors.named().values())

        self._stopwatch = Stopwatch()

        # The latest step. Speeds go by the board's time, at which its readings were taken.
        self._time = self._now = 0.0  # the board's, and the host's
        self._board_lead = 0.0
        self._pose = Pose(0.0, 0.0, 0.0)
        self._truth: Pose | None = None
        self._ranges: list[int | None] = [None] * len(self._sensors)
        self._turn_rate: int | None = None
        self._has_a_frame = True
        self._frame_time: float | None = None  # of this robot's latest frame
        self._halted = False
        self._moving: Direction | None = None  # the move that has been asked for, and not yet made
        self._cells_ahead: list[Cell] = []  # of the route that is followed, from the one that it is in
        self._believed_speeds: deque[float] = deque([0.0], maxlen=_SPEED_STEPS)

    @property
    def seconds(self) -> float:
        """How long the run has lasted so far."""
        return self._stopwatch.seconds

    def __call__(self, record: Record) -> None:
        match record:
            case StepRecord():
                self._take_estimate(record.pose, record.time)
                if record.readings:
                    self._take_readings(record.readings)
                self._board_lead = record.board_lead
                self._advance(record.time, record.now, record.truth)
                self._note_progress()
            case CoastRecord(time, truth):
                self._halted = True
                self._advance(time, time - self._board_lead, truth)
            case StartRecord(readings):
                self._set_down(readings)
            case WallRecord((i, j), wall):
                site = i + 2 * self._start[0], j + 2 * self._start[1]
                if self.walls.get(site) != wall:
                    self.walls[site] = wall
                    self._add_event("wall", *site, wall)
            case CallRecord("move", (direction,)):
                self._phases.explore()
                self._moving, self._cells_ahead = direction, []
            case CallRecord("walls" | "hasCheese"):
                self._phases.explore()
            case AnswerRecord("move", True):
                self._finish_move()
            case CallRecord("follow", (route,), cell):
                self._begin_route(route, cell)
            case AnswerRecord("follow", seconds):
                self._phases.arrive(seconds)
            case AnswerRecord("hasCheese", True):
                self._add_event("cheese")
            case ContactRecord(at):
                self._add_event_with_frame("contact", *at)
            case FaultRecord(message):
                self._phases.halt()
                self.stopped, self._latest_fault = True, message
                self._add_event_with_frame("fault", *split_fault(_untimed(message)))
            case EndRecord(message, runs):
                self._phases.end(runs)
                in_brief = split_fault(_untimed(self._latest_fault)).seen  # its own event has the causes
                self._add_event_with_frame("end", message.replace(self._latest_fault, in_brief))

    def cut_off(self, why: str) -> None:
        """Note that the log has no more records, though the run went on."""
        self._add_event_with_frame("cut", f"This log is incomplete: {why}. What followed is not known.")

    def _add_event(self, *event: object) -> None:
        self.events.append([self.seconds, *event])

    def _add_event_with_frame(self, *event: object) -> None:
        """Add an event whose very moment should be seen."""
        if not self._has_a_frame:
            self._add_frame()
        self._add_event(*event)

    def _begin_route(self, route: Route, cell: Cell) -> None:
        x, y = self._start[0] + cell[0], self._start[1] + cell[1]
        self._phases.follow(route, (x, y))
        self._moving, self._cells_ahead = None, cells_along((x, y), route.moves)
        if not route.is_a_dash:
            strokes = strokes_of(route, x * self._pitch, y * self._pitch)
            self._add_event(
                "route", [[bound, [[round(a), round(b)] for a, b in points]] for bound, points in strokes]
            )

    def _set_down(self, readings: Readings) -> None:
        """Begin a new robot. After an earlier one, a frame shows at once that it is at the start."""
        self._frame_time, self._halted, self._cells_ahead = None, False, []
        self.stopped = False
        self._pose = Pose(0.0, 0.0, math.pi / 2)
        self._believed_speeds.extend([0.0] * _SPEED_STEPS)
        self._ranges, self._turn_rate = [None] * len(self._sensors), None
        self._take_readings(readings)
        if self.frames:
            self._advance(readings.time, self._now + readings.time - self._time, self._truth)
        self._add_event("start")

    @property
    def _cell(self) -> Cell:
        """The cell that the robot believes it is in."""
        x, y = self._start
        return x + round(self._pose.x / self._pitch), y + round(self._pose.y / self._pitch)

    def _note_progress(self) -> None:
        """Add the moves that the latest step has ended without an answer: on a route, or on the grid."""
        if self._cell in self._cells_ahead:
            reached = self._cells_ahead.index(self._cell)
            for before, after in pairwise(self._cells_ahead[: reached + 1]):
                self._add_move(before, after)
            del self._cells_ahead[:reached]
        elif self._on_the_grid and all(abs(math.remainder(mm, self._pitch)) < 1 for mm in self._pose[:2]):
            self._finish_move()

    def _finish_move(self) -> None:
        """Note that the move which was asked for has brought the robot to the cell that it is now in."""
        if self._moving:
            self._phases.count_move()
            self._add_move(self._moving.opposite.beyond(self._cell), self._cell)
        self._moving = None

    def _add_move(self, before: Cell, after: Cell) -> None:
        add_event = self._add_event_with_frame if self._on_the_grid else self._add_event
        add_event("move", *before, *after)

    def _take_estimate(self, pose: Pose, time: float) -> None:
        """Take the estimate of a step, and the speed by it."""
        if self.frames and (seconds := time - self._time) > 0:
            self._believed_speeds.append(math.dist(pose[:2], self._pose[:2]) / seconds)
        self._pose = pose

    def _take_readings(self, readings: Readings) -> None:
        if len(readings.ranges) != len(self._sensors):
            raise ValueError(f"it has {len(readings.ranges)} ranges, for {len(self._sensors)} wall sensors")
        for index, (sensor, raw) in enumerate(zip(self._sensors, readings.ranges, strict=True)):
            if raw is not None and not math.isnan(raw):
                distance = math.inf if raw == math.inf else sensor.distance(raw)
                self._ranges[index] = round(min(distance, sensor.reach))
        if self.config.gyro and readings.gyro is not None and math.isfinite(readings.gyro):
            self._turn_rate = round(math.degrees(self.config.gyro.rate(readings.gyro)))

    def _advance(self, time: float, now: float, truth: Pose | None) -> None:
        """Go on to this time of the board's and of the host's, and add a frame if one is due."""
        self._stopwatch.tick(now)
        self._time, self._now, self._truth = time, now, truth
        self._has_a_frame = False
        if self._frame_time is None or self._time - self._frame_time >= _FRAME_SECONDS:
            self._add_frame()

    def _true_speed(self) -> float:
        """Find the speed since the last frame. With its motors off a robot stays at rest, unless carried."""
        if self._frame_time is None or self._time <= self._frame_time:
            return 0.0
        last = self.frames[-1]
        if not (self._truth and last.truth) or (last.halted and not last.speed):
            return 0.0
        return math.dist(self._truth[:2], last.truth[:2]) / (self._time - self._frame_time)

    def _believed_speed(self) -> float:
        return self._believed_speeds[-1] if self._on_the_grid else median(self._believed_speeds)

    def _add_frame(self) -> None:
        x = self._pose.x + self._start[0] * self._pitch
        y = self._pose.y + self._start[1] * self._pitch
        speed = self._true_speed() if self._truth else self._believed_speed()
        self._frame_time, self._has_a_frame = self._time, True
        believed = Pose(round(x, 1), round(y, 1), round(self._pose.heading, 3))
        sensed = self._halted, tuple(self._ranges), self._turn_rate
        self.frames.append(Frame(self.seconds, believed, self._truth, round(speed), *sensed))


def _untimed(message: str) -> str:
    """Take the time out of a fault's message. Its event has that, and older logs count it differently."""
    return re.sub(r"\(At \d+\.\d s, in cell ", "(In cell ", message)


def _facts(header: LogHeader, config: RobotConfig) -> dict[str, Any]:
    body = config.body
    return {
        "title": header.title,
        "subtitle": header.subtitle,
        "grid": header.level == "grid",
        "simulated": header.level not in ("grid", "real"),
        "size": header.size,
        "start": header.start,
        "goals": header.goals,
        "maze": vars(config.maze),
        "body": {
            "width": body.width,
            "front": body.front,
            "rear": body.rear,
            "round": isinstance(body, RoundBody),
        },
        "truth": _true_walls(header),
        "sensors": [_sensor_facts(name, sensor) for name, sensor in config.sensors.named().items()],
    }


def _sensor_facts(name: str, sensor: WallSensor) -> dict[str, Any]:
    return {
        "name": name,
        "x": sensor.x,
        "y": sensor.y,
        "angle": math.radians(sensor.angle),
        "cone": math.radians(sensor.cone),
        "reach": round(sensor.reach),
        "digital": not sensor.is_ranger,
    }


def _true_walls(header: LogHeader) -> list[Site] | None:
    """List the sites of a simulated maze's walls, unless it is too large to draw."""
    if not (header.maze and header.size and max(header.size) <= _LARGEST_DRAWN):
        return None
    maze = parse_drawing(header.maze)
    sides = product(maze.cells(), Direction)
    return sorted({wall_site(cell, side) for cell, side in sides if maze.has_wall(cell, side)})
