"""Finding the robot's place in its cell, and bringing it to the centre, without touching a wall.

In each round the scan so far is matched. The robot then shifts straight on or back, and turns on the spot,
as far as is safe from every pose that is still plausible. Each turn shows it more, and lets the next shift
close in on the centre from another side.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from hal.config.sections import RobotConfig
from hal.control.room import Room
from hal.estimation.localiser import Localiser
from hal.estimation.scan_match import GRID, Guess, Matcher, View, grid_round, summarise
from hal.model.grid import Site
from hal.model.segments import Pose

_SET_DOWN = Pose(18.0, 18.0, math.radians(8))  # how far from the centre a hand may put the robot
_ROUNDS = 14
_PLAUSIBLE = 5.0  # the most by which a guess that is heeded may cost more than the best
# Shares of the guesses' spread that are heeded, tried in turn until the robot can move.
_CAUTION = 1.0, 0.85, 0.7, 0.5, 0.25
_SURE = Pose(6.0, 6.0, math.radians(3.5))  # standard deviations from which the Kalman filter can take over
_CENTRED = 0.05  # of a cell
_DETOURS = 0.0, 0.07, -0.07, 0.14, -0.14, 0.22, -0.22  # of a cell past its centre, to make room for a turn
_SMALLEST_TURN = math.radians(8)
_QUARTER = math.pi / 2
_WORST_MISFIT = 0.3  # the share of a sensor's views that may stay unexplained
_TELLING_VIEWS = 20  # with fewer, any two sensors agree on some pose


@dataclass(frozen=True)
class Round:
    """Where the robot is, with standard deviations, and what it should do next."""

    pose: Pose
    doubt: Pose
    found: bool = False
    shift: float = 0.0
    turn: float = 0.0
    """With no shift, no turn and nothing found, the search has failed."""


def at_the_start(config: RobotConfig) -> list[Guess]:
    """Near the centre of the cell, or with the tail against the wall behind."""
    centred = grid_round(Pose(0, 0, _QUARTER), _SET_DOWN)
    backed = grid_round(
        Pose(0, config.body.rear - config.maze.room, _QUARTER), Pose(_SET_DOWN.x, 0, GRID.heading)
    )
    return [*(Guess(0, pose, 0) for pose in centred), *(Guess(0, pose, 0, (0, -1)) for pose in backed)]


def near(pose: Pose, doubt: Pose) -> list[Guess]:
    """Round a pose that has these standard deviations. The far ones cost less than a normal law has it."""
    guesses = []
    for guess in grid_round(pose, Pose(*(2.3 * deviation for deviation in doubt))):
        cost = sum(((a - b) / deviation) ** 2 for a, b, deviation in zip(guess, pose, doubt, strict=True)) / 4
        guesses.append(Guess(cost, guess, cost))
    return sorted(guesses)


class LookRound:
    def __init__(self, config: RobotConfig, localiser: Localiser, guesses: list[Guess], least: float) -> None:
        """The robot turns through `least` radians before it believes a match."""
        self._config, self._localiser, self._guesses, self._least = config, localiser, guesses, least
        self._matcher = Matcher(config.maze, localiser.sensors, localiser.hollow)
        self._first_guesses = guesses
        self._headings = [0.0]  # that it has faced, counted from the first
        self._side, self._reheard = 1, False

    @property
    def belief(self) -> tuple[Pose, Pose]:
        """The mean and the standard deviations of the pose at which the look round began."""
        return summarise(self._guesses, Pose(0, 0, 0))

    def decide(self, views: Sequence[View], verdicts: Mapping[Site, bool], since: Pose) -> Round:
        """Match the views, of a robot that has moved by `since` from where the scan began. This is slow."""
        config, matcher = self._config, self._matcher
        matcher.assume(verdicts)
        self._headings.append(since.heading)
        swept = max(self._headings) - min(self._headings)
        guesses = matcher.rank(self._guesses, views)
        if not self._reheard and swept >= self._least and _is_sure(summarise(guesses, since)[1]):
            self._reheard = True  # with all that is known now, the guesses that were dropped get a hearing
            kept = {guess.pose for guess in guesses}
            guesses = matcher.rank([*guesses, *(g for g in self._first_guesses if g.pose not in kept)], views)
        self._guesses, (pose, doubt) = guesses, summarise(guesses, since)
        room = Room(config, verdicts, pose)

        sure = swept >= self._least and _is_sure(doubt)
        seen_all = swept > 3 * _QUARTER or len(self._headings) > _ROUNDS - 2
        off_centre = math.dist(pose[:2], room.centre) / config.maze.cell
        misfit = max(matcher.misfits(guesses[0].pose, views))
        if (sure or seen_all) and off_centre < _CENTRED:
            return Round(pose, doubt, found=misfit <= _WORST_MISFIT)
        if len(self._headings) > _ROUNDS or (swept > 2 * _QUARTER and misfit > 1.5 * _WORST_MISFIT):
            return Round(pose, doubt)

        plausible = _outermost(
            [g.pose.then(since) for g in guesses if g.cost <= guesses[0].cost + _PLAUSIBLE]
        )
        for caution in _CAUTION:
            poses = [_towards(pose, each, caution) for each in plausible]
            shift, turn = self._best_move(room, pose, poses, sure or seen_all)
            if (shift and not turn) or self._is_progress(turn, sure or seen_all):
                break
        self._side = 1 if turn >= 0 else -1
        return Round(pose, doubt, shift=shift, turn=turn)

    def odd_sensor(self, views: Sequence[View]) -> int | None:
        """The sensor that misses the walls when the others alone are matched, if any. This is slow."""
        if len(views) < _TELLING_VIEWS:
            return None
        matcher, verdicts = Matcher(self._config.maze, self._localiser.sensors, self._localiser.hollow), []
        for sensor in {view.sensor for view in views}:
            others = [view for view in views if view.sensor != sensor]
            misfits = matcher.misfits(matcher.rank(self._first_guesses[::2], others)[0].pose, views)
            own = misfits.pop(sensor)
            if own > max(_WORST_MISFIT / 2, 2 * max(misfits)):
                verdicts.append((own - max(misfits), sensor))
        return max(verdicts)[1] if verdicts else None

    def _best_move(self, room: Room, pose: Pose, poses: list[Pose], sure: bool) -> tuple[float, float]:
        """The shift, as near to the centre as may be, after which the robot can turn farthest."""
        pitch = self._config.maze.cell
        ahead, aside, _ = pose.offset_of(Pose(*room.centre, pose.heading))
        if sure and abs(aside) < 0.8 * _CENTRED * pitch and room.allows_shift(poses, ahead):
            return ahead, 0.0
        # The guess that is farthest behind must get room to turn right round, or it may never be ruled out.
        behind = min(pose.offset_of(each).x for each in poses)
        clear = ahead - behind - room.slack
        shifts = [*(ahead + detour * pitch for detour in _DETOURS), 0.0]
        if not sure and clear > ahead and room.allows_shift(poses, clear):
            shifts = [clear, *(shift for shift in shifts if shift > clear)]
        moves = [(0.0, 0.0, 0.0)]
        for shift in shifts:
            if not room.allows_shift(poses, shift):
                continue
            shifted = [each.advanced(shift, 0) for each in poses]
            for side in (self._side, -self._side):
                square = _to_next_square(pose.heading, side)
                wanted = square if sure else square + side * _QUARTER  # so that the next round can go on
                safe = room.safe_turn(shifted, wanted)
                turn = side * min(abs(safe), abs(square))
                if safe == wanted and side == self._side:
                    return shift, turn
                moves.append(
                    (abs(safe) / 3 + self._unseen(safe) - abs(shift - ahead) / pitch / 4, shift, turn)
                )
        return max(moves)[1:]

    def _is_progress(self, turn: float, sure: bool) -> bool:
        """Any turn is at first, but in the end the robot must see something new."""
        if len(self._headings) < _ROUNDS / 2:
            return bool(turn)
        return (abs(turn) if sure else self._unseen(turn)) >= _SMALLEST_TURN

    def _unseen(self, turn: float) -> float:
        """The radians of this turn through which the robot has not yet looked."""
        heading = self._headings[-1] + turn
        return max(heading - max(self._headings), min(self._headings) - heading, 0)


def _is_sure(doubt: Pose) -> bool:
    return all(deviation <= most for deviation, most in zip(doubt, _SURE, strict=True))


def _to_next_square(heading: float, side: int) -> float:
    """The turn to that side which faces a wall squarely, and is more than half a quarter."""
    return (round(heading / _QUARTER) + side) * _QUARTER - heading


def _towards(start: Pose, end: Pose, share: float) -> Pose:
    return Pose(*(a + share * (b - a) for a, b in zip(start, end, strict=True)))


def _outermost(poses: list[Pose]) -> list[Pose]:
    """Those that stand for all: if these keep clear of the walls, so do the others."""
    lever = 50.0  # mm that a corner of the body moves for each radian
    return list(
        {
            max(poses, key=lambda pose: x * pose.x + y * pose.y + turn * lever * pose.heading)
            for x, y, turn in product((-1, -0.1, 0.1, 1), (-1, -0.1, 0.1, 1), (-1, 1))
            if 1 in (abs(x), abs(y))
        }
    )
