"""From a symptom to its likeliest causes, by weighing all that the robot has noticed."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from hal.config.sections import RobotConfig
from hal.errors import Crash, RobotFault
from hal.estimation.localiser import Localiser
from hal.estimation.pose_filter import WHEELS
from hal.safety.sensor_watch import SensorWatch
from hal.safety.stalls import StallWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch

_DOCTOR = "`micromouse robot doctor` finds wiring mistakes"
_CALIBRATE = "run `micromouse robot calibrate`"
_ADVICE = {
    "stall": "The control loop stalled for {stall:.2f} s: check the Pi's load and supply.",
    "lifted": "The robot has been lifted: put it back at the start and run again.",
    "grip": "The tyres skid: clean them, or lower `grip` and `acceleration`.",
    "obstacle": "The robot has run into something, or is held.",
    "pushed": "The robot was pushed, or has slid.",
    "placement": "The robot was not set down near a cell's centre or against the wall behind, facing a side.",
    "wall moved": "A wall has been moved, or something was put in the way.",
    "false echo": "A sensor took the floor for a wall: mount it higher, or tilt it up.",
    "cell size": "The maze's cells are not of the size in the robot file.",
    "wheel size": f"The wheels' size or track is not as in the robot file: {_CALIBRATE}.",
    "motor power": "The motors lack power, or are not as in the robot file: check their supply.",
    "swapped": f"The motors or the encoders are swapped, left for right: {_DOCTOR}.",
}
_ADVICE_FOR_A_PART = {
    "wheel": "The {} wheel is blocked, or its motor is dead: free it, and check its cable.",
    "encoder": "The {} encoder is dead: check its cable.",
    "reversed": f"The {{}} wheel's encoder or motor is reversed: {_DOCTOR}.",
    "sensor": "The {} wall sensor is unplugged, covered or bent, or is not as in the file: "
    f"check it, and {_CALIBRATE}.",
}

_AFTERMATH_SECONDS, _HABIT_SECONDS = 0.8, 10.0  # after a stall, in which it is a likely cause, or a possible
_RUINOUS_SECONDS = 0.2  # a longer stall can leave the robot anywhere, so it stays a likely cause
_EPISODE_SECONDS = 12.0  # between two troubles that have one cause
_SURPRISING, _ASTONISHING = 3.5, 4.4  # deviations of a good file, by which a learned value has moved
_LAGGING = 0.8  # such deviations
_STANDS_OUT = 1.5  # times the next sensor's surprise
_SKIDS = 2  # steps with a spinning wheel
_CRASH_SECONDS = 0.3  # before the trouble, in which a crash itself may have spun the wheels
_MOST_CAUSES = 3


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


Evidence = tuple[str, Weight]


class Diagnosis:
    """A crash makes sound parts look broken, so what is noticed when the trouble begins counts for most."""

    def __init__(
        self,
        config: RobotConfig,
        localiser: Localiser,
        sensors: SensorWatch,
        wheels: WheelWatch,
        stalls: StallWatch,
    ) -> None:
        self._names = list(config.sensors.named())
        self._localiser, self._sensors, self._wheels, self._stalls = localiser, sensors, wheels, stalls
        self._onset: list[Evidence] = []
        self._troubled, self._stall = -math.inf, 0.0

    @property
    def drift_suspects(self) -> list[str]:
        """What may have parted the robot from its belief, likeliest first."""
        if self._localiser.estimate.knows_wheels:
            return ["grip", "pushed", "cell size"]
        return ["wheel size", "cell size", "grip"]

    def note_trouble(self, now: float) -> None:
        """Keep the evidence of this moment, for a fault that may follow."""
        if first := now - self._troubled > _EPISODE_SECONDS:
            self._onset, self._stall = [], 0.0
        self._troubled = now
        self._onset += list(self._evidence(Weight.ONSET if first else Weight.LATE))

    def fault(self, seen: str, suspects: Sequence[str], now: float, *more: Evidence) -> RobotFault:
        """The fault for what was `seen`, which alone points to these `suspects`, likeliest first."""
        if now - self._troubled > _EPISODE_SECONDS:
            self.note_trouble(now)
        evidence = [*more, *self._onset, *self._evidence(Weight.LATE)]
        evidence += [(cause, Weight.SYMPTOM) for cause in suspects]
        evidence.sort(key=lambda each: -each[1])
        ranked = list(dict.fromkeys(cause for cause, _ in evidence))
        most = 1 if evidence[0][1] is Weight.CERTAIN else _MOST_CAUSES
        causes = [cause for rank, cause in enumerate(ranked) if rank < most or cause == "stall"]

        advice = list(map(self._advice, causes))
        if len(advice) > 1:
            advice = ["Likeliest first:", *(f"{rank}. {text}" for rank, text in enumerate(advice, start=1))]
        return Crash(" ".join([seen, *advice]), causes=causes)

    def wheel_fault(self, trouble: WheelTrouble, now: float) -> RobotFault:
        """The fault of wheels that did not follow, once the robot has stood for a moment."""
        sensors, (seen, causes) = self._sensors, trouble
        if causes[0].endswith(("reversed", "swapped")):
            return self.fault(seen, causes, now, (causes[0], Weight.DIRECT))

        crashed = sensors.at_a_wall
        skidded = self._has_skidded(self._troubled - _CRASH_SECONDS if crashed else self._troubled)
        misled = crashed and (sensors.suspects or sensors.unseeing)
        if "obstacle" not in causes and not (skidded or misled):  # one wheel has failed
            if self._localiser.doubtful:
                causes = causes[::-1]  # the walls show that it did turn
            if crashed:
                causes = (*causes, "obstacle")  # a wall or a post can hold one wheel
            return self.fault(seen, causes, now, *((cause, Weight.DIRECT) for cause in causes))
        if sensors.sees_nothing:
            return self.fault(f"{seen} No wall is in sight.", causes, now, ("lifted", Weight.DIRECT))

        more: list[Evidence] = []
        if crashed:
            seen += " The robot is at a wall."
            more += [(f"{name} sensor", Weight.CLUE) for name in sensors.unseeing]
            if not self._localiser.estimate.knows_wheels:
                more.append(("wheel size", Weight.DRIFT))
        if skidded or causes[0] == "grip":
            more.append(("grip", Weight.CLUE if skidded else Weight.LATE))
        return self.fault(seen, causes, now, *more)

    def look_round_fault(self, seen: str, suspects: Sequence[str], now: float, odd: int | None) -> RobotFault:
        """`odd` is the one sensor, if any, without which the others agree on a pose."""
        weight = Weight.CLUE if self._localiser.estimate.knows_wheels else Weight.LATE
        sensors = [] if self._lags else [self._first_dissenter(now), odd]
        more = [(f"{self._names[index]} sensor", weight) for index in sensors if index is not None]
        return self.fault(seen, suspects, now, *more)

    def mention_stall(self, fault: RobotFault) -> None:
        """Add a recent stall to the causes of a fault that one part has raised, since it can mislead any."""
        mention_stall(fault, self._stalls.longest(_HABIT_SECONDS))

    def _first_dissenter(self, now: float) -> int | None:
        """The sensor that was first to contradict the belief, unless all of them have lately.

        The filter gives way to a sensor that keeps lying, and then it is the others that seem wrong.
        """
        order = [index for time, index in self._localiser.dissents if now - time < 2 * _EPISODE_SECONDS]
        return order[0] if 0 < len(set(order)) < len(self._names) else None

    @property
    def _lags(self) -> bool:
        """Whether every sensor's samples seem old, as they do if the body trails its skidding wheels."""
        estimate = self._localiser.estimate
        late = all(estimate.strayed(states.age) > _LAGGING for states in estimate.sensors)
        return late and estimate.knows_wheels  # wheels of the wrong size can look the same

    def _has_skidded(self, before: float) -> bool:
        return sum(0 <= before - time < _HABIT_SECONDS for time in self._wheels.skids) >= _SKIDS

    def _evidence(self, weight: Weight) -> Iterator[Evidence]:
        """What is to be noticed now. The signs that trouble itself can cause get this `weight`."""
        stall = self._stalls.longest(_HABIT_SECONDS)
        self._stall = max(self._stall, stall)
        after_a_stall = stall > _RUINOUS_SECONDS or self._stalls.longest(_AFTERMATH_SECONDS)
        if self._stall:
            yield "stall", weight if after_a_stall else Weight.POSSIBLE
        if self._sensors.blind:
            yield "lifted", weight if after_a_stall else Weight.CERTAIN
        if weight is Weight.ONSET and self._has_skidded(self._troubled - _CRASH_SECONDS):
            yield "grip", weight
        estimate = self._localiser.estimate
        if not estimate.knows_wheels and estimate.surprise(WHEELS) > _ASTONISHING:
            yield "wheel size", weight
        for name in (*self._sensors.suspects, *self._sensors.unseeing):
            yield f"{name} sensor", weight
        yield from self._surprises()

    def _surprises(self) -> Iterator[Evidence]:
        """The parts that the filter has learned to be far from the file."""
        estimate = self._localiser.estimate
        # Wheels keep their size, so once the walls have borne them out it takes more to suspect them.
        if estimate.knows_wheels:
            drifting = estimate.surprise(WHEELS) > _ASTONISHING
        else:
            drifting = estimate.surprise(WHEELS) > _SURPRISING or self._localiser.doubtful
        if drifting:
            yield "wheel size", Weight.DRIFT

        if self._lags:
            yield "grip", Weight.CLUE

        surprises = zip(map(estimate.surprise, estimate.sensors), self._names, strict=True)
        *_, (next_most, _), (most, name) = sorted(surprises)
        if most > _SURPRISING:
            yield f"{name} sensor", Weight.LATE if most > _STANDS_OUT * next_most else Weight.POSSIBLE

    def _advice(self, cause: str) -> str:
        if cause in _ADVICE:
            return _ADVICE[cause].format(stall=self._stall)
        name, _, part = cause.rpartition(" ")
        return _ADVICE_FOR_A_PART[part].format(name)


def mention_stall(fault: RobotFault, seconds: float) -> None:
    """Add a stall of so many seconds, unless that is 0, to the causes of a fault."""
    if seconds and fault.causes and not {"stall", "button"} & set(fault.causes):
        fault.causes.append("stall")
        fault.args = (f"{fault.args[0]} {_ADVICE['stall'].format(stall=seconds)}",)
