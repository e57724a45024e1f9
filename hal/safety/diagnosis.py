"""From a symptom to its likeliest causes, by weighing all that the robot has noticed."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.drivers.dazzle import SHADE
from hal.errors import Crash, RobotFault
from hal.estimation.localiser import Localiser
from hal.estimation.states import WHEELS
from hal.safety.count_watch import CountWatch
from hal.safety.overruns import OverrunWatch
from hal.safety.sensor_watch import DIM_WALLS, SensorWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch

_DOCTOR = "`micromouse robot doctor` finds wiring mistakes"
_CALIBRATE = "run `micromouse robot calibrate`"
_ADVICE = {
    "stall": "The control loop stalled for {stall:.2f} s: check the Pi's load and supply.",
    "lifted": "The robot has been lifted: put it back at the start and run again.",
    "grip": "The tyres skid: clean them, or lower `grip` and `acceleration`.",
    "obstacle": "The robot has run into something, or is held.",
    "pushed": "The robot was pushed, slid or carried.",
    "placement": "The robot was not set down near a cell's centre or against the wall behind, facing a side.",
    "wall moved": "A wall has been moved, or something was put in the way.",
    "sunlight": f"Sunlight floods the wall sensors. {SHADE}",
    "dim walls": DIM_WALLS,
    "false echo": "A wall sensor sees the floor: mount it higher, or tilt it up.",
    "dark wall": "The wall ahead is too dark or too glossy to be seen: cover it with matt, pale paper.",
    "cell size": "The maze's cells are not of the size in the robot file.",
    "wheel size": f"The wheels' size, track or counts_per_turn is not as in the robot file: {_CALIBRATE}.",
    "motor power": "The motors lack power, or are not as in the robot file: check their supply.",
    "gyro": f"The gyro is dead, loose or upside down (`reverse` in [gyro]): {_DOCTOR}.",
    "motors": f"A motor is blocked, dead, miswired or not as in the file: {_DOCTOR}; then {_CALIBRATE}.",
    "disc": "A slotted disc does not count: check its cable, and that it runs through its gate.",
    "odometry": f"It does not know its speed well enough: {_CALIBRATE}, or fit encoders.",
    "swapped": f"The motors or the encoders are swapped, left for right: {_DOCTOR}.",
}
_ADVICE_FOR_A_PART = {
    "wheel": "The {} wheel is blocked, or its motor is dead: free it, and check its cable.",
    "encoder": f"The {{}} encoder is dead, or miscounts: check its cable and its disc; {_DOCTOR}.",
    "reversed": f"The {{}} wheel's encoder or motor is reversed: {_DOCTOR}.",
    "sensor": "The {} wall sensor is unplugged, covered or bent, or is not as in the file: "
    f"check it, and {_CALIBRATE}.",
}

_WITHOUT_ENCODERS = {"wheel size": "motors", "grip": "motors"}  # what the same signs then point to
_MOST_CAUSES = 3

# Tuned in simulation, with `micromouse bench faults`.
_AFTERMATH_SECONDS, _HABIT_SECONDS = 0.8, 10.0  # after a stall, in which it is a likely cause, or a possible
_RUINOUS_SECONDS = 0.2  # a longer stall can leave the robot anywhere, so it stays a likely cause
_EPISODE_SECONDS = 12.0  # between two troubles that have one cause
_SURPRISING, _ASTONISHING = 3.5, 4.4  # deviations of a good file, by which a learned value has moved
_LAGGING = 0.8  # such deviations
_STANDS_OUT = 1.5  # times the next sensor's surprise
_SKIDS = 2  # steps with a spinning wheel
_CRASH_SECONDS = 0.15  # before the trouble, in which a crash itself may have spun the wheels


class Weight(IntEnum):
    """How strongly a piece of evidence speaks, weakest first. Among equals, the first that is given wins."""

    POSSIBLE = auto()
    SYMPTOM = auto()
    """The usual suspects for what was seen."""
    LATE = auto()
    """Noticed once the trouble had begun, which may have brought it about."""
    DRIFT = auto()
    """The walls have not borne out the wheels' size."""
    CLUE = auto()
    """From the last look round, or from where the robot has come to rest."""
    ONSET = auto()
    """Noticed as the trouble began."""
    DIRECT = auto()
    CERTAIN = auto()


class Evidence(NamedTuple):
    """A cause, and how strongly something speaks for it."""

    cause: str
    weight: Weight


class Diagnosis:
    """Makes faults that list their causes, likeliest first.

    A crash makes sound parts look broken, so what is noticed when the trouble begins counts for most.
    """

    def __init__(
        self,
        config: RobotConfig,
        localiser: Localiser,
        sensors: SensorWatch,
        wheels: WheelWatch,
        counts: CountWatch,
        stalls: OverrunWatch,
    ) -> None:
        self._names = list(config.sensors.rangers())
        self._ahead = [name for name, sensor in config.sensors.rangers().items() if sensor.looks_ahead]
        self._renamed = _WITHOUT_ENCODERS if config.encoders == "none" else {}
        self._localiser, self._estimate = localiser, localiser.estimate
        self._sensors, self._wheels, self._counts, self._overruns = sensors, wheels, counts, stalls
        # Of the present episode of troubles:
        self._kept: list[Evidence] = []
        self._last_trouble = -math.inf
        self._longest_stall = 0.0

    @property
    def drift_suspects(self) -> list[str]:
        """What may have parted the robot from its belief, likeliest first."""
        if self._estimate.knows_wheels:
            return ["pushed", "grip", "wheel size"]
        return ["wheel size", "pushed", "cell size"]

    @property
    def has_had_trouble(self) -> bool:
        """Whether the robot has ever given up its path."""
        return self._last_trouble > -math.inf

    @property
    def needs_calibrating(self) -> bool:
        """Whether the filter has learned that the wheels or a sensor are far from the robot's file."""
        estimate = self._estimate
        return max(map(estimate.surprise, (WHEELS, *estimate.sensors))) > _SURPRISING

    def note_trouble(self, now: float) -> None:
        """Keep the evidence of this moment, for a fault that may follow."""
        weight = Weight.LATE
        if now - self._last_trouble > _EPISODE_SECONDS:
            self._kept, self._longest_stall = [], 0.0
            weight = Weight.ONSET
        self._last_trouble = now
        self._kept.extend(self._evidence(weight))

    def fault(self, seen: str, suspects: Sequence[str], now: float, *more: Evidence) -> RobotFault:
        """Make the fault for what was `seen`, which alone points to these `suspects`, likeliest first."""
        if now - self._last_trouble > _EPISODE_SECONDS:
            self.note_trouble(now)
        evidence = [*more, *self._kept, *self._evidence(Weight.LATE)]
        evidence += [Evidence(cause, Weight.SYMPTOM) for cause in suspects]
        causes = _likeliest(
            [each._replace(cause=self._renamed.get(each.cause, each.cause)) for each in evidence]
        )
        plain = any(each.weight >= Weight.DIRECT for each in evidence) or self._estimate.knows_wheels
        spun = causes[0] == "grip" or self._has_skidded(now)  # such a wheel counts too much as well
        if "wheel size" in causes[:2] and not spun and not plain and (side := self._counts.odd_side):
            causes = list(dict.fromkeys([f"{side} encoder", *causes]))
        advice = [self._advice(cause) for cause in causes]
        if len(advice) > 1:
            advice = ["Likeliest first:", *(f"{rank}. {text}" for rank, text in enumerate(advice, start=1))]
        may_be_the_file = not self._estimate.knows_wheels and causes[0] not in ("lifted", "sunlight")
        if may_be_the_file and not any(_CALIBRATE in text for text in advice):
            advice.append(f"If the robot is new, {_CALIBRATE}.")
        return Crash(" ".join([seen, *advice]), causes=causes)

    def direct_fault(self, seen: str, causes: Sequence[str], now: float) -> RobotFault:
        """Make the fault for something that plainly shows its own `causes`, likeliest first."""
        return self.fault(seen, causes, now, *(Evidence(cause, Weight.DIRECT) for cause in causes))

    def unseen_wall_fault(self, seen: str, now: float) -> RobotFault:
        """Make the fault of a wall that the sensors which look ahead have missed."""
        return self.direct_fault(seen, [*(f"{name} sensor" for name in self._ahead), "dark wall"], now)

    def floor_fault(self, sensor: int, now: float) -> RobotFault:
        """Make the fault of the ranger with this index, which sees the floor nearer than the walls."""
        name = self._names[sensor]
        seen = f"The {name} wall sensor sees something near, where there is only floor."
        return self.direct_fault(seen, ["false echo", f"{name} sensor"], now)

    def wheel_fault(self, trouble: WheelTrouble, now: float) -> RobotFault:
        """Make the fault of wheels that did not follow, once the robot has stood for a moment."""
        seen, causes = trouble
        if causes[0].endswith(("reversed", "swapped")):
            return self.fault(seen, causes, now, Evidence(causes[0], Weight.DIRECT))

        sensors = self._sensors
        crashed = sensors.at_a_wall
        skidded = self._has_skidded(self._last_trouble - _CRASH_SECONDS if crashed else self._last_trouble)
        ran_blind = self._overruns.longest(_HABIT_SECONDS) > _RUINOUS_SECONDS
        misled = crashed and (sensors.suspects or sensors.unseeing or ran_blind)
        if "obstacle" not in causes and not skidded and not misled:
            return self._fault_of_one_wheel(trouble, now)
        if sensors.sees_nothing:
            return self.fault(f"{seen} No wall is in sight.", causes, now, Evidence("lifted", Weight.DIRECT))
        if "swapped" in causes:  # it is on the floor, so a board's own steering loop has run away
            return self.direct_fault(seen, ["swapped", *causes], now)

        more = []
        if crashed:
            seen += " The robot is at a wall."
            more += [Evidence(f"{name} sensor", Weight.CLUE) for name in sensors.unseeing]
            if not self._estimate.knows_wheels:
                more.append(Evidence("wheel size", Weight.DRIFT))
        if skidded:
            more.append(Evidence("grip", Weight.CLUE))
        elif causes[0] == "grip":
            more.append(Evidence("grip", Weight.LATE))
        return self.fault(seen, causes, now, *more)

    def localisation_fault(
        self, seen: str, suspects: Sequence[str], now: float, odd: int | None
    ) -> RobotFault:
        """Make the fault of a failed look round. Without the `odd` sensor, if any, the others agree."""
        if odd is not None and self._localiser.sensors[odd].may_be_blind:
            return self.unseen_wall_fault(f"{seen} The {self._names[odd]} sensor has seen no wall.", now)
        weight = Weight.CLUE if self._estimate.knows_wheels else Weight.LATE
        sensors = [] if self._lags else [self._first_dissenter(now), odd]
        more = [Evidence(f"{self._names[index]} sensor", weight) for index in sensors if index is not None]
        if sum(sensor.floor.is_short_sighted for sensor in self._localiser.sensors) == 1:
            more.insert(0, Evidence("false echo", weight))
        return self.fault(seen, suspects, now, *more)

    def mention_overrun(self, fault: RobotFault) -> None:
        """Add a recent stall to the causes of a fault that one part has raised, since it can mislead any."""
        mention_overrun(fault, self._overruns.longest(_HABIT_SECONDS))

    def _fault_of_one_wheel(self, trouble: WheelTrouble, now: float) -> RobotFault:
        causes = list(trouble.causes)
        if self._localiser.doubtful:
            causes.reverse()  # the walls show that it did turn, so the encoder comes first
        if self._sensors.at_a_wall:
            causes.append("obstacle")  # a wall or a post can hold one wheel
        return self.direct_fault(trouble.seen, causes, now)

    def _first_dissenter(self, now: float) -> int | None:
        """Find the sensor that was first to contradict the belief, unless all of them have lately.

        The filter gives way to a sensor that keeps lying, and then it is the others that seem wrong.
        """
        order = [index for time, index in self._localiser.dissents if now - time < 2 * _EPISODE_SECONDS]
        return order[0] if 0 < len(set(order)) < len(self._names) else None

    @property
    def _lags(self) -> bool:
        """Whether every sensor's samples seem old, as they do if the body trails its skidding wheels."""
        estimate = self._estimate
        late = all(estimate.strayed(states.age) > _LAGGING for states in estimate.sensors)
        return late and estimate.knows_wheels  # wheels of the wrong size can look the same

    def _has_skidded(self, before: float) -> bool:
        """Tell whether the wheels were spinning up now and then, before that time."""
        skids = [time for time in self._wheels.skids if 0 <= before - time < _HABIT_SECONDS]
        return len(skids) >= _SKIDS

    def _evidence(self, weight: Weight) -> Iterator[Evidence]:
        """List what is to be noticed now. The signs that trouble itself can cause get this `weight`."""
        stall = self._overruns.longest(_HABIT_SECONDS)
        self._longest_stall = max(self._longest_stall, stall)
        after_a_stall = stall > _RUINOUS_SECONDS or self._overruns.longest(_AFTERMATH_SECONDS) > 0
        if self._longest_stall:
            yield Evidence("stall", weight if after_a_stall else Weight.POSSIBLE)
        if self._sensors.flooded:
            yield Evidence("sunlight", Weight.DIRECT)
        if self._sensors.too_dim:
            yield Evidence("dim walls", Weight.CERTAIN if self._sensors.blind else weight)
        if self._sensors.blind:
            yield Evidence("lifted", weight if after_a_stall else Weight.CERTAIN)
        if weight is Weight.ONSET and self._has_skidded(self._last_trouble - _CRASH_SECONDS):
            yield Evidence("grip", weight)
        if not self._estimate.knows_wheels and self._estimate.surprise(WHEELS) > _ASTONISHING:
            yield Evidence("wheel size", weight)
        for name in self._sensors.suspects + self._sensors.unseeing:
            yield Evidence(f"{name} sensor", weight)
        yield from self._surprises()

    def _surprises(self) -> Iterator[Evidence]:
        """List the parts that the filter has learned to be far from the file."""
        estimate = self._estimate
        # Wheels keep their size, so once the walls have borne them out it takes more to suspect them.
        if estimate.knows_wheels:
            drifting = estimate.surprise(WHEELS) > _ASTONISHING
        else:
            drifting = estimate.surprise(WHEELS) > _SURPRISING or self._localiser.doubtful
        if drifting:
            yield Evidence("wheel size", Weight.DRIFT)

        if self._lags:
            yield Evidence("grip", Weight.CLUE)

        surprises = sorted(zip(map(estimate.surprise, estimate.sensors), self._names, strict=True))
        (most, name), (next_most, _) = surprises[-1], surprises[-2]
        if most > _SURPRISING:
            stands_out = most > _STANDS_OUT * next_most
            yield Evidence(f"{name} sensor", Weight.LATE if stands_out else Weight.POSSIBLE)

    def _advice(self, cause: str) -> str:
        if cause in _ADVICE:
            return _ADVICE[cause].format(stall=self._longest_stall)
        name, _, part = cause.rpartition(" ")
        return _ADVICE_FOR_A_PART[part].format(name)


def _likeliest(evidence: list[Evidence]) -> list[str]:
    """Rank the causes by their strongest evidence, and keep the first few. A stall is always kept."""
    by_weight = sorted(evidence, key=lambda each: each.weight, reverse=True)
    ranked = list(dict.fromkeys(each.cause for each in by_weight))
    most = 1 if by_weight[0].weight is Weight.CERTAIN else _MOST_CAUSES
    return [cause for rank, cause in enumerate(ranked) if rank < most or cause == "stall"]


def mention_overrun(fault: RobotFault, seconds: float) -> None:
    """Add a stall of so many seconds, unless that is 0, to the causes of a fault."""
    if seconds and fault.causes and "stall" not in fault.causes and "button" not in fault.causes:
        fault.causes.append("stall")
        fault.args = (f"{fault.args[0]} {_ADVICE['stall'].format(stall=seconds)}",)
