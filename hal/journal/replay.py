"""Feeding a recorded run to today's `Robot`, to see where it would now act otherwise."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Readings
from hal.journal.recorder import FAR, Record, plain, route_from_json
from hal.model.limits import Limits
from hal.robot import Robot

_TOLERANCE = 2e-3


class Difference(NamedTuple):
    step: int
    time: float
    recorded: object
    now: object


class _Ended(BaseException):
    """The replay of one robot is over, with a `Difference` or without."""


class _Tape:
    """The board and the clock of a replay."""

    runs_by_itself = False

    def __init__(self, record: Record) -> None:
        self.record, self.limits = record, Limits(**record["limits"])
        self.command: Record = {}

    def read(self) -> Readings:
        record = self.record
        ranges = tuple(math.inf if raw == FAR else raw for raw in record["ranges"])
        return Readings(
            record["t"], record["counts"], ranges, record["target"], record["battery"], record["button"]
        )

    def now(self) -> float:
        return float(self.record["now" if "now" in self.record else "t"])

    def set_volts(self, left: float, right: float) -> None:
        self.command = {"volts": [left, right]}

    def sleep_until(self, moment: float = 0) -> None:
        """Nothing waits, and nothing moves."""

    stop = close = sleep_until


class _SpeedTape(_Tape):
    def set_speeds(self, speed: float, turn_rate: float) -> None:
        self.command = {"speeds": [speed, turn_rate]}


class _Replayed(Robot):
    def __init__(self, start: Record, config: RobotConfig, records: Iterator[Record], steps: int) -> None:
        self.steps, self._records = steps, records
        self._tape = (_SpeedTape if start["speed_board"] else _Tape)(start)
        super().__init__(self._tape, config.paced(start["pace"]), self._tape)

    def play(self) -> None:
        while True:
            record, answer = self._next("call"), None
            arguments = record["arguments"]
            if record["name"] == "follow":
                arguments = [route_from_json(arguments[0])]
            elif record["name"] == "expect":
                arguments = [{tuple(site): solid for site, solid in arguments[0]}]
            if record["name"] not in (
                "move",
                "hasCheese",
                "walls",
                "rush",
                "follow",
                "expect",
                "settle",
                "pause",
            ):
                raise ValueError(f"no call is named {record['name']!r}")
            try:
                answer = getattr(self, record["name"])(*arguments)
            except RobotFault as fault:
                self._next("fault", f"a fault: {fault}")
            if isinstance(answer, bool | set) and (recorded := self._next("answer")["answer"]) != plain(
                answer
            ):
                self._differ(f"{record['name']} gives {recorded}", f"it gives {plain(answer)}")

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        recorded = self._next("resume")["done"]
        if recorded and not done():
            self._differ("the robot has done what it was asked", "it has not")
        return bool(recorded)

    def _next(self, kind: str, state: str = "") -> Record:
        """Run the steps that come before the next record of this kind."""
        for record in self._records:
            if record["kind"] in ("fault", "end", "start"):
                raise _Ended(None, record)
            if record["kind"] == kind:
                return record
            if record["kind"] == "step" and not state:
                self._check_step(record)
            elif record["kind"] in ("step", "call", "resume"):
                self._differ(f"a {record['kind']}", state or f"the robot is waiting for a {kind}")
        raise _Ended(None, None)

    def _check_step(self, record: Record) -> None:
        self.steps += 1
        self._tape.record, self._tape.command = record, {}
        self._step()
        recorded: Record = {key: record[key] for key in ("volts", "speeds") if key in record}
        now = self._tape.command
        if recorded.keys() != now.keys() or any(
            math.dist(recorded[key], now[key]) > _TOLERANCE for key in now
        ):
            rounded = {key: [round(value, 4) for value in now[key]] for key in now}
            self._differ(recorded or "no command", rounded or f"no command. {self._fault or ''}".strip())

    def _differ(self, recorded: object, now: object) -> None:
        raise _Ended(Difference(self.steps, self._tape.now(), recorded, now), None)


def first_difference(config: RobotConfig, records: Iterable[Record]) -> tuple[int, Difference | None]:
    """Returns how many steps were replayed, and where the first difference is."""
    records, steps = iter(records), 0
    record = next(records, None)
    while record:
        if record["kind"] != "start":
            record = next(records, None)
            continue
        robot = _Replayed(record, config, records, steps)
        try:
            robot.play()
        except _Ended as end:
            (difference, record), steps = end.args, robot.steps
            if difference:
                return steps, difference
    return steps, None
