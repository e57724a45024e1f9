"""The systemd unit that starts a robot at boot."""

import sys
from pathlib import Path

from hal.hardware.realtime import PRIORITY

_GROUPS = ("gpio", "i2c", "spi", "dialout")


def unit_text(command: str, robot: Path, user: str) -> str:
    """`command` is `find` or `race`."""
    import grp  # not on Windows

    groups = " ".join(sorted({group.gr_name for group in grp.getgrall()}.intersection(_GROUPS)))
    program, file = (
        f"{_quoted(sys.executable)} -m micromouse",
        _quoted(str(robot.absolute())).replace("$", "$$"),
    )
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
# The control loop feeds this watchdog. The program's own is quicker, and must outlive it.
WatchdogSec=3
KillMode=mixed
LimitRTPRIO={PRIORITY}
TimeoutStopSec=10
SuccessExitStatus=1 130
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
"""


def _quoted(text: str) -> str:
    """One word, whatever it holds."""
    escaped = (
        c
        if c.isprintable() and c not in '"\\'
        else "".join(f"\\x{b:02x}" for b in c.encode(errors="surrogateescape"))
        for c in text
    )
    return '"' + "".join(escaped).replace("%", "%%") + '"'
