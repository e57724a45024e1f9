"""What several inputs of one robot have in common, such as a pin."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from hal.drivers.host import Host

Common = TypeVar("Common")

_by_host: WeakKeyDictionary[Host, dict[Hashable, Any]] = WeakKeyDictionary()


def shared(host: Host, key: Hashable, make: Callable[[], Common]) -> Common:
    """Return the one thing of this key on this host. The first to ask makes it, and `close` forgets it."""
    things: dict[Hashable, Common] = _by_host.setdefault(host, {})
    if key not in things:
        things[key] = make()
        host.on_close(things.clear)
    return things[key]
