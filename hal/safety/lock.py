"""One program to a robot. The kernel frees the lock when its holder ends, however that happens."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hal import system
from hal.errors import RobotFault

_NUMBER_BYTES = 20  # enough for the number of any process


class RobotInUse(RobotFault):
    """Another program has the robot: `process`, if that is known."""

    def __init__(self, address: str, process: int | None) -> None:
        super().__init__(
            f"Another program (process {process or 'unknown'}) is using this robot ({address}). "
            "Let it finish, or end it with `micromouse robot stop --robot FILE`."
        )
        self.process = process


@contextmanager
def exclusive(address: str) -> Iterator[None]:
    """Hold the lock of the robot at this address meanwhile, or raise `RobotInUse`."""
    digest = hashlib.sha256(os.fsencode(system.port_name(address))).hexdigest()[:16]
    path = Path(tempfile.gettempdir(), f"micromouse-{digest}.lock")
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o666)  # the next program may be another user's
    with open(system.open_shared(path), "r+b", buffering=0) as file:
        if not system.try_to_lock(file.fileno()):
            holder = file.read(_NUMBER_BYTES)
            raise RobotInUse(address, int(holder) if holder.isdigit() else None)
        file.truncate()
        file.write(str(os.getpid()).encode())
        yield
