"""The filter's update by a wall range: whether the sample can be used, and how well it agrees."""

from enum import Enum, auto

from hal.estimation.beam import Beam, LearnedSensor, Sample
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.range_prediction import EDGE_MM, Linearisation, RangePrediction
from hal.estimation.rays import Walls
from hal.estimation.shades import BRIGHTEST_SHADE
from hal.model.grid import Site, is_post

# Tuned in simulation.
_CLEARLY_NEARER = 0.7  # of a distance
_NEAREST_FIT = 0.85  # of what the nearest wall that could be there would read
_ALMOST = 0.93  # of the reach, from which a prediction is as good as "nothing near"


class Agreement(Enum):
    """How a reading sits with the pose and the known walls."""

    AGREES = auto()
    AGREES_AT_AN_EDGE = auto()
    MOVES_AN_EDGE = auto()
    """Nothing was seen where something was due, which a small error of the pose explains."""
    SAYS_NOTHING = auto()
    MISSES_AN_EDGE = auto()
    MISSES_A_WALL = auto()
    TOO_NEAR = auto()


class RangeUpdate:
    """The use of one sample. `apply` it once."""

    def __init__(self, walls: Walls, sensor: LearnedSensor, sample: Sample, beam: Beam) -> None:
        self.awaits: Site | None = None
        """After `apply`: the wall, if any, whose verdict is needed before the sample can be used."""
        self._sensor, self._model = sensor, sensor.model
        self._sample, self._beam = sample, beam
        self._reading = min(sample.reading, sensor.model.farthest)
        self._prediction = RangePrediction(walls, sensor, beam, self._reading)

    def apply(self, estimate: PoseFilter) -> Agreement:
        """Correct the filter, if the known walls predict the reading and it is no outlier."""
        prediction, model = self._prediction, self._model
        nearest = prediction.nearest
        if not nearest or nearest.distance > model.reach:
            return self._against_nothing()
        if nearest.distance < model.nearest:
            return Agreement.SAYS_NOTHING

        line, plain = prediction.linearise()
        unjudged = prediction.unjudged(line)
        if unjudged and not self._needs_no_verdict(line):
            return self._without_verdict(unjudged.site)
        at_a_step = not prediction.flat and abs(line.by_angle) >= model.farthest
        if line.there > _ALMOST * model.farthest and not at_a_step:
            return self._against_nothing()

        H, R = prediction.jacobian_and_noise(line, self._sample, estimate.pose)
        innovation = self._reading - line.expected
        if not estimate.correct_by_sample(innovation, H, R, self._sample.motion):
            return self._outlier(innovation)
        if self._overlooks(plain):
            return Agreement.MOVES_AN_EDGE
        return Agreement.AGREES if prediction.flat else Agreement.AGREES_AT_AN_EDGE

    def _against_nothing(self) -> Agreement:
        """Judge a reading where nothing should be near."""
        if self._reading < _CLEARLY_NEARER * self._model.reach:
            return Agreement.TOO_NEAR
        return Agreement.SAYS_NOTHING

    def _overlooks(self, distance: float) -> bool:
        """Tell whether the sensor saw nothing, though something this many mm away is well in reach."""
        farthest = self._model.farthest
        return self._reading == farthest and distance < _CLEARLY_NEARER * farthest

    def _needs_no_verdict(self, line: Linearisation) -> bool:
        """Tell whether one wall fills the fan, and nothing else could have answered from so near."""
        if self._model.goes_by_brightness:  # the wall's shade is yet to be measured
            return False
        near = min(line.expected / _NEAREST_FIT, _CLEARLY_NEARER * self._model.farthest)
        return self._prediction.meets_one_wall and self._reading < near

    def _without_verdict(self, site: Site) -> Agreement:
        """Judge a reading that contradicts the belief whatever the verdict on `site`, or else await that."""
        axis, nearest = self._prediction.axis, self._prediction.nearest
        assert nearest
        if axis and axis.known and self._overlooks(axis.distance):
            return Agreement.MOVES_AN_EDGE
        least = _NEAREST_FIT * self._sensor.expected(self._model.reading([nearest]), nearest.cos_incidence)
        if self._model.goes_by_brightness:
            least *= BRIGHTEST_SHADE
        if self._reading < least - 2 * self._beam.place_std - EDGE_MM:
            return Agreement.TOO_NEAR
        self.awaits = site
        return Agreement.SAYS_NOTHING

    def _outlier(self, innovation: float) -> Agreement:
        nearest = self._prediction.nearest
        assert nearest
        if not self._prediction.flat:
            return Agreement.MISSES_AN_EDGE
        if innovation < 0:
            return Agreement.TOO_NEAR
        # A thick post is as flat as a wall, but one glimpse has been enough to believe in it.
        return Agreement.MISSES_AN_EDGE if is_post(nearest.site) else Agreement.MISSES_A_WALL
