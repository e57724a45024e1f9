"""The systemd unit that starts a robot at boot."""

import grp
import sys
from pathlib import Path

from hal.drivers.clock import PRIORITY

assert sys.platform == "linux"

_GROUPS = ("gpio", "i2c", "spi", "dialout")  # those that own the Pi's pins, buses and serial ports


def unit_text(command: str, robot: Path, user: str) -> str:
    """Write a unit that runs `command`, "find" or "race" with any options, as `user` with this robot file."""
    existing = {group.gr_name for group in grp.getgrall()}
    groups = " ".join(sorted(existing.intersection(_GROUPS)))
    program = f"{_quoted(sys.executable)} -m micromouse"
    file = _quoted(str(robot.absolute())).replace("$", "$$")  # in an argument, $ would start a variable
    return f"""\
[Unit]
Description=micromouse: waits for the button, then runs
StartLimitIntervalSec=0

[Service]
Type=notify
User={user}
SupplementaryGroups={groups}
StateDirectory=micromouse
WorkingDirectory=%S/micromouse
ExecStart={program} {command} --real --wait --robot {file}
ExecStopPost={program} robot stop --if-free --robot {file}
# The control loop feeds this watchdog. The program's own is quicker.
WatchdogSec=3
# That one is a process which must outlive the program. With "mixed", systemd would kill it at once.
KillMode=control-group
LimitRTPRIO={PRIORITY}
TimeoutStopSec=10
SuccessExitStatus=1 130
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""


def _quoted(text: str) -> str:
    """Quote text as one word of a unit's command line, whatever it holds."""
    escaped = "".join(_escaped(character) for character in text)
    return f'"{escaped}"'


def _escaped(character: str) -> str:
    if character == "%":  # it would start one of systemd's specifiers
        return "%%"
    if character.isprintable() and character not in '"\\':
        return character
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))
