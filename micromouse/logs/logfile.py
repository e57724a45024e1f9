"""Writing logs as JSON Lines: a header, then a record a line."""

import math
import os
import shutil
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from hal.journal.records import EndRecord, Record
from micromouse.logs.encoding import LogHeader, compact_json, header_to_json, to_json

# For the logs that real runs keep by default: about 40 minutes each, and little of a Pi's card in all.
FILE_BYTES, FOLDER_BYTES = 50_000_000, 200_000_000

_BATCH = 500  # records that are gathered before a write, where no thread does the writing
WRITE_EVERY_SECONDS = 0.05  # so little is lost at a power cut
_BACKLOG = 30_000  # records that may wait for a slow card: some minutes' worth
_CLOSING_SECONDS = 5.0
_TAIL_BYTES = 1_000_000  # of a log: enough to hold its last record


class LogWriter:
    """A journal that writes a log. Trouble with the disk ends the log, never the run.

    An earlier log of the same name is set aside meanwhile, and is put back unless the new one is whole.
    """

    def __init__(self, path: Path, header: LogHeader, blocking: bool, most_bytes: float = math.inf) -> None:
        """With `blocking`, the caller waits for the disk. Otherwise a thread does the writing."""
        self.path = path
        """Where the log is. One that ends early makes way for the earlier log."""
        self.trouble = ""
        """Why the log has ended early, if it has."""
        self.earlier_kept: Path | None = None
        """The earlier log, if it has been put back."""
        self.begun = False
        """Whether the file has been touched. A run that never begins must not cost an earlier log."""
        self._earlier: Path | None = None
        self._file = path.open("ab", buffering=0)
        self._header, self._patient, self._room = header, blocking, most_bytes
        self._waiting: deque[Record] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="log", daemon=True)
        if not blocking:
            self._thread.start()

    def __call__(self, record: Record) -> None:
        if self.trouble:
            return
        self._waiting.append(record)
        if self._patient and len(self._waiting) > _BATCH:
            self.write()
        elif len(self._waiting) > _BACKLOG:
            self.trouble = "the disk is too slow"

    def close(self) -> None:
        """Write what is left, and close the file."""
        self._closing.set()
        if self._patient:
            self._run()
        else:
            self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._closing.wait(WRITE_EVERY_SECONDS):
            self.write()
        self.write()
        try:
            with self._file:
                if self._earlier:
                    os.fsync(self._file.fileno())  # some disks admit only now that they are full
        except OSError as error:
            self._end(str(error.strerror))
        if self._earlier:
            with suppress(OSError):  # then both logs stay where they are
                self._keep_or_drop(self._earlier)

    def _set_earlier_aside(self) -> None:
        """Move an earlier log out of the way, and open an empty file with its name and permissions.

        If a killed run has left a log set aside, that whole log is kept rather than the killed run's own.
        """
        path = self.path.resolve()
        aside = path.with_name(f".{path.name}.earlier")
        was_killed = aside.is_file() and not _is_whole(path)
        if not (was_killed or path.stat().st_size):
            return
        self._file.close()  # Windows renames no open file
        if was_killed:
            _put_back(aside, path)
        self._earlier = path.replace(aside)
        self._file = path.open("ab", buffering=0)
        shutil.copymode(self._earlier, path)

    def _keep_or_drop(self, earlier: Path) -> None:
        """Delete the earlier log if the new one is whole. Otherwise give it back its name."""
        if not self.trouble:
            earlier.unlink()
            return
        path = self.path.resolve()
        self.path = _put_back(earlier, path) or self.path
        self.earlier_kept = path

    def write(self) -> None:
        """Write the records that are waiting; before the first, the header."""
        records = [self._waiting.popleft() for _ in range(len(self._waiting))]
        lines = [to_json(record) for record in records]
        try:
            if not self.begun:
                if all(isinstance(record, EndRecord) for record in records):
                    return
                self.begun = True
                lines.insert(0, header_to_json(self._header))
                if self.path.is_file():
                    self._set_earlier_aside()
            data = "".join(compact_json(line) + "\n" for line in lines).encode()
            if len(data) <= self._room and self._file.write(data) == len(data):
                self._room -= len(data)
            else:
                self._end("it has no more room")
        except OSError as error:
            self._end(str(error.strerror))

    def _end(self, why: str) -> None:
        """Write nothing more, so that the log has no gap."""
        self.trouble = self.trouble or why
        self._room = -1


def _put_back(earlier: Path, path: Path) -> Path | None:
    """Give an earlier log its name again. Returns where the unfinished log has gone, if there was one."""
    partial = None
    if path.exists() and path.stat().st_size:
        partial = path.replace(path.with_name(f"{path.name}.partial"))
    earlier.replace(path)
    return partial


def _is_whole(path: Path) -> bool:
    """Say whether a log ends with the whole record of its run's end."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = file.read()
    return tail.endswith(b"\n") and tail.splitlines()[-1].startswith(b'{"kind":"end"')


def new_default_path() -> Path:
    """Name the log of a real run, and make room for it by deleting the oldest such logs."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "micromouse"
    folder = Path(os.environ.get("STATE_DIRECTORY") or state)
    folder.mkdir(parents=True, exist_ok=True)
    newest_first = sorted(folder.glob("run-*-*-*.jsonl"), key=lambda path: path.stat().st_mtime, reverse=True)
    used = FILE_BYTES
    for old in newest_first:
        used += old.stat().st_size
        if used > FOLDER_BYTES:
            old.unlink()
    return folder / f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
