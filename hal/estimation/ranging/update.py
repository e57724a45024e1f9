"""The filter's update by a wall range: whether the sample can be used, and how well it agrees."""

from hal.estimation.noise import SIGMAS
from hal.estimation.ranging.beam_model import WELL_IN_REACH, BeamModel
from hal.estimation.ranging.prediction import EDGE_MM, Linearisation, RangePrediction
from hal.estimation.ranging.ranger import Agreement, Beam, Sample
from hal.model.grid import Site, is_post

# Tuned in simulation.
_CLEARLY_NEARER = 0.7  # of a distance
_NEAREST_FIT = 0.85  # of what the nearest wall that could be there would read


class RangeUpdate:
    """The use of one sample. `apply` it once."""

    def __init__(self, sensor: BeamModel, sample: Sample, beam: Beam) -> None:
        self.awaits: Site | None = None
        """After `apply`: the wall, if any, whose verdict is needed before the sample can be used."""
        self._sensor = sensor
        self._sample, self._beam = sample, beam
        self._reading = min(sample.reading, sensor.farthest)
        self._prediction = RangePrediction(sensor, beam, self._reading)

    def apply(self) -> Agreement:
        """Correct the filter, if the known walls predict the reading and it is no outlier."""
        prediction, sensor = self._prediction, self._sensor
        nearest = prediction.nearest
        if not nearest or nearest.distance > sensor.reach:
            return self._against_nothing()
        if nearest.distance < sensor.nearest:
            return Agreement.SAYS_NOTHING

        line, plain = prediction.linearise()
        unjudged = prediction.unjudged(line)
        if unjudged and not self._needs_no_verdict(line):
            return self._without_verdict(unjudged.site)
        at_a_step = not prediction.flat and abs(line.by_angle) >= sensor.farthest
        if line.there > WELL_IN_REACH * sensor.farthest and not at_a_step:
            return self._against_nothing()

        H, R = prediction.jacobian_and_noise(line, self._sample)
        innovation = self._reading - line.expected
        if not sensor.belief.pose_filter.correct_by_sample(innovation, H, R, self._sample.motion):
            return self._outlier(innovation)
        if self._overlooks(plain):
            return Agreement.MOVES_AN_EDGE
        return Agreement.AGREES if prediction.flat else Agreement.AGREES_AT_AN_EDGE

    def _against_nothing(self) -> Agreement:
        """Judge a reading where nothing should be near."""
        if self._reading < _CLEARLY_NEARER * self._sensor.reach:
            return Agreement.TOO_NEAR
        return Agreement.SAYS_NOTHING

    def _overlooks(self, distance: float) -> bool:
        """Tell whether the sensor saw nothing, though something this many mm away is well in reach."""
        farthest = self._sensor.farthest
        return self._reading == farthest and distance < _CLEARLY_NEARER * farthest

    def _needs_no_verdict(self, line: Linearisation) -> bool:
        """Tell whether one wall fills the fan, and nothing else could have answered from so near."""
        if self._sensor.least_darkness < 1:  # a bright wall behind this one could read as near
            return False
        near = min(line.expected / _NEAREST_FIT, _CLEARLY_NEARER * self._sensor.farthest)
        return self._prediction.meets_one_wall and self._reading < near

    def _without_verdict(self, site: Site) -> Agreement:
        """Judge a reading that contradicts the belief whatever the verdict on `site`, or else await that."""
        axis, nearest = self._prediction.axis, self._prediction.nearest
        assert nearest
        if axis and axis.known and self._overlooks(axis.distance):
            return Agreement.MOVES_AN_EDGE
        least = _NEAREST_FIT * self._sensor.expected(self._sensor.reading([nearest]), nearest.cos_incidence)
        least *= self._sensor.least_darkness
        if self._reading < least - SIGMAS * self._beam.place_std - EDGE_MM:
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
