"""The program on the robot's microcontroller, in MicroPython. docs/protocol.md says what it must do.

Once it has been set up it allocates nothing, so that no garbage collection holds up a tick. So what runs in a
tick uses no floats, slices or tuples, and keeps its integers within 31 bits.
"""
