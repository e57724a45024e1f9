"""Choosing a localisation's next move: a shift and a turn that are safe wherever the robot may really be."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from hal.estimation.mapping.free_space import FreeSpace
from hal.model.numbers import QUARTER_TURN, skew, squared
from hal.model.segments import Pose

# All were tuned in simulation.
_IN_LINE = 0.04  # cells to one side of the centre, within which a straight shift gets there
_DETOURS = 0.0, 0.07, -0.07, 0.14, -0.14, 0.22, -0.22  # of a cell past its centre, to make room for a turn
# A move is worth the radians that it shows for the first time. One of them is worth so many
_ANY_RADIANS, _DETOUR_CELLS = 3, 4  # radians of any turn, and cells of detour
_LEVER_MM = 50.0  # that a corner of the body moves for each radian
_PULLS = 0.42, 0.33, 0.25, 0.17  # cells; the lengths of a shift that pulls in to the centre line, best first
_FARTHEST_PULL = 0.45  # cells from the centre
_MOST_ASKEW = math.radians(20)  # from which the robot can still pull in


class Manoeuvre(NamedTuple):
    """So many mm straight on, and then so many radians to the left."""

    shift: float
    turn: float
    pull_in: bool = False
    """Whether the shift steers onto the cell's centre line."""


class PossiblePoses(NamedTuple):
    """Where the robot may be: the mean pose, and the plausible ones, each among the walls that it implies."""

    mean: Pose
    rooms: list[tuple[FreeSpace, list[Pose]]]

    @property
    def room(self) -> FreeSpace:
        """Any of the rooms, for the measures that they share."""
        return self.rooms[0][0]

    def narrowed(self, share: float) -> "PossiblePoses":
        """Draw each pose in to this share of its distance from the mean."""

        def nearer(pose: Pose) -> Pose:
            return Pose(*(a + share * (b - a) for a, b in zip(self.mean, pose, strict=True)))

        return PossiblePoses(self.mean, [(room, list(map(nearer, poses))) for room, poses in self.rooms])

    def allows_shift(self, distance: float, turn: float = 0.0) -> bool:
        """Tell whether the body can go this many mm straight on, if turned by so many radians first."""
        return all(
            room.allows_shift([pose.advanced(0, turn) for pose in poses], distance)
            for room, poses in self.rooms
        )

    def safe_turn(self, shift: float, angle: float) -> float:
        """Find how many radians of this turn can be made after a shift."""
        turns = [
            room.safe_turn([pose.advanced(shift, 0) for pose in poses], angle) for room, poses in self.rooms
        ]
        return min(turns, key=abs)


def best_manoeuvre(
    possible: PossiblePoses, sure: bool, side: int, unseen: Callable[[float], float]
) -> Manoeuvre:
    """Choose the shift, as near to the centre as may be, after which the robot can turn farthest.

    It would rather turn to this `side`, where left is 1. `unseen` gives the radians of a turn that are new.
    """
    pose, room = possible.mean, possible.room
    ahead, aside, _ = pose.offset_of(Pose(*room.centre, pose.heading))
    if sure and abs(aside) < _IN_LINE * room.pitch and possible.allows_shift(ahead):
        return Manoeuvre(ahead, 0.0)

    by_worth = [(0.0, Manoeuvre(0.0, 0.0))]
    for shift in _shifts_to_try(possible, ahead, sure):
        if not possible.allows_shift(shift):
            continue
        for way in (side, -side):
            square = _to_next_square(pose.heading, way)
            wanted = square if sure else square + way * QUARTER_TURN  # so that the next round can go on
            safe = possible.safe_turn(shift, wanted)
            move = Manoeuvre(shift, way * min(abs(safe), abs(square)))
            if safe == wanted and way == side:
                return move
            detour = abs(shift - ahead) / room.pitch
            by_worth.append((abs(safe) / _ANY_RADIANS + unseen(safe) - detour / _DETOUR_CELLS, move))
    _, best = max(by_worth)
    return best


def pull_in(possible: PossiblePoses) -> Manoeuvre | None:
    """Choose a shift that steers away from a side wall, if the robot stands too near one to turn round."""
    pose, room = possible.mean, possible.room
    askew = skew(pose.heading)
    past, aside, _ = Pose(*room.centre, pose.heading - askew).offset_of(pose)
    abreast = pose.advanced(0, -askew).advanced(-past, 0)  # of the centre
    if room.allows_spin(abreast) or abs(aside) < _IN_LINE * room.pitch or abs(askew) > _MOST_ASKEW:
        return None
    for share, way in product(_PULLS, (1, -1)):
        shift = way * share * room.pitch
        if abs(past + shift) < _FARTHEST_PULL * room.pitch and possible.allows_shift(shift, turn=-askew):
            return Manoeuvre(shift, 0.0, pull_in=True)
    return None


def _shifts_to_try(possible: PossiblePoses, ahead: float, sure: bool) -> list[float]:
    """List shifts in mm, best first, for a robot that has the cell's centre so far `ahead`."""
    shifts = [ahead + detour * possible.room.pitch for detour in _DETOURS] + [0.0]
    clear = _clear_of_the_rear(possible, ahead)
    if not sure and clear > ahead and possible.allows_shift(clear):
        return [clear] + [shift for shift in shifts if shift > clear]
    return shifts


def _clear_of_the_rear(possible: PossiblePoses, ahead: float) -> float:
    """Find the shift that lets the guess farthest behind turn right round. Else it may never be ruled out."""
    behind = min(possible.mean.offset_of(pose).x for _, poses in possible.rooms for pose in poses)
    return ahead - behind - possible.room.slack


def _to_next_square(heading: float, side: int) -> float:
    """Find the turn to that side which faces a wall squarely, and is more than half a quarter."""
    return squared(heading) + side * QUARTER_TURN - heading


def outermost(poses: list[Pose]) -> list[Pose]:
    """Pick the poses that stand for all: if these keep clear of the walls, so do the others."""

    def farthest(x: float, y: float, turn: float) -> Pose:
        return max(poses, key=lambda pose: x * pose.x + y * pose.y + turn * _LEVER_MM * pose.heading)

    # Diagonally, and nearly along each axis: the slight tilt picks the corners among poses in a row.
    weights = -1, -0.1, 0.1, 1
    directions = [(x, y) for x, y in product(weights, weights) if abs(x) == 1 or abs(y) == 1]
    return list({farthest(x, y, turn) for x, y in directions for turn in (-1, 1)})
