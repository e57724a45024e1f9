"""The keys that let this computer drive boards over Wi-Fi. No robot file or log holds one."""

import os
import re
from pathlib import Path

KEY_BYTES = 32


def key_file(board: str) -> Path:
    """Name the file that holds the key of the board with this id."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "micromouse"
    return folder / f"{re.sub('[^0-9a-f]', '_', board[:32])}.key"


def load_key(board: str) -> bytes | None:
    """Read a board's key, if this computer has a file with one."""
    try:
        return bytes.fromhex(key_file(board).read_text(encoding="ascii")) or None
    except (OSError, ValueError):
        return None
