"""One wheel's speed loop, in whole numbers: µm, mm/s, µs and µV. docs/motion.md derives it.

Its state is one array, which viper code reads many times faster than attributes.
"""

from array import array

import micropython
from micropython import const

from .numbers import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .viper import ptr32

# The places in that array. First the constants, as the host sends them:
_COUNT_NM = const(0)
_PER_SPEED = const(1)
_PER_CHANGE = const(2)  # of the speed, in a tick
_PER_LAG = const(3)
_PER_LAG_RATE = const(4)
_STATED_FRICTION = const(5)
MOST_VOLTS = const(6)
_STALL_VOLTS = const(7)
# Then what changes:
SPEED = const(8)  # the set-point at this tick
_NEXT_SPEED = const(9)
LAG = const(10)
_LAG_RATE = const(11)
VOLTS = const(12)
_IN_COUNT = const(13)  # how far the wheel is taken to be past its last edge
_BOOST = const(14)  # the factor on the feedforward, as learned, in millionths
_FRICTION = const(15)  # as learned
_STILL_TICKS = const(16)
_SIZE = const(17)

# Tuned in simulation.
_STICTION_SPEED = const(25)  # mm/s at which all of the friction is made up for
_CATCHING_UP = const(10)  # mm/s for each mm of lag: a wheel that stands but trails counts as moving
_RATE_SMOOTHING = const(2)  # ticks
_RIPPLE_SPEED = const(400)  # mm/s from which the damping falls, or an encoder's ripple would use up the grip
_LEARNING = const(15)  # thousandths in a tick
_LEAST_BOOST = const(600_000)
_MOST_BOOST = const(1_700_000)
_MOST_EXTRA_FRICTION = const(1_000_000)

# A wheel has stalled if it trails by more than this, or gives no count in so many ticks of hard driving.
_WORST_LAG = const(40_000)
_STALL_TICKS = const(60)


def new_loop(constants: tuple[int, ...]) -> ptr32:
    """Make the state of a wheel at rest."""
    loop = array("i", list(constants) + [0] * (_SIZE - len(constants)))
    loop[_IN_COUNT] = loop[_COUNT_NM] // 2000
    loop[_BOOST] = 1_000_000
    loop[_FRICTION] = loop[_STATED_FRICTION]
    return loop


def release(loop: ptr32) -> None:
    """Forget the set-point and the lag. What has been learned of the motor stays."""
    loop[SPEED] = loop[_NEXT_SPEED] = loop[LAG] = loop[_LAG_RATE] = 0


@micropython.viper
def _signed(value: int) -> int:
    """Give a number from the array its sign, which viper code on a 64-bit computer reads it without."""
    return ((value + 0x08000000) & 0x0FFFFFFF) - 0x08000000


@micropython.viper
def observe(loop: ptr32, counts: int, elapsed: int) -> bool:
    """Update the lag by the counts of the last `elapsed` µs. Tells whether the wheel has stalled.

    Between two edges the wheel is taken to follow its set-point. So the lag changes only by what the counts
    contradict, and coarse ones do not shake the motor.
    """
    speed, next_speed = int(_signed(loop[SPEED])), int(_signed(loop[_NEXT_SPEED]))
    due = ((speed + next_speed) * elapsed + 1000) // 2000
    in_count = loop[_IN_COUNT] + due - (counts * loop[_COUNT_NM] + 500) // 1000
    loop[SPEED] = next_speed
    loop[_IN_COUNT] = int(within(in_count, 0, loop[_COUNT_NM] // 1000))

    fallen_behind = in_count - loop[_IN_COUNT]
    lag, lag_rate = int(_signed(loop[LAG])) + fallen_behind, int(_signed(loop[_LAG_RATE]))
    loop[LAG] = lag
    loop[_LAG_RATE] = lag_rate + (1000 * fallen_behind // elapsed - lag_rate + 1) // _RATE_SMOOTHING

    volts = int(_signed(loop[VOLTS]))
    if counts == 0 and (volts > loop[_STALL_VOLTS] or volts + loop[_STALL_VOLTS] < 0):
        loop[_STILL_TICKS] += 1
    else:
        loop[_STILL_TICKS] = 0
    return loop[_STILL_TICKS] > _STALL_TICKS or lag > _WORST_LAG or lag < -_WORST_LAG


@micropython.viper
def follow(loop: ptr32, change: int, traction: int) -> int:
    """Work out the volts that change the speed by so many mm/s until the next tick.

    `traction` is the most change that the tyre can take: a spinning wheel cannot be controlled. Returns the
    way in which the wheel should be turning, by its sign.
    """
    most, per_change = loop[MOST_VOLTS], loop[_PER_CHANGE]
    speed, lag = int(_signed(loop[SPEED])), int(_signed(loop[LAG]))
    loop[_NEXT_SPEED] = speed + change
    feedforward = loop[_PER_SPEED] * speed + per_change * change
    pace = speed if speed > 0 else 0 - speed
    lag_rate = int(_signed(loop[_LAG_RATE]))
    if pace > _RIPPLE_SPEED:
        lag_rate = lag_rate * _RIPPLE_SPEED // pace
    feedback = loop[_PER_LAG] * lag + loop[_PER_LAG_RATE] * lag_rate
    feedback = int(within(feedback, 0 - most, most))
    moving = speed + change // 2 + _CATCHING_UP * lag // 1000
    direction = int(within(moving, -_STICTION_SPEED, _STICTION_SPEED))

    # Lasting feedback shifts into the motor's gain and friction, by normalised least mean squares.
    centivolts = feedforward // 10_000
    lesson = _LEARNING * feedback // (1000 + centivolts * centivolts // 10)
    loop[_BOOST] = int(within(loop[_BOOST] + lesson * centivolts // 100, _LEAST_BOOST, _MOST_BOOST))
    friction = loop[_FRICTION] + lesson * direction // (2 * _STICTION_SPEED)
    loop[_FRICTION] = int(within(friction, 0, loop[_STATED_FRICTION] + _MOST_EXTRA_FRICTION))

    volts = feedforward // 1000 * (loop[_BOOST] // 1000) + loop[_FRICTION] * direction // _STICTION_SPEED
    volts += int(within(feedback, (0 - traction - change) * per_change, (traction - change) * per_change))
    loop[VOLTS] = int(within(volts, 0 - most, most))
    return direction
