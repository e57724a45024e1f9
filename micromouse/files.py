"""Saving so that a power cut leaves either the old file or the new one."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hal import system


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
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)  # a killed program may have left one
        if not _write_unnamed(draft, data, path):
            with draft.open("xb") as file:
                _copy_permissions(path, draft)
                _fill(file, data)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _write_unnamed(draft: Path, data: bytes, original: Path) -> bool:
    """Write a draft that gets its name only when it is whole, so that a kill leaves nothing behind.

    Returns False where the system or the disk has no such files.
    """
    descriptor = system.open_unnamed(draft.parent)
    if descriptor is None:
        return False
    name = Path(f"/proc/self/fd/{descriptor}")
    with open(descriptor, "wb") as file:
        _fill(file, data)
        try:
            _copy_permissions(original, name)
            os.link(name, draft, src_dir_fd=descriptor)  # `src_dir_fd` only makes Python follow the link
        except OSError:
            return False
    return True


def _copy_permissions(original: Path, draft: Path) -> None:
    if original.exists():
        draft.chmod(stat.S_IMODE(original.stat().st_mode))


def _fill(file: BinaryIO, data: bytes) -> None:
    """Put the data on the disk."""
    file.write(data)
    file.flush()
    os.fsync(file.fileno())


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
