"""The distance of a wall by parallax, however dark it is.

A reflective sensor reads a wall's distance times its darkness. As the robot backs away, the reading grows by
that darkness for each mm. So the slope gives the darkness, and the darkness gives the distance.
"""

import statistics
from collections.abc import Sequence

from hal.estimation.mapping.rays import RayCaster
from hal.estimation.ranging.ranger import Ranger
from hal.estimation.scan import View
from hal.model.body import MazeSection
from hal.model.segments import Pose
from hal.relocalise.scan_match import Guess

# Tuned in simulation.
_FEWEST_VIEWS, _SHORTEST = 3, 0.2  # on the way; and the cells that they must span
_SAME_HEADING = 0.1  # radians
_DARKNESS = 0.6, 2.3  # between which a slope is believed
_STD_MM = 6.5  # of the result: mostly the sensor's own offset
_MOST_COST = 8.0


def weigh_by_parallax(
    guesses: Sequence[Guess], views: Sequence[View], start: Pose, sensor: Ranger, maze: MazeSection
) -> list[Guess]:
    """Add to each guess's prior cost how badly it has the distance of the wall that was backed away from.

    `views` are this sensor's, and `start` is where in the scan the robot began to back.
    """
    distance = _distance(views, start, sensor, maze)
    if distance is None:
        return list(guesses)
    every_wall, weighed = RayCaster(maze, {}), []
    for guess in guesses:
        hit = every_wall.cast(*guess.pose.then(start).then(sensor.mount), reach=2 * maze.cell)
        miss = (hit.distance - distance) / _STD_MM if hit else 0.0
        weighed.append(guess._replace(prior=guess.prior + min(miss * miss / 2, _MOST_COST)))
    return weighed


def _distance(views: Sequence[View], start: Pose, sensor: Ranger, maze: MazeSection) -> float | None:
    """Find the mm from the sensor to the wall at `start`, unless too little of the way has shown it."""
    backed, readings = [], []
    for view in views:
        ahead, _, turn = start.offset_of(view.pose)
        if abs(turn) < _SAME_HEADING and sensor.nearest < view.reading < sensor.farthest:
            backed.append(-ahead)
            readings.append(view.reading)
    if len(backed) < _FEWEST_VIEWS or max(backed) - min(backed) < _SHORTEST * maze.cell:
        return None
    darkness, reading = statistics.linear_regression(backed, readings)
    offset = sensor.spec.offset
    return (reading - offset) / darkness + offset if _DARKNESS[0] < darkness < _DARKNESS[1] else None
