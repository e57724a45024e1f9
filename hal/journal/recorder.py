"""A `Robot` that tells a journal all that goes in and out."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Board, Readings, SpeedBoard
from hal.hardware.clock import Clock
from hal.model.curve import Turn
from hal.model.grid import Direction, Site
from hal.model.route import Route, RoutePiece
from hal.model.segments import Pose
from hal.robot import Robot

Record = dict[str, Any]
Journal = Callable[[Record], None]
Answer = TypeVar("Answer")

FAR = "far"  # JSON has no infinity


class _Tap:
    """A board that remembers the last step's readings and command."""

    def __init__(self, board: Board) -> None:
        self._board, self.limits = board, board.limits
        self.stop, self.close = board.stop, board.close
        self.step: Record = {}

    def read(self) -> Readings:
        readings = self._board.read()
        time, counts, ranges, target, battery, button, _ = readings
        self.step = {
            "t": time,
            "counts": counts,
            "ranges": [FAR if raw == math.inf else raw for raw in ranges],
        }
        self.step |= {"target": target, "battery": battery, "button": button}
        return readings

    def set_volts(self, left: float, right: float) -> None:
        self.step["volts"] = [round(left, 4), round(right, 4)]
        self._board.set_volts(left, right)


class _SpeedTap(_Tap):
    _board: SpeedBoard

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        self.step["speeds"] = [round(speed, 4), round(turn_rate, 4)]
        self._board.set_speeds(speed, turn_rate)


class RecordedRobot(Robot):
    def __init__(
        self, board: Board, config: RobotConfig, clock: Clock, journal: Journal, pace: float
    ) -> None:
        self._journal, self._tap = journal, (_SpeedTap if isinstance(board, SpeedBoard) else _Tap)(board)
        self._told_start = False
        limits = {name: value for name, value in asdict(board.limits).items() if value != math.inf}
        self._start = {
            "kind": "start",
            "pace": pace,
            "limits": limits,
            "speed_board": isinstance(board, SpeedBoard),
        }
        super().__init__(self._tap, config.paced(pace), clock, owns_board=False)
        with self._loop.lock:
            self._tell_start()

    def move(self, direction: Direction | str) -> bool:
        return self._call("move", [Direction(direction)], super().move, direction)

    def hasCheese(self) -> bool:
        return self._call("hasCheese", [], super().hasCheese)

    def walls(self) -> set[Direction]:
        return self._call("walls", [], super().walls)

    def rush(self, direction: Direction | str, cells: int) -> None:
        self._call("rush", [direction, cells], super().rush, direction, cells)

    def follow(self, route: Route) -> float | None:
        return self._call("follow", [route_as_json(route), self._cell], super().follow, route)

    def expect(self, sites: Mapping[Site, bool]) -> None:
        self._call("expect", [list(sites.items())], super().expect, sites)

    def settle(self) -> None:
        self._call("settle", [], super().settle)

    def pause(self, seconds: float) -> None:
        self._call("pause", [seconds], super().pause, seconds)

    def _call(self, name: str, told: list[Any], method: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._loop.lock:  # so that the call has its true place among the steps
            self._journal({"kind": "call", "name": name, "arguments": told})
            answer = method(*arguments)
            if answer is not None:
                self._journal({"kind": "answer", "name": name, "answer": plain(answer)})
            return answer

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        finished = super()._wait(done, seconds)
        self._journal({"kind": "resume", "done": finished})  # on real time, a caller may wake steps late
        return finished

    def _tell_start(self) -> None:
        if not self._told_start:
            self._told_start = True
            self._journal(self._start | self._tap.step)
            self._walls.listener = self._tell_verdict

    def _tell_verdict(self, site: Site, wall: bool) -> None:
        self._journal({"kind": "wall", "site": site, "wall": wall})

    def _step(self) -> None:
        self._tell_start()
        if not self._fault:
            self._tap.step = {}
            super()._step()
            self._tell_step()

    def _tell_step(self) -> None:
        if step := self._tap.step:
            if self._now != step["t"]:
                step["now"] = self._now
            estimate = self._pilot.estimate
            self._journal(
                {"kind": "step", **step, "pose": _rounded(estimate.pose), "doubt": _rounded(estimate.doubt)}
            )
            self._tap.step = {}

    def _halt(self, fault: RobotFault) -> None:
        with self._loop.lock:
            first = not self._fault
            super()._halt(fault)
            if first and not self._closed:
                self._tell_step()
                self._journal({"kind": "fault", "message": str(fault), "causes": fault.causes})


def _rounded(pose: Pose) -> list[float]:
    return [round(pose.x, 1), round(pose.y, 1), round(pose.heading, 4)]


def plain(answer: object) -> object:
    return sorted(answer) if isinstance(answer, set) else answer


def route_as_json(route: Route) -> Record:
    sections = [[*s[:2], s.turn and [s.turn.angle, s.turn.length, s.turn.ramp], s.side] for s in route.pieces]
    return {k: v for k, v in vars(route).items() if k != "pieces"} | {"sections": sections}


def route_from_json(data: Record) -> Route:
    sections = tuple(
        RoutePiece(length, speed, turn and Turn(*turn), side)
        for length, speed, turn, side in data["sections"]
    )
    moves = tuple(map(Direction, data["moves"]))
    return Route(moves, data["braking_moves"], sections, data["acceleration"], data["seconds"])
