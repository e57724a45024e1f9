"""Logs as JSON Lines: a header, then a record a line."""

import json
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hal.journal.recorder import Record

FORMAT = 1
FILE_BYTES, FOLDER_BYTES = 50_000_000, 200_000_000  # for the logs that real runs keep by default
_BACKLOG = 30_000  # records that may wait for a slow card
_LONGEST_LINE = 20_000_000


class LogError(ValueError):
    """A log cannot be read. The message names the cause and its place."""


class LogWriter:
    """With `patient` false, the caller never waits for the disk. Trouble ends the log, never the run."""

    def __init__(self, path: Path, patient: bool, most_bytes: float = float("inf")) -> None:
        self.path, self.trouble = path, ""
        self._file, self._room, self._patient = path.open("ab", buffering=0), most_bytes, patient
        self.begun = False
        self._waiting: deque[Record] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="log", daemon=True)
        if not patient:
            self._thread.start()

    def __call__(self, record: Record) -> None:
        if self.trouble:
            return
        self._waiting.append(record)
        if self._patient and len(self._waiting) > 500:
            self._write()
        elif len(self._waiting) > _BACKLOG:
            self.trouble = "the disk is too slow"

    def close(self) -> None:
        self._closing.set()
        if self._patient:
            self._run()
        else:
            self._thread.join(timeout=5)

    def _run(self) -> None:
        while not self._closing.wait(0.05):
            self._write()
        self._write()
        with suppress(OSError):
            self._file.close()

    def _write(self) -> None:
        if not self.begun and len(self._waiting) <= 2:
            return  # a header and an end: a run that never began must not cost an earlier log
        lines = [
            json.dumps(self._waiting.popleft(), separators=(",", ":")) for _ in range(len(self._waiting))
        ]
        data = "".join(line + "\n" for line in lines).encode()
        try:
            if not self.begun and self.path.is_file():
                self._file.truncate(0)
            self.begun = True
            if self._room >= len(data) and self._file.write(data) == len(data):
                self._room -= len(data)
                return
            self.trouble = self.trouble or "it has no more room"
        except OSError as error:
            self.trouble = self.trouble or str(error.strerror)
        self._room = -1


def new_default_path() -> Path:
    """Makes room for it, by deleting the oldest such logs."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "micromouse"
    folder = Path(os.environ.get("STATE_DIRECTORY") or state)
    folder.mkdir(parents=True, exist_ok=True)
    used = FILE_BYTES
    for old in sorted(folder.glob("run-*-*-*.jsonl"), key=lambda path: path.stat().st_mtime, reverse=True):
        if (used := used + old.stat().st_size) > FOLDER_BYTES:
            old.unlink()
    return folder / f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"


def read_log(path: Path) -> Iterator[Record]:
    """The header comes first. A last line that a power cut has left broken is passed over."""
    broken, number = None, 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), start=1):
            if not line.strip("\0 \r\n"):
                continue
            if broken:
                raise LogError(f"{path}: line {broken} is damaged")
            try:
                record = json.loads(line)
                record["kind"]
            except (ValueError, LookupError, TypeError, RecursionError):
                record, broken = {}, number
            if number == 1 and record.get("kind") != "header":
                raise LogError(f"{path}: this is no micromouse log")
            if number == 1 and record.get("format") != FORMAT:
                raise LogError(
                    f"{path}: it has format {record.get('format')!r}; this micromouse reads format {FORMAT}"
                )
            if record:
                yield record
    if not number:
        raise LogError(f"{path}: the file is empty")
