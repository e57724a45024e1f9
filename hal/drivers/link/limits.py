"""What plans for our firmware must allow for."""

TICK_SECONDS = 0.005
"""The period of its wheel loop."""
FULL_DUTY = 0xFFFF
FASTEST_RATE = 50
"""The most plans in a second. More would not fit on a UART, or leave the microcontroller its time."""
LONGEST_BRAKING_SECONDS = 0.6
"""For which a frame has room at that rate, even if no set-point can be left out."""
SLEW = 1.28
"""Times the file's grip: the most by which the firmware is told to change a wheel's speed."""
