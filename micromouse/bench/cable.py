"""What a serial robot does when its cable is pulled: in a search, and in a speed run at full pace.

The cable goes silent for a second at random moments, until the robot has done or can do no more. To the
board that is a cable pulled for good, and a robot that carries on gives many trials in one run.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from random import Random
from typing import NamedTuple

from controller import MoveLimitError, WallMap, find, plan
from controller.exploration.survey import sites_to_expect
from hal import Robot, RobotFault
from micromouse.bench.harness import Benchmark, Report
from micromouse.run.search import GoalMouse
from micromouse.run.setting import Setting
from simulator import Simulation

_OUT_SECONDS = 1.0
_BETWEEN_PULLS = 0.5, 3.0  # seconds
_SEARCH_MOVES = 60
_GRACE_SECONDS = 0.1  # of travel, beyond the braking distance

# What counts as braking. Both are judgements.
_AT_REST = 50.0  # mm/s: below it a wheel only settles
_BRAKING_SHARE = 0.2  # of the file's acceleration, by which the speed must fall
_BRAKING_WINDOW = 0.01  # seconds over which that is measured


class Instant(NamedTuple):
    """How fast the robot moves at one time."""

    time: float
    speed: float
    """The mm/s of the axle."""
    wheel_speed: float
    """The root mean square of both wheels', which a turn on the spot has too."""


class Pull(NamedTuple):
    """One pull of the cable while the robot moves. Speeds are in mm/s."""

    speed: float
    """At the pull."""
    highest_speed: float
    """After it: a robot that was speeding up goes on doing so for a moment."""
    seconds_to_brake: float
    """Until the braking began that brought it to rest; infinity if none did."""
    distance: float
    """The mm from the pull to rest."""
    contact: bool

    def stopped_within(self, speed: float, acceleration: float) -> bool:
        """Tell whether it came to rest in the braking distance from a speed, plus 100 ms at that speed."""
        allowed = speed**2 / (2 * acceleration) + _GRACE_SECONDS * speed
        return self.seconds_to_brake < math.inf and self.distance <= allowed


class _CablePuller:
    """Pulls a simulation's cable now and then, and watches what the robot does."""

    def __init__(self, simulation: Simulation, random: Random) -> None:
        self.pulls: list[Pull] = []
        self._world, self._random = simulation.world, random
        assert simulation.host.firmware
        self._device = simulation.host.firmware
        self._acceleration = simulation.config.limits.acceleration
        self._due = self._world.time + random.uniform(*_BETWEEN_PULLS)
        self._watched: list[Instant] = []  # since the cable was pulled
        self._contacts = 0  # before that
        self._world.probe = self._watch

    def finish(self) -> None:
        """Pull no more, but see the last pull through."""
        self._due = math.inf
        if self._watched:
            self._world.advance_to(self._world.time + 2 * _OUT_SECONDS)

    def _watch(self) -> None:
        time, chassis = self._world.time, self._world.chassis
        if not self._watched:
            if time < self._due:
                return
            self._device.connected, self._contacts = False, chassis.contacts
        wheel_speed = math.hypot(chassis.left.floor_speed, chassis.right.floor_speed) / math.sqrt(2)
        self._watched.append(Instant(time, abs(chassis.speed), wheel_speed))
        if time - self._watched[0].time >= _OUT_SECONDS:
            contact = chassis.contacts > self._contacts
            if contact or any(instant.wheel_speed > _AT_REST for instant in self._watched):
                self.pulls.append(measure_stop(self._watched, self._acceleration, contact))
            self._device.connected, self._watched = True, []
            self._due = max(self._due, time + self._random.uniform(*_BETWEEN_PULLS))


def measure_stop(instants: Sequence[Instant], acceleration: float, contact: bool) -> Pull:
    """Measure a stop, from the instants since the pull."""
    distance = sum((a.speed + b.speed) / 2 * (b.time - a.time) for a, b in pairwise(instants))
    began = math.inf if instants[-1].wheel_speed > _AT_REST else _braking_began(instants, acceleration)
    highest = max(instant.speed for instant in instants)
    return Pull(instants[0].speed, highest, began - instants[0].time, distance, contact)


def _braking_began(instants: Sequence[Instant], acceleration: float) -> float:
    """Find the time from which the wheels slowed without a break, until they were first at rest for good."""
    moving = [instant for instant in instants if instant.wheel_speed > _AT_REST] or instants[:1]
    later = next(instant for instant in instants if instant.time > moving[-1].time)
    for earlier in reversed(moving):
        seconds = later.time - earlier.time
        if seconds >= _BRAKING_WINDOW - 1e-4:
            if earlier.wheel_speed - later.wheel_speed < _BRAKING_SHARE * acceleration * seconds:
                break
            later = earlier
    return later.time


def _search(simulation: Simulation, robot: Robot) -> Callable[[], object]:
    """Prepare a short search, and return what starts it."""
    maze = simulation.maze
    mouse = robot if simulation.config.target else GoalMouse(robot, maze.goals, maze.start)
    return partial(find, mouse, _SEARCH_MOVES)


def _speed_run(simulation: Simulation, robot: Robot) -> Callable[[], object]:
    """Give a robot that has found its place the whole map, as it would have after exploring."""
    walls = WallMap.of(simulation.maze)
    route = plan(walls, simulation.rig.agility)
    robot.expect(sites_to_expect(walls))
    robot.walls()
    return partial(robot.follow, route) if route else robot.settle


_RUNS = {"search": _search, "speed run": _speed_run}


class CableTrial(NamedTuple):
    """The pulls of one run, and the fault that ended it, if any."""

    kind: str
    pulls: list[Pull]
    fault: str | None

    @property
    def problem(self) -> str | None:
        """The first contact after a pull, or else the fault."""
        touches = (f"a contact after a pull at {pull.speed:.0f} mm/s" for pull in self.pulls if pull.contact)
        problem = next(touches, self.fault)
        return f"{self.kind}: {problem}" if problem else None


def _trial(kind: str, setting: Setting) -> CableTrial:
    """Make one of the `_RUNS`, and pull the cable again and again."""
    simulation = setting.simulation()
    puller, fault = None, None
    try:
        with simulation, suppress(MoveLimitError):
            drive = _RUNS[kind](simulation, simulation.robot)
            puller = _CablePuller(simulation, Random(setting.seed))
            drive()
    except RobotFault as error:
        fault = str(error)
    if not puller:
        return CableTrial(kind, [], fault)
    puller.finish()
    return CableTrial(kind, puller.pulls, fault)


def measure(benchmark: Benchmark) -> Report:
    """Pull the cable in a search and in a speed run in each maze."""
    acceleration = benchmark.setting.config.limits.acceleration
    for kind, key, title in (("search", "search", "Searches"), ("speed run", "speed_run", "Speed runs")):
        trials = benchmark.run([partial(_trial, kind)], title=key)
        section = benchmark.report.section(key)
        carried_on = sum(not trial.fault for trial in trials)
        section.figures["runs"] = len(trials)
        section.add_share("carried_on", f"{title} that carried on after every pull", carried_on, len(trials))
        _report_pulls(section, [pull for trial in trials for pull in trial.pulls], acceleration)
    return benchmark.report


def _report_pulls(report: Report, pulls: list[Pull], acceleration: float) -> None:
    """Report how soon and in what distance the robot came to rest."""
    untouched = sum(not pull.contact for pull in pulls)
    prompt = sum(pull.seconds_to_brake <= _GRACE_SECONDS for pull in pulls)
    worst_ms = 1000 * max((pull.seconds_to_brake for pull in pulls), default=0.0)
    short = sum(pull.stopped_within(pull.highest_speed, acceleration) for pull in pulls)
    short_from_pull = sum(pull.stopped_within(pull.speed, acceleration) for pull in pulls)
    total = len(pulls)
    report.figures |= {"pulls": total, "worst_ms_to_brake": worst_ms if worst_ms < math.inf else None}
    report.add_share("without_contact", "    Pulls without a contact", untouched, total)
    report.add_share("braking_within_100_ms", "    Braking began within 100 ms", prompt, total)
    if pulls:
        latest = f"{worst_ms:.0f} ms" if worst_ms < math.inf else "not at rest after 1 s"
        report.add_line("    At the latest", latest)
    report.add_share("within_distance", "    At rest in braking distance + 100 ms", short, total)
    report.add_share(
        "within_distance_from_pull", "    The same, by the speed at the pull", short_from_pull, total
    )
