"""Saving so that a power cut leaves either the old file or the new one."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple


class OutputKind(NamedTuple):
    """A kind of file that we write, and the bytes by which it is known."""

    name: str
    beginning: bytes


LOG = OutputKind("log", b'{"kind":"header"')
PAGE = OutputKind("page", b"<!doctype html>")
SIGNALS = OutputKind("table of signals", b"seconds,")
GRADES = OutputKind("table of grades", b"solver,runs,")
SVG = OutputKind("SVG", b"<svg")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a draft beside the file, flush it to the disk, and rename it into place.

    The file keeps its permissions, and a symbolic link is followed. An error names the file, not the draft.
    """
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def check_replaceable(path: Path, kind: OutputKind) -> None:
    """Raise ValueError unless a file of this kind may be written here. It may replace only its like."""
    if path.is_file():
        with path.open("rb") as file:
            if not kind.beginning.startswith(file.read(len(kind.beginning))):
                raise ValueError(f"{path} exists, and is no {kind.name}")
    elif path.is_dir():
        raise ValueError(f"{path} is a folder")
    elif not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")
