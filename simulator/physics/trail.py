"""Where the body has just been, for sensors whose samples are of the past."""

from bisect import bisect

BodyPose = tuple[float, float, float]
"""x and y in mm, and the heading in radians."""

# Judgements: keep far more than a sensor's usual latency, and trim seldom.
_KEPT_SECONDS = 1.0
_TRIM_AT = 2000  # poses


class Trail:
    """The body's recent poses, each with its time in seconds."""

    def __init__(self, time: float, pose: BodyPose) -> None:
        self._times = [time]
        self._poses = [pose]

    def add(self, time: float, pose: BodyPose) -> None:
        """Append the newest pose, and now and then forget old ones."""
        self._times.append(time)
        self._poses.append(pose)
        if len(self._times) > _TRIM_AT:
            old = bisect(self._times, time - _KEPT_SECONDS)
            del self._times[:old], self._poses[:old]

    def at(self, time: float) -> BodyPose:
        """Interpolate the pose at that time. Beyond either end of the trail it is that end's."""
        times = self._times
        after = bisect(times, time)
        if after == 0:
            return self._poses[0]
        if after == len(times):
            return self._poses[-1]
        share = (time - times[after - 1]) / (times[after] - times[after - 1])
        x0, y0, heading0 = self._poses[after - 1]
        x1, y1, heading1 = self._poses[after]
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0), heading0 + share * (heading1 - heading0)
