"""One program to a robot. The kernel frees the lock when its holder ends, however that happens."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hal.errors import RobotFault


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
    import fcntl  # here, so that the package can be imported on Windows

    name = os.path.realpath(address) if os.path.exists(address) else address
    digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
    path = Path(tempfile.gettempdir(), f"micromouse-{digest}.lock")
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o666)  # the next program may be another user's
    with open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = file.read()
            raise RobotInUse(address, int(holder) if holder.isdigit() else None) from None
        file.truncate()
        print(os.getpid(), end="", file=file, flush=True)
        yield
