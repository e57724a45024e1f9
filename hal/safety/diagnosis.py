"""From a symptom to its likeliest causes, by weighing all that the robot has noticed."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from hal import causes
from hal.causes import Cause
from hal.errors import Crash, RobotFault
from hal.estimation.estimator import Estimator
from hal.estimation.filter.wheel_errors import WHEELS
from hal.estimation.noise import OUTLIER_SIGMAS
from hal.safety.odometry_watch import CountWatch
from hal.safety.sensor_watch import SensorWatch
from hal.safety.timing import HABIT_SECONDS, OverrunWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch

_MOST_CAUSES = 3

# Tuned in simulation, with `micromouse bench faults`.
_AFTERMATH_SECONDS = 0.8  # after an overrun, in which it is a likely cause; later it is only a possible one
_RUINOUS_SECONDS = 0.2  # a longer overrun can leave the robot anywhere, so it stays a likely cause
_EPISODE_SECONDS = 12.0  # between two alarms that have one cause
_ASTONISHING = 4.4  # a z-score of a learned value, in the standard deviations of a good file
_LAGGING = 0.8  # such a z-score of the samples' age
_STANDS_OUT = 1.5  # times the next sensor's z-score
_SKIDS = 2  # steps with a spinning wheel
_SLID_MM = 25.0  # of slip at low speed
_CRASH_SECONDS = 0.15  # before the alarm, in which a crash itself may have spun the wheels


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
    """From the last localisation, or from where the robot has come to rest."""
    ONSET = auto()
    """Noticed as the trouble began."""
    DIRECT = auto()
    CERTAIN = auto()


class Evidence(NamedTuple):
    """A cause, and how strongly something speaks for it."""

    cause: Cause
    weight: Weight


class Diagnosis:
    """Makes faults that list their causes, likeliest first.

    A crash makes sound parts look broken, so what is noticed when the trouble begins counts for most.
    """

    def __init__(
        self,
        estimator: Estimator,
        sensors: SensorWatch,
        wheels: WheelWatch,
        counts: CountWatch,
        overruns: OverrunWatch,
    ) -> None:
        self._estimator, self._pose_filter, self._rangers = (
            estimator,
            estimator.pose_filter,
            estimator.rangers,
        )
        self._sensors, self._wheels, self._counts, self._overruns = sensors, wheels, counts, overruns
        # Of the present episode of alarms:
        self._kept: list[Evidence] = []
        self._last_alarm = -math.inf
        self._longest_overrun = 0.0

    @property
    def drift_suspects(self) -> list[Cause]:
        """What may have parted the robot from its belief, likeliest first."""
        if self._pose_filter.knows_wheels:
            return [causes.PUSHED, causes.GRIP, causes.WHEEL_SIZE]
        return [causes.WHEEL_SIZE, causes.PUSHED, causes.CELL_SIZE]

    @property
    def has_had_an_alarm(self) -> bool:
        """Whether the robot has ever given up its path."""
        return self._last_alarm > -math.inf

    @property
    def needs_calibrating(self) -> bool:
        """Whether the filter has learned that the wheels or a sensor are far from the robot's file."""
        parts = WHEELS, *(ranger.states for ranger in self._rangers)
        return max(map(self._pose_filter.worst_z_score, parts)) > OUTLIER_SIGMAS

    def note_alarm(self) -> None:
        """Keep the evidence of this moment, for a fault that may follow."""
        weight = Weight.LATE
        if self._estimator.time - self._last_alarm > _EPISODE_SECONDS:
            self._kept, self._longest_overrun = [], 0.0
            weight = Weight.ONSET
        self._last_alarm = self._estimator.time
        self._kept.extend(self._evidence(weight))

    def fault(self, seen: str, suspects: Sequence[Cause], *more: Evidence) -> RobotFault:
        """Make the fault for what was `seen`, which alone points to these `suspects`, likeliest first."""
        if self._estimator.time - self._last_alarm > _EPISODE_SECONDS:
            self.note_alarm()
        evidence = [*more, *self._kept, *self._evidence(Weight.LATE)]
        evidence += [Evidence(cause, Weight.SYMPTOM) for cause in suspects]
        likeliest = self._rank(evidence)
        advice = [cause.advice for cause in likeliest]
        if len(advice) > 1:
            advice = ["Likeliest first:", *(f"{rank}. {text}" for rank, text in enumerate(advice, start=1))]
        may_be_the_file = not (self._pose_filter.knows_wheels or likeliest[0] == causes.SUNLIGHT)
        if may_be_the_file and not any(cause.calls_for_calibration for cause in likeliest):
            advice.append(
                f"If the robot is new, check it with `micromouse robot doctor`, then {causes.CALIBRATE}."
            )
        return Crash(" ".join([seen, *advice]), causes=likeliest)

    def direct_fault(self, seen: str, suspects: Sequence[Cause]) -> RobotFault:
        """Make the fault for something that plainly shows its own causes, likeliest first."""
        return self.fault(seen, suspects, *(Evidence(cause, Weight.DIRECT) for cause in suspects))

    def moved_fault(
        self, seen: str = "The robot was lifted or slid while it stood: the walls are not where they were."
    ) -> RobotFault:
        """Make the fault of a robot that a hand has moved."""
        return self.direct_fault(seen, [causes.LIFTED, causes.PUSHED, causes.WALL_MOVED])

    def unseen_wall_fault(self, seen: str) -> RobotFault:
        """Make the fault of a wall that the sensors which look ahead have missed."""
        ahead = [causes.sensor(ranger.name) for ranger in self._rangers if ranger.spec.looks_ahead]
        return self.direct_fault(seen, [*ahead, causes.DARK_WALL])

    def floor_fault(self, name: str) -> RobotFault:
        """Make the fault of a ranger that sees the floor nearer than the walls."""
        seen = f"The {name} wall sensor sees something near, where there is only floor."
        return self.direct_fault(seen, [causes.FALSE_ECHO, causes.sensor(name)])

    def wheel_fault(self, trouble: WheelTrouble) -> RobotFault:
        """Make the fault of wheels that did not follow, once the robot has stood for a moment."""
        seen, suspects, is_miswiring = trouble
        has_spun = self._has_skidded(self._last_alarm)
        if is_miswiring:  # a wheel that has lost its grip swings about, and can pass for a miswired one
            skid = [Evidence(causes.GRIP, Weight.POSSIBLE)] if has_spun else []
            return self.fault(seen, suspects, Evidence(suspects[0], Weight.DIRECT), *skid)

        is_one_wheel = causes.OBSTACLE not in suspects
        if is_one_wheel and not has_spun:  # no blocked wheel or dead encoder makes the wheels spin up
            return self._fault_of_one_wheel(trouble)
        sensors = self._sensors
        if sensors.sees_nothing:
            return self.fault(
                f"{seen} No wall is in sight.", suspects, Evidence(causes.LIFTED, Weight.DIRECT)
            )
        if causes.SWAPPED in suspects:  # it is on the floor, so a board's own steering loop has run away
            return self.direct_fault(seen, [causes.SWAPPED, *suspects])

        belief = self._estimator.belief
        if belief.is_localising and belief.turns_to_look:  # it may have turned into an unseen wall
            suspects = [*suspects[:1], causes.PLACEMENT, *suspects[1:]]
        more = []
        if sensors.at_a_wall:
            seen += " The robot is at a wall."
            suspects = [causes.OBSTACLE, *suspects] if is_one_wheel else suspects
            has_spun = is_one_wheel or self._has_skidded(self._last_alarm - _CRASH_SECONDS)
            if not self._pose_filter.knows_wheels:
                more.append(Evidence(causes.WHEEL_SIZE, Weight.DRIFT))
        if has_spun:
            more.append(Evidence(causes.GRIP, Weight.CLUE))
        return self.fault(seen, suspects, *more)

    def localisation_fault(self, seen: str, suspects: Sequence[Cause], blind: str | None) -> RobotFault:
        """Make the fault of a failed localisation. `blind` names a sensor that has seen no wall, if any."""
        if blind:
            return self.unseen_wall_fault(f"{seen} The {blind} sensor has seen no wall.")
        if sum(ranger.is_short_sighted for ranger in self._rangers) == 1:
            weight = Weight.CLUE if self._pose_filter.knows_wheels else Weight.LATE
            return self.fault(seen, suspects, Evidence(causes.FALSE_ECHO, weight))
        return self.fault(seen, suspects)

    def mention_overrun(self, fault: RobotFault) -> None:
        """Add a recent overrun to the causes of a fault that one part has raised: it can mislead any."""
        seconds = self._overruns.longest(HABIT_SECONDS)
        if seconds and fault.causes and not {causes.OVERRUN, causes.BUTTON} & set(fault.causes):
            overrun = causes.overrun(seconds)
            fault.causes.append(overrun)
            fault.args = (f"{fault.args[0]} {overrun.advice}",)

    def _rank(self, evidence: list[Evidence]) -> list[Cause]:
        """Rank the causes by their strongest evidence, and keep the first few. An overrun is always kept."""
        by_weight = sorted(evidence, key=lambda each: each.weight, reverse=True)
        substitutes = {
            **self._estimator.odometry.substitute_causes,
            causes.OVERRUN: causes.overrun(self._longest_overrun),
        }
        ranked = dict.fromkeys(substitutes.get(each.cause, each.cause) for each in by_weight)
        most = 1 if by_weight[0].weight is Weight.CERTAIN else _MOST_CAUSES
        likeliest = [cause for rank, cause in enumerate(ranked) if rank < most or cause == causes.OVERRUN]

        # One encoder that miscounts looks like wheels of the wrong size. So does a wheel that has spun.
        is_plain = by_weight[0].weight >= Weight.DIRECT or self._pose_filter.knows_wheels
        has_spun = likeliest[0] == causes.GRIP or self._has_skidded(self._estimator.time)
        if (
            causes.WHEEL_SIZE in likeliest[:2]
            and not (is_plain or has_spun)
            and (side := self._counts.odd_side)
        ):
            return list(dict.fromkeys([causes.encoder(side), *likeliest]))
        return likeliest

    def _fault_of_one_wheel(self, trouble: WheelTrouble) -> RobotFault:
        suspects = list(trouble.causes)
        if self._estimator.dissenters:
            suspects.reverse()  # the walls show that it did turn, so the encoder comes first
        if self._sensors.at_a_wall:
            suspects.append(causes.OBSTACLE)  # a wall or a post can hold one wheel
        return self.direct_fault(trouble.seen, suspects)

    @property
    def _lags(self) -> bool:
        """Whether every sensor's samples seem old, as they do if the body trails its skidding wheels."""
        late = all(self._pose_filter.z_score(ranger.states.age) > _LAGGING for ranger in self._rangers)
        return late and self._pose_filter.knows_wheels  # wheels of the wrong size can look the same

    @property
    def _has_slid(self) -> bool:
        """Whether the robot has lately ridden out more slip than a sound floor gives."""
        before = self._estimator.time - _CRASH_SECONDS
        return sum(mm for time, mm in self._wheels.slides if 0 <= before - time < HABIT_SECONDS) > _SLID_MM

    def _has_skidded(self, before: float) -> bool:
        """Tell whether the wheels were spinning up now and then, before that time."""
        skids = [time for time in self._wheels.skids if 0 <= before - time < HABIT_SECONDS]
        return len(skids) >= _SKIDS

    def _evidence(self, weight: Weight) -> Iterator[Evidence]:
        """List what is to be noticed now. The signs that trouble itself can cause get this `weight`."""
        sensors, overrun = self._sensors, self._overruns.longest(HABIT_SECONDS)
        self._longest_overrun = max(self._longest_overrun, overrun)
        after_an_overrun = overrun > _RUINOUS_SECONDS or self._overruns.longest(_AFTERMATH_SECONDS) > 0
        if self._longest_overrun:
            yield Evidence(causes.OVERRUN, weight if after_an_overrun else Weight.POSSIBLE)
        if sensors.flooded:
            yield Evidence(causes.SUNLIGHT, Weight.DIRECT)
        if sensors.too_dim:
            yield Evidence(causes.DIM_WALLS, Weight.CERTAIN if sensors.blind else weight)
        if len(self._rangers) == 1:
            yield from self._evidence_of_one_ranger()
        elif sensors.blind:
            yield Evidence(causes.LIFTED, weight if after_an_overrun else Weight.CERTAIN)
        elif sensors.misses_known_walls:
            yield Evidence(causes.LIFTED, weight if after_an_overrun else Weight.CLUE)
        if not self._pose_filter.knows_wheels and self._pose_filter.worst_z_score(WHEELS) > _ASTONISHING:
            yield Evidence(causes.WHEEL_SIZE, weight)
        for name in sensors.suspects + sensors.unseeing:
            yield Evidence(causes.sensor(name), weight)
        yield from self._learned_evidence()

    def _evidence_of_one_ranger(self) -> Iterator[Evidence]:
        """List what an odd view may mean, where no second ranger can tell a lift from a failed sensor."""
        sensors, its_fault = self._sensors, causes.sensor(self._rangers[0].name)
        if sensors.sees_nothing:
            yield Evidence(causes.LIFTED, Weight.SYMPTOM)
            yield Evidence(its_fault, Weight.SYMPTOM)
        elif sensors.at_a_wall and self._estimator.belief.is_localising:
            yield Evidence(its_fault, Weight.SYMPTOM)

    def _learned_evidence(self) -> Iterator[Evidence]:
        """List the parts that the filter has learned to be far from the file."""
        z_score = self._pose_filter.worst_z_score
        # Wheels keep their size, so once the walls have borne them out it takes more to suspect them.
        if self._pose_filter.knows_wheels:
            drifting = z_score(WHEELS) > _ASTONISHING
        else:
            drifting = z_score(WHEELS) > OUTLIER_SIGMAS or bool(self._estimator.dissenters)
        if drifting:
            yield Evidence(causes.WHEEL_SIZE, Weight.DRIFT)

        if self._lags or (self._has_slid and not self._sensors.sees_nothing):
            yield Evidence(causes.GRIP, Weight.CLUE)

        *others, (most, name) = sorted((z_score(each.states), each.name) for each in self._rangers)
        if most > OUTLIER_SIGMAS:
            next_most = max((score for score, _ in others), default=most)
            stands_out = most > _STANDS_OUT * next_most
            yield Evidence(causes.sensor(name), Weight.LATE if stands_out else Weight.POSSIBLE)
