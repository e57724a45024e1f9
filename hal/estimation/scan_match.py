"""Finding the pose from scratch: score a grid of guesses against all that a look round has shown.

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

from hal.estimation.beam import Beam, LearnedSensor
from hal.estimation.echoes import reflectors
from hal.estimation.rays import Hit, Walls
from hal.estimation.sensor_models import GRAZING, Fan, SensorModel, slant
from hal.estimation.shades import ODD_WALL_COST, Light
from hal.model.body import MazeSection
from hal.model.grid import Site
from hal.model.segments import Pose

GRID = Pose(6.0, 6.0, math.radians(4))
"""The steps between guesses: about the doubt from which the Kalman filter can take over. Small cells have
finer ones."""

# All that follows was tuned in simulation.
_VIEW_MM, _VIEW_ANGLE = 14.0, math.radians(13)  # samples from nearer together than this make one view,
_MOST_SAMPLES = 8  # which keeps its first sample and so many of its latest
_TOLERANCE_MM, _TOLERANCE, _EDGE_TOLERANCE = 3.0, 0.02, 0.08  # deviations: mm, and shares of the reading
_UNEXPLAINED, _UNEXPLAINED_AT_EDGE = 0.002, 0.15  # the likelihood of a reading that misses altogether
_ALMOST = 0.9  # of a sensor's farthest, from which a reading fits "nothing near"
_UNTELLING = 0.5  # the likelihood of any reading, from too near a wall
_FALSE_RANGE = 0.4  # and of a sonar's long range, where nothing is sure to echo
_POST_TOLERANCE = 1.6  # times a wall's, for a sonar
_GUESS_STD = Pose(*(step / 2 for step in GRID))
_SHARED = 0.6  # views share a sensor's errors, so each counts for this much of one
_MISSED = _SHARED * -math.log(0.04)  # a cost from which a view counts as unexplained
_PASSED = 0.78  # of a reading: a wall that would read less than this has not sent it
_DIM_WALL = 1.2  # times that, for a reflective sensor
_MOST_VIEWS, _FIRST_VIEWS, _MOST_GUESSES = 48, 6, 280  # they bound the work of one match
_HOPELESS = 9.0  # a guess that costs this much more than the best is dropped


class View(NamedTuple):
    """What one sensor read from one pose, which counts from where the scan began."""

    sensor: int
    reading: float
    pose: Pose


class Guess(NamedTuple):
    """A pose at which the scan may have begun. Its cost is minus the logarithm of its likelihood."""

    cost: float
    pose: Pose
    prior: float
    wall: Site | None = None
    """One that must be there, if the guess is right."""
    shade: float = 1.0
    """The factor by which this maze's walls then read too far to a reflective sensor, on the whole."""
    odd_walls: tuple[tuple[Site, float], ...] = ()
    """Those that are then darker or brighter than the rest, each with its further factor."""


class _Fit(NamedTuple):
    """How well a pose explains a view, as minus the logarithm of its likelihood."""

    costs: Sequence[float]
    """One for each shade that what was seen may have; just one, unless the sensor is reflective."""
    wall: Site | None = None
    """The wall that was seen, if any."""


_Fits = dict[View, dict[Pose, _Fit]]


class _GuessCost:
    """Adds up a guess's cost, for each shade that the maze may have.

    Each wall counts as usual or as odd, whichever explains all of its views best.
    """

    def __init__(self, guess: Guess, cost: float, light: Light) -> None:
        self.guess, self.cost = guess, cost
        self._light = light
        self._by_maze = [cost + each for each in light.priors]
        self._walls: dict[Site, tuple[Sequence[float], Sequence[float]]] = {}  # by shade; and by the maze's

    def add(self, fit: _Fit) -> None:
        """Count one more view."""
        light, costs = self._light, fit.costs
        if len(costs) == 1:
            added = [costs[0]] * len(light.priors)
        elif not fit.wall:
            added = [costs[usual] for usual, _, _ in light.choices]
        else:
            by_shade, before = self._walls.get(fit.wall) or ([0.0] * len(costs), [0.0] * len(light.priors))
            by_shade = list(map(add, by_shade, costs))
            after = [
                min(by_shade[usual], ODD_WALL_COST + min(by_shade[bright], by_shade[dark]))
                for usual, bright, dark in light.choices
            ]
            self._walls[fit.wall] = by_shade, after
            added = list(map(sub, after, before))
        self._by_maze = list(map(add, self._by_maze, added))
        self.cost = min(self._by_maze)

    def result(self) -> Guess:
        """Give the guess its cost, the mean of its shades, and the odd walls of the best one."""
        light = self._light
        shade = statistics.fmean(light.of_the_maze, [math.exp(self.cost - cost) for cost in self._by_maze])
        usual, *others = light.choices[self._by_maze.index(self.cost)]
        odd_walls = [
            (site, light.shades[other] / light.shades[usual])
            for site, (by_shade, _) in self._walls.items()
            for other in others
            if by_shade[other] + ODD_WALL_COST < by_shade[usual]
        ]
        return self.guess._replace(cost=self.cost, shade=shade, odd_walls=tuple(odd_walls))


class Scan:
    """Ranges, thinned to one view for each little move."""

    def __init__(self, origin: Pose, scale: float = 1.0) -> None:
        self.origin = origin
        """Where it began, by dead reckoning."""
        self._view_mm = scale * _VIEW_MM
        self._groups: dict[int, list[list[View]]] = {}

    def add(self, sensor: int, reading: float, pose: Pose) -> None:
        """Add a reading in mm, taken at this pose by dead reckoning."""
        groups = self._groups.setdefault(sensor, [])
        pose = self.origin.offset_of(pose)
        if not groups or not self._are_near(groups[-1][0].pose, pose):
            groups.append([])
        groups[-1].append(View(sensor, reading, pose))
        del groups[-1][1:-_MOST_SAMPLES]

    def views(self) -> list[View]:
        """Pick the sample with the median reading from each group, so that a wild one is passed over."""
        return [sorted(group)[len(group) // 2] for groups in self._groups.values() for group in groups]

    def _are_near(self, a: Pose, b: Pose) -> bool:
        return math.dist(a[:2], b[:2]) < self._view_mm and abs(a.heading - b.heading) < _VIEW_ANGLE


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

    def __init__(
        self, maze: MazeSection, sensors: Sequence[LearnedSensor], hollow: set[Site], light: Light
    ) -> None:
        """`hollow` holds the posts that may be absent, and `light` the shades that the walls may have."""
        self._light = light
        self._maze, self._sensors, self._hollow = maze, sensors, hollow
        # The mm that are yet to be learned of each sensor: on a square wall, and at one unit of slant.
        self._square_stds = [sensor.std(maze.cell / 2, 1) for sensor in sensors]
        self._slanted_stds = [sensor.std(maze.cell / 2, 1 / math.e) for sensor in sensors]
        self._settled: _Fits = {}  # those that no later verdict can change
        self._unsettled: _Fits = {}
        self._verdicts: Mapping[Site, bool] = {}
        self.assume({})

    def assume(self, walls: Mapping[Site, bool]) -> None:
        """Match among these walls. Any other may be there or not, whichever fits better."""
        if walls != self._verdicts:
            self._unsettled = {}
        self._verdicts = walls
        self._walls = Walls(self._maze, walls, self._hollow)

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

    def unexplained(self, guess: Guess, views: Sequence[View]) -> list[float]:
        """Find, for each sensor, the share of its views that a guess leaves unexplained."""
        missed: list[list[bool]] = [[] for _ in self._sensors]
        for view in views:
            (fit,) = self._fits([guess], view)
            missed[view.sensor].append(
                min(fit.costs[index] for index in self._shades_of(fit, guess)) > _MISSED
            )
        return [statistics.fmean(each) if each else 0.0 for each in missed]

    def passed(self, guess: Guess, views: Sequence[View]) -> frozenset[Site]:
        """List the unjudged walls that beams have clearly gone through, if the guess is right."""
        sites = set()
        for view in views:
            sensor = self._sensors[view.sensor]
            x, y, angle = guess.pose.then(view.pose).then(sensor.mount)
            hit = self._walls.cast(x, y, angle, sensor.model.farthest)
            if hit and not hit.known and hit.inset > 0 and not sensor.is_sonar:
                reading = sensor.unshaded(min(view.reading, sensor.model.farthest), _DIM_WALL * guess.shade)
                if _has_passed(sensor.model, reading, hit):
                    sites.add(hit.site)
        return frozenset(sites)

    def _shades_of(self, fit: _Fit, guess: Guess) -> Sequence[int]:
        """Pick those of a fit's costs that are for a maze as bright as the guess has it."""
        if len(fit.costs) == 1:
            return (0,)
        misses = [abs(shade - guess.shade) for shade in self._light.of_the_maze]
        choices = self._light.choices[misses.index(min(misses))]
        return choices if fit.wall else choices[:1]

    def _cost_beforehand(self, guess: Guess) -> float:
        """Get a guess's prior cost. It is hopeless if the wall that it needs has been judged open."""
        if guess.wall and self._verdicts.get(guess.wall) is False:
            return guess.prior + 2 * _HOPELESS
        return guess.prior

    def _fits(self, guesses: Sequence[Guess], view: View) -> list[_Fit]:
        """Find how well each guess explains a view."""
        settled, unsettled = self._settled.setdefault(view, {}), self._unsettled.setdefault(view, {})
        fits = []
        learned = self._sensors[view.sensor]
        sensor = view.pose.then(learned.mount)
        weigh = self._weigh_echo if learned.is_sonar else self._weigh_rays
        for guess in guesses:
            fit = settled.get(guess.pose) or unsettled.get(guess.pose)
            if fit is None:
                fit, known = weigh(view, guess.pose.then(sensor))
                (settled if known else unsettled)[guess.pose] = fit
            fits.append(fit)
        return fits

    def _weigh_rays(self, view: View, sensor: Pose) -> tuple[_Fit, bool]:
        """Find how well this pose explains an optical sensor's view, and whether that is final."""
        learned = self._sensors[view.sensor]
        reading = view.reading if view.reading < learned.model.farthest else math.inf
        fan, known = self._fan(view.sensor, reading, sensor)
        fit = self._fit(view, fan)
        if known or not learned.model.goes_by_brightness or reading == math.inf:
            return fit, known
        # The beam may as well have stopped at a dark wall that it seems to have passed.
        dark_fan, _ = self._fan(view.sensor, learned.unshaded(reading, max(self._light.shades)), sensor)
        if dark_fan == fan:
            return fit, known
        dark = self._fit(view, dark_fan)
        return _Fit(list(map(min, fit.costs, dark.costs)), dark.wall), known

    def _weigh_echo(self, view: View, sensor: Pose) -> tuple[_Fit, bool]:
        """Find how well this pose explains a sonar's view, and whether that is final."""
        learned, maze = self._sensors[view.sensor], self._maze
        reach = learned.model.farthest
        reading = min(view.reading, reach)
        likelihood, known, passed_any = 0.0, True, reading == reach
        for each in reflectors(maze, self._verdicts, Beam(*sensor, _GUESS_STD), reading + maze.cell / 4):
            wall = self._verdicts.get(each.site)
            known = known and (wall is not None or not each.is_face)
            expected = learned.expected(each.distance, 1.0)
            deviation = math.hypot(_TOLERANCE_MM + _TOLERANCE * expected, self._square_stds[view.sensor])
            miss = (reading - expected) / (deviation if each.is_face else _POST_TOLERANCE * deviation)
            if wall is not False and reading < reach:
                likelihood = max(likelihood, math.exp(-miss * miss / 2))
            if wall and each.sure and miss > 0:
                return _Fit([_cost(max(likelihood, _UNEXPLAINED))]), known
            passed_any = passed_any or reading > expected + maze.cell / 6
        # Where no wall must echo, a long range may be a false one.
        return _Fit([_cost(max(likelihood, _FALSE_RANGE if passed_any else _UNEXPLAINED))]), known

    def _fan(self, sensor: int, reading: float, beam: Pose) -> tuple[Fan, bool]:
        """Cast the beam's axis and, near an edge, its two sides. Also returns whether all hits are known."""
        model, (x, y, angle) = self._sensors[sensor].model, beam
        spread = max(model.width / 3, GRID.heading)
        axis, known = self._cast(model, reading, x, y, angle)
        if axis and axis.inset * axis.cos_incidence > 1.5 * spread * axis.distance:
            return [axis], known
        right, right_known = self._cast(model, reading, x, y, angle - spread)
        left, left_known = self._cast(model, reading, x, y, angle + spread)
        return [axis, right, left], known and right_known and left_known

    def _cast(
        self, model: SensorModel, reading: float, x: float, y: float, angle: float
    ) -> tuple[Hit | None, bool]:
        """Cast a ray, and tell whether its hit is known. An unjudged wall is open if the beam passed it."""
        hit = self._walls.cast(x, y, angle, model.horizon)
        known = not hit or hit.known
        while hit and not hit.known and _has_passed(model, reading, hit):
            hit = self._walls.cast(x, y, angle, model.horizon, beyond=hit.distance)
        return hit, known

    def _fit(self, view: View, fan: Fan) -> _Fit:
        """Find the cost of a view whose beam is this fan, with its axis first.

        Its likelihood is a bell curve round the expected reading, on a floor that allows for wild ones.
        """
        sensor = self._sensors[view.sensor]
        model, hits = sensor.model, [hit for hit in fan if hit]
        shades = self._light.shades if model.goes_by_brightness else (1.0,)
        if not hits:
            return _Fit(
                [_cost(1.0 if view.reading > _ALMOST * model.farthest else _UNEXPLAINED)] * len(shades)
            )
        nearest = min(hits)
        if nearest.distance < model.nearest:
            return _Fit([_cost(_UNTELLING)] * len(shades))

        ideal = model.reading(fan if model.rays > 1 else fan[:1])
        usual = sensor.expected(ideal, nearest.cos_incidence)
        flat = len(hits) == len(fan) and all(hit.face == nearest.face for hit in hits)
        share = _TOLERANCE + model.surface_error + (0 if flat else _EDGE_TOLERANCE)
        # On a slanted wall, the coarse steps of heading between the guesses add to it.
        share += (
            GRID.heading * (1 - nearest.cos_incidence) * model.stretch(max(nearest.cos_incidence, GRAZING))
        )
        square, slanted = self._square_stds[view.sensor], self._slanted_stds[view.sensor]
        unlearned = square + (slanted - square) * slant(nearest.cos_incidence)
        floor = _UNEXPLAINED if flat else _UNEXPLAINED_AT_EDGE
        reading, offset, costs = min(view.reading, model.farthest), model.spec.offset, []
        for shade in shades:
            expected = min(offset + shade * (usual - offset), model.farthest)
            miss = (reading - expected) / math.hypot(
                _TOLERANCE_MM * self._maze.scale + share * expected, unlearned
            )
            costs.append(_cost(floor + (1 - floor) * math.exp(-miss * miss / 2)))
        return _Fit(costs, next((hit.site for hit in hits if hit.inset > 0), None))


def _cost(likelihood: float) -> float:
    return -_SHARED * math.log(likelihood)


def _has_passed(model: SensorModel, reading: float, hit: Hit) -> bool:
    """Tell whether a reading is too long to have come from this hit."""
    return hit.distance * model.stretch(hit.cos_incidence) < _PASSED * reading


def summarise_light(guesses: Sequence[Guess]) -> tuple[float, dict[Site, float]]:
    """Find the mean shade of the maze, and the walls that are more likely odd than not, with theirs."""
    weights = [math.exp(guesses[0].cost - guess.cost) for guess in guesses]
    chances: defaultdict[tuple[Site, float], float] = defaultdict(float)
    for guess, weight in zip(guesses, weights, strict=True):
        for site, shade in guess.odd_walls:
            chances[site, round(shade, 2)] += weight / sum(weights)
    odd_walls = dict(wall for wall, chance in chances.items() if chance > 1 / 2)
    return statistics.fmean([guess.shade for guess in guesses], weights), odd_walls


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
