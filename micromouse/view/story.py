"""A run's records, boiled down to what a view shows. Lists only grow, so another thread may read them."""

import math
from typing import Any

from hal.config.load import parse_robot
from hal.journal.recorder import FAR, Record, route_from_json
from hal.model.grid import Cell, is_post
from simulator.arena import Arena
from simulator.mazefile import parse_maze

_FRAME_SECONDS = 0.039
_LARGEST_DRAWN = 128  # cells each way of a true maze


class Story:
    def __init__(self, header: Record) -> None:
        self._config = config = parse_robot(header["robot_file"], "the log's robot file")
        self._sensors = list(config.sensors.named().values())
        self._start: Cell = header["start"]
        self.facts = {key: header[key] for key in ("title", "subtitle", "size", "start", "goals")}
        self.facts |= {"maze": vars(config.maze), "body": vars(config.body), "truth": None}
        self.facts["sensors"] = [
            [s.x, s.y, math.radians(s.angle), math.radians(s.cone), s.reach] for s in self._sensors
        ]
        if header["maze"] and max(header["size"]) <= _LARGEST_DRAWN:
            arena, (width, height) = Arena(parse_maze(header["maze"]), config.maze), header["size"]
            sites = ((i, j) for i in range(-1, 2 * width) for j in range(-1, 2 * height) if i % 2 or j % 2)
            self.facts["truth"] = [site for site in sites if not is_post(site) and arena.is_solid(site)]
        self.frames: list[list[float | None]] = []
        """Time; the believed x, y and heading; the true ones; speed; the three ranges."""
        self.events: list[list[Any]] = []
        """Time, kind, and what goes with that kind."""
        self.walls: dict[tuple[int, int], bool] = {}
        self._began: float | None = None
        self._time = 0.0
        self._ranges: list[float | None] = [None] * 3
        self._last: tuple[float, float, float] | None = None
        self._pose, self._runs, self._errand = [0.0] * 3, 0, ""
        self._unshown: Record | None = None

    def __call__(self, record: Record) -> None:
        (x, y), kind = self._start, record["kind"]
        if kind in ("step", "coast"):
            if kind == "coast":
                self._ranges = [None] * 3
            self._pose = record.get("pose", self._pose)
            self._step(record | {"pose": self._pose})
            return
        if kind in ("contact", "fault", "end") and self._unshown:
            self._frame(self._unshown)
        if kind == "wall":
            site = record["site"][0] + 2 * x, record["site"][1] + 2 * y
            self.walls[site] = record["wall"]
            self._tell("wall", *site, record["wall"])
        elif kind == "start":
            self._last, self._time = None, 0 if self._began is None else record["t"] - self._began
            self._tell("start")
        elif kind == "call" and record["name"] == "follow":
            route, (i, j), cell = (
                route_from_json(record["arguments"][0]),
                record["arguments"][1],
                self._config.maze.cell,
            )
            to_goal = list(route.cells((x + i, y + j))[-1]) in map(list, self.facts["goals"])
            self._runs += to_goal
            self._errand = f"Run {self._runs}" if to_goal else "The way home"
            points = route.points((x + i) * cell, (y + j) * cell)
            self._tell(
                "route",
                [[round(a), round(b)] for a, b in points],
                f"{self._errand}: planned at {route.seconds:.2f} s",
            )
        elif kind == "answer" and record["name"] == "follow":
            self._tell("note", f"{self._errand}: driven in {record['answer']:.2f} s")
        elif kind == "answer" and record["name"] == "hasCheese" and record["answer"]:
            self._tell("note", "Cheese")
        elif kind == "call" and record["name"] == "move":
            self._tell("move", record["arguments"][0])
        elif kind == "contact":
            self._tell("contact", *record["at"])
        elif kind in ("fault", "end"):
            self._tell(kind, record["message"])

    def _tell(self, *event: object) -> None:
        self.events.append([round(self._time, 3), *event])

    def _step(self, record: Record) -> None:
        if not math.isfinite(record["t"]):
            raise ValueError("a time is not a number")
        self._began = record["t"] if self._began is None else self._began
        self._time, self._unshown = record["t"] - self._began, record
        for index, (sensor, raw) in enumerate(zip(self._sensors, record.get("ranges", ()), strict=False)):
            if raw is not None:
                self._ranges[index] = round(
                    min(math.inf if raw == FAR else sensor.distance(raw), sensor.reach)
                )
        if not self._last or self._time - self._last[0] >= _FRAME_SECONDS:
            self._frame(record)

    def _frame(self, record: Record) -> None:
        x, y = (
            along + index * self._config.maze.cell
            for along, index in zip(record["pose"], self._start, strict=False)
        )
        truth = record.get("truth") or [None] * 3
        here = (truth[0], truth[1]) if record.get("truth") else (x, y)
        before, self._last, self._unshown = self._last, (self._time, *here), None
        speed = (
            math.dist(here, before[1:]) / (self._time - before[0]) if before and self._time > before[0] else 0
        )
        pose = round(x, 1), round(y, 1), round(record["pose"][2], 3)
        self.frames.append([round(self._time, 3), *pose, *truth, round(speed), *self._ranges])
