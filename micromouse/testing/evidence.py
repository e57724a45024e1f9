"""The log and the page that a failed test leaves."""

import re
import zlib
from contextlib import suppress
from pathlib import Path

from hal.text import printable
from micromouse import files
from micromouse.run.outputs import write_page_of_log

FOLDER = "micromouse-failures"
_LONGEST_NAME = 60  # characters; Windows allows a whole path 260


class Evidence:
    """The two files of one test, in a folder below the one in which pytest was started."""

    def __init__(self, started_in: Path, test: str) -> None:
        """`test` is pytest's name for the test, such as "test_mine.py::test_turns"."""
        self.test = test
        words = re.findall(r"\w+", test.partition("::")[2] or test, re.ASCII)
        name = f"{'-'.join(words)[:_LONGEST_NAME]}-{zlib.crc32(printable(test).encode()):08x}"
        self._log = started_in / FOLDER / f"{name}.jsonl"
        self._page = started_in / FOLDER / f"{name}.html"
        self._is_kept = False

    def keep(self, log: Path) -> str:
        """Copy this log, and write its page. Returns where they are, or why they are not there."""
        self._is_kept = True
        try:
            self._log.parent.mkdir(exist_ok=True)
            files.write_atomically(self._log, log.read_bytes())
            write_page_of_log(self._log, self._page)
        except (OSError, ValueError) as error:
            return f"Its log and its page could not be kept: {error}"
        return f"Its log:  {self._log}\nIts page: {self._page}"

    def discard_outdated(self) -> None:
        """Remove the files of an earlier failure, and the folder with its last file."""
        if not self._is_kept:
            with suppress(OSError):
                self._log.unlink()
                self._page.unlink()
                self._log.parent.rmdir()
