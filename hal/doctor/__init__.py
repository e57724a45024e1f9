"""The checks of `robot doctor`: the computer, the wiring and each part."""
