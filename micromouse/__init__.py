"""The one place where controller, hal and simulator are joined: the commands and the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from micromouse.api import race, record, write_page

__all__ = ["race", "record", "write_page"]


def __getattr__(name: str) -> object:
    """Import the API when it is first used. On a Pi that takes seconds, which `--help` must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'micromouse' has no attribute {name!r}")
    return getattr(import_module("micromouse.api"), name)
