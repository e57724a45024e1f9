"""The process in which somebody else's program runs: a solver, or an mms algorithm."""

import os
import shutil
import signal
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hal import system


class Process(subprocess.Popen[bytes]):
    """A process that can be ended together with every process that it has started."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str] = os.environ, **options: Any) -> None:
        """Start the command in a process group of its own. The options are those of `Popen`."""
        self._mark = uuid.uuid4().hex
        marked = {**env, "MICROMOUSE_JUDGED": self._mark}
        program = shutil.which(command[0]) or command[0]  # Windows would look beside our Python first
        super().__init__([program, *command[1:]], env=marked, **system.OWN_GROUP, **options)
        self._group = system.ProcessGroup(self.pid)

    def __exit__(self, *error: Any) -> None:
        self.end()
        super().__exit__(*error)

    def end(self) -> None:
        """Kill the process group. On Linux, a child that has left it is found by the mark it inherited."""
        self._group.kill()
        self.kill()  # even if it could not be put in a group
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if self._mark.encode() in environment.read_bytes():
                    os.kill(int(environment.parent.name), system.KILL)
        self.wait()

    def describe_exit(self) -> str:
        """Say how the process has ended, such as "exited" or "died of SIGSEGV"."""
        status = self.returncode
        if status < 0:
            names = {number.value: number.name for number in signal.Signals}
            return f"died of {names.get(-status, f'signal {-status}')}"
        return f"died with status {status}" if status else "exited"
