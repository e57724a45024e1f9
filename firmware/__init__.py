"""The program on the robot's microcontroller, in MicroPython. docs/protocol.md says what it must do.

Once it has been set up it allocates nothing, so that no garbage collection holds up a tick. So what runs in a
tick uses no floats, slices or tuples, and keeps its integers within 31 bits.

It must also be quick. A `property` would make every attribute of its class five times slower, so there is
none. Loops over bytes, and the wheel loop, are compiled by `@micropython.viper`: there an `int` has 32 bits,
a `ptr8` or `ptr32` indexes a buffer unchecked, and a function cannot be annotated as returning None.
"""
