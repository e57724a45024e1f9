"""A body that obeys a follower at once, and a ramp of speeds for wheels."""

import math

from hal import load_robot
from hal.motion.follower import Follower, Velocity

ROBOT = load_robot()
LIMITS, PERIOD = ROBOT.limits, 0.01


def follower_of(*path, board=LIMITS):
    follower = Follower(LIMITS, ROBOT.wheels.track, PERIOD, board)
    follower.path.extend(path)
    return follower


def steer(follower, pose):
    """Make one step, with a body that moves as it was last told to."""
    return follower.step(pose, Velocity(follower.speed, follower.turn_rate))


def drive(follower, pose, steps=math.inf):
    """Returns the poses, the speeds and the turn rates, until the path ends or after so many steps."""
    poses, speeds, rates = [pose], [follower.speed], [follower.turn_rate]
    while follower.path and len(poses) <= steps:
        assert len(poses) < 1500
        speed, rate = steer(follower, poses[-1])
        poses.append(poses[-1].advanced((speed + speeds[-1]) / 2 * PERIOD, (rate + rates[-1]) / 2 * PERIOD))
        speeds.append(speed)
        rates.append(rate)
    return poses, speeds, rates


def ramp(top, steps=150):
    return [math.copysign(min(20 * step, abs(top)), top) for step in range(steps)]
