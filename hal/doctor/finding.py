"""The outcome of one of the doctor's checks."""

from typing import NamedTuple


class Finding(NamedTuple):
    """What a check found, and what to do about it."""

    what: str
    cure: str | None = None
    """The fix, or None if all is well."""
    checked: bool = True
    """False if the check was skipped, or could not run."""
    blocking: bool = False
    """Whether the robot cannot be opened until it is fixed."""
