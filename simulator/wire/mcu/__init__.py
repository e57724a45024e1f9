"""A virtual microcontroller, which runs the source in `firmware/` as it ships."""
