"""The outcome of one of the doctor's checks."""

from typing import NamedTuple


class Finding(NamedTuple):
    what: str
    cure: str | None = None
    """None if all is well."""
    checked: bool = True
