"""Finding the pose from scratch: score a grid of guesses against all that a scan has shown.

The Kalman filter needs to know which wall a reading came from. This does not, and it keeps every pose that
is still possible, even if they lie apart.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from operator import add, attrgetter, sub
from typing import NamedTuple

from hal.estimation.belief import Belief
from hal.estimation.mapping.darkness import ODD_WALL_COST, Lighting
from hal.estimation.mapping.rays import RayCaster
from hal.estimation.ranging.ranger import Ranger
from hal.estimation.ranging.scan_model import Fit, Scene, cost
from hal.estimation.scan import GRID, View
from hal.model.grid import Site
from hal.model.segments import Pose

# Tuned in simulation.
_MISSED = cost(0.04)  # from which a view counts as unexplained
_MOST_VIEWS, _FIRST_VIEWS, _MOST_GUESSES = 48, 6, 280  # they bound the work of one match
_HOPELESS = 9.0  # a guess that costs this much more than the best is dropped


class Guess(NamedTuple):
    """A pose at which the scan may have begun. Its cost is minus the logarithm of its likelihood."""

    cost: float
    pose: Pose
    prior: float
    wall: Site | None = None
    """One that must be there, if the guess is right."""
    darkness: float = 1.0
    """The factor by which this maze's walls then read too far to a reflective sensor, on the whole."""
    odd_walls: tuple[tuple[Site, float], ...] = ()
    """Those that are then darker or brighter than the rest, each with its further factor."""


_Fits = dict[View, dict[Pose, Fit]]


class _GuessCost:
    """Adds up a guess's cost, for each darkness that the maze may have.

    Each wall counts as usual or as odd, whichever explains all of its views best.
    """

    def __init__(self, guess: Guess, prior: float, light: Lighting) -> None:
        self.guess, self.cost = guess, prior
        self._light = light
        self._by_maze = [prior + each for each in light.priors]
        self._walls: dict[
            Site, tuple[Sequence[float], Sequence[float]]
        ] = {}  # by darkness; and by the maze's

    def add(self, fit: Fit) -> None:
        """Count one more view."""
        light, costs = self._light, fit.costs
        if len(costs) == 1:
            added = [costs[0]] * len(light.priors)
        elif not fit.wall:
            added = [costs[usual] for usual, _, _ in light.choices]
        else:
            by_darkness, before = self._walls.get(fit.wall) or ([0.0] * len(costs), [0.0] * len(light.priors))
            by_darkness = list(map(add, by_darkness, costs))
            after = [
                min(by_darkness[usual], ODD_WALL_COST + min(by_darkness[bright], by_darkness[dark]))
                for usual, bright, dark in light.choices
            ]
            self._walls[fit.wall] = by_darkness, after
            added = list(map(sub, after, before))
        self._by_maze = list(map(add, self._by_maze, added))
        self.cost = min(self._by_maze)

    def result(self) -> Guess:
        """Give the guess its cost, its mean darkness, and the odd walls of the best one."""
        light = self._light
        darkness = statistics.fmean(light.of_the_maze, [math.exp(self.cost - each) for each in self._by_maze])
        usual, *others = light.choices[self._by_maze.index(self.cost)]
        odd_walls = [
            (site, light.of_walls[other] / light.of_walls[usual])
            for site, (by_darkness, _) in self._walls.items()
            for other in others
            if by_darkness[other] + ODD_WALL_COST < by_darkness[usual]
        ]
        return self.guess._replace(cost=self.cost, darkness=darkness, odd_walls=tuple(odd_walls))


def _spread_out(views: Sequence[View]) -> list[View]:
    """Pick some of the views, in an order whose every beginning is spread over the whole scan."""
    golden = (math.sqrt(5) - 1) / 2
    order = sorted(range(len(views)), key=lambda index: index * golden % 1)
    return [views[index] for index in order[:_MOST_VIEWS]]


def grid_round(centre: Pose, reach: Pose, scale: float = 1.0) -> list[Pose]:
    """List the poses of the grid round `centre`, as far as `reach` each way."""
    axes = []
    for middle, most, step in zip(centre, reach, GRID.scaled(scale), strict=True):
        steps = math.ceil(most / step - 1e-9)
        axes.append([middle + step * index for index in range(-steps, steps + 1)])
    return [Pose(*values) for values in product(*axes)]


class Matcher:
    """Scores guesses against views, by casting each view's beam from each guess."""

    def __init__(self, belief: Belief, rangers: Sequence[Ranger]) -> None:
        self._maze, self._optional_posts = belief.maze, belief.posts.optional
        self._light = belief.darkness.lighting
        self._rangers = {ranger.name: ranger for ranger in rangers}
        self._models = {ranger.name: ranger.scan_model() for ranger in rangers}
        self._settled: _Fits = {}  # those that no later verdict can change
        self._unsettled: _Fits = {}
        self._scene = self._scene_with({})

    def assume(self, verdicts: Mapping[Site, bool]) -> None:
        """Match among these walls. Any other may be there or not, whichever fits better."""
        if verdicts != self._scene.verdicts:
            self._unsettled = {}
            self._scene = self._scene_with(verdicts)

    def _scene_with(self, verdicts: Mapping[Site, bool]) -> Scene:
        return Scene(verdicts, RayCaster(self._maze, verdicts, self._optional_posts), self._light)

    def rank(self, guesses: Sequence[Guess], views: Sequence[View]) -> list[Guess]:
        """Work out the guesses' costs anew. Returns those that are still possible, best first.

        Hopeless guesses are dropped after each view, which saves most of the work.
        """
        tallies = [_GuessCost(guess, self._cost_beforehand(guess), self._light) for guess in guesses]
        for count, view in enumerate(_spread_out(views), start=1):
            for tally, fit in zip(tallies, self._fits([each.guess for each in tallies], view), strict=True):
                tally.add(fit)
            tallies.sort(key=attrgetter("cost"))
            if count > _FIRST_VIEWS:
                del tallies[round(_MOST_GUESSES / self._maze.scale**2) :]
            least = tallies[0].cost
            tallies = [each for each in tallies if each.cost <= least + _HOPELESS]
        return [each.result() for each in tallies]

    def unexplained(self, guess: Guess, views: Sequence[View]) -> dict[str, float]:
        """Find, for each ranger's name, the share of its views that a guess leaves unexplained."""
        missed: dict[str, list[bool]] = {name: [] for name in self._rangers}
        for view in views:
            (fit,) = self._fits([guess], view)
            least = min(fit.costs[index] for index in self._choices_for(fit, guess))
            missed[view.sensor].append(least > _MISSED)
        return {name: statistics.fmean(each) if each else 0.0 for name, each in missed.items()}

    def passed(self, guess: Guess, views: Sequence[View]) -> frozenset[Site]:
        """List the unjudged walls that beams have clearly gone through, if the guess is right."""
        sites = set()
        for view in views:
            pose = guess.pose.then(view.pose).then(self._rangers[view.sensor].mount)
            sites.add(self._models[view.sensor].passed(view.reading, pose, self._scene, guess.darkness))
        return frozenset(filter(None, sites))

    def _choices_for(self, fit: Fit, guess: Guess) -> Sequence[int]:
        """Pick those of a fit's costs that are for a maze as bright as the guess has it."""
        if len(fit.costs) == 1:
            return (0,)
        misses = [abs(darkness - guess.darkness) for darkness in self._light.of_the_maze]
        choices = self._light.choices[misses.index(min(misses))]
        return choices if fit.wall else choices[:1]

    def _cost_beforehand(self, guess: Guess) -> float:
        """Get a guess's prior cost. It is hopeless if the wall that it needs has been judged open."""
        if guess.wall and self._scene.verdicts.get(guess.wall) is False:
            return guess.prior + 2 * _HOPELESS
        return guess.prior

    def _fits(self, guesses: Sequence[Guess], view: View) -> list[Fit]:
        """Find how well each guess explains a view."""
        settled, unsettled = self._settled.setdefault(view, {}), self._unsettled.setdefault(view, {})
        fits = []
        model, sensor = self._models[view.sensor], view.pose.then(self._rangers[view.sensor].mount)
        for guess in guesses:
            fit = settled.get(guess.pose) or unsettled.get(guess.pose)
            if fit is None:
                fit = model.fit(view.reading, guess.pose.then(sensor), self._scene)
                (settled if fit.is_final else unsettled)[guess.pose] = fit
            fits.append(fit)
        return fits


def summarise_light(guesses: Sequence[Guess]) -> tuple[float, dict[Site, float]]:
    """Find the mean darkness of the maze, and the walls that are more likely odd than not, with theirs."""
    weights = [math.exp(guesses[0].cost - guess.cost) for guess in guesses]
    chances: defaultdict[tuple[Site, float], float] = defaultdict(float)
    for guess, weight in zip(guesses, weights, strict=True):
        for site, darkness in guess.odd_walls:
            chances[site, round(darkness, 2)] += weight / sum(weights)
    odd_walls = dict(wall for wall, chance in chances.items() if chance > 1 / 2)
    return statistics.fmean([guess.darkness for guess in guesses], weights), odd_walls


def summarise(guesses: Sequence[Guess], since: Pose, scale: float = 1.0) -> tuple[Pose, Pose]:
    """Find the mean and the standard deviations of the pose, after the move `since` the scan began."""
    weights = [math.exp(guesses[0].cost - guess.cost) for guess in guesses]
    poses = [guess.pose.then(since) for guess in guesses]
    means, deviations = [], []
    for axis, step in enumerate(GRID.scaled(scale)):
        values = [pose[axis] for pose in poses]
        mean = statistics.fmean(values, weights)
        spread = statistics.fmean([(value - mean) ** 2 for value in values], weights)
        means.append(mean)
        deviations.append(math.sqrt(spread + step * step / 4))
    return Pose(*means), Pose(*deviations)
