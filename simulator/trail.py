"""Where the body has just been, for sensors whose samples are of the past."""

from bisect import bisect

BodyPose = tuple[float, float, float]
"""x and y in mm, and the heading in radians."""

_KEPT_SECONDS = 1.0
_TRIM_AT = 2000  # poses


class Trail:
    def __init__(self, time: float, pose: BodyPose) -> None:
        self._times, self._poses = [time], [pose]

    def add(self, time: float, pose: BodyPose) -> None:
        self._times.append(time)
        self._poses.append(pose)
        if len(self._times) > _TRIM_AT:
            old = bisect(self._times, time - _KEPT_SECONDS)
            del self._times[:old], self._poses[:old]

    def at(self, time: float) -> BodyPose:
        """The pose at that time, interpolated. Beyond either end of the trail it is that end's."""
        times, after = self._times, bisect(self._times, time)
        if after == 0:
            return self._poses[0]
        if after == len(times):
            return self._poses[-1]
        share = (time - times[after - 1]) / (times[after] - times[after - 1])
        (x0, y0, heading0), (x1, y1, heading1) = self._poses[after - 1], self._poses[after]
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0), heading0 + share * (heading1 - heading0)
