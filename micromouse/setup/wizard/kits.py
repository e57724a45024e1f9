"""The kits that `robot init` offers, and copying a robot file for the board that is plugged in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hal import load_robot, system
from hal.config.load import edited, read_robot_file
from hal.drivers.boards import micropython
from micromouse.setup.wizard.ports import LASTING_NAMES, UsbPort, usual_port


class Kit(NamedTuple):
    """A robot that is sold whole, and whose file ships."""

    label: str
    robot: str
    aliases: tuple[str, ...] = ()
    machine: str | None = None
    """What MicroPython calls its controller, if it has one of its own. Such a kit is ready-made."""


KITS = {
    "xrp": Kit("the XRP kit; its controller has no Pico W on it", "xrp", machine="XRP Controller with"),
    "xrp-beta": Kit(
        "the older XRP kit; a Pico W is soldered to its controller",
        "xrp-beta",
        ("beta",),
        "XRP Controller (Beta)",
    ),
    "gemini": Kit("the UKMARS Gemini, with a Pico and the basic sensor board", "pico"),
    "ukmarsbot": Kit("the UKMARSBOT, with the ukmarsey firmware and the basic sensor board", "ukmarsbot"),
}


class Copy(NamedTuple):
    """A copy of a robot file, and what its owner should know of it."""

    text: str
    notes: list[str]
    is_ready_made: bool
    """Whether it is of a kit that has no wiring to get wrong."""


def kit_with(machine: str) -> Kit | None:
    """Find the kit whose own controller calls itself `machine`."""
    return next((kit for kit in KITS.values() if kit.machine and kit.machine in machine), None)


def copy_of(robot: str, name: str, plugged_in: Sequence[UsbPort]) -> Copy:
    """Copy a robot's or a kit's file, renamed. A shipped one for our firmware gets its board's port."""
    kit = None if Path(robot).is_file() else KITS.get(robot)
    robot = kit.robot if kit else robot
    wiring = load_robot(robot).board
    values = {"name": name}
    notes: list[str] = []
    if isinstance(wiring, micropython.Wiring) and not Path(robot).is_file():
        values["board.port"], notes = _port_for(robot, usual_port(wiring.port), plugged_in)
    return Copy(edited(read_robot_file(robot), robot, values), notes, bool(kit and kit.machine))


def _port_for(robot: str, usual: str, plugged_in: Sequence[UsbPort]) -> tuple[str, list[str]]:
    """Choose the port of the only board that can be this robot's, or else the usual one. Say why."""
    boards = [port for port in plugged_in if port.runs_micropython]
    fitting = [port.path for port in boards if port.is_xrp == (robot == "xrp")]
    if len(fitting) == 1:
        return fitting[0], [f"Its port is that of the board that is plugged in: {fitting[0]}"]
    if fitting:
        return usual, [
            f"Its port is {usual}, but several boards are plugged in. Set `port` to one of:",
            *fitting,
        ]
    advice = f"A name in {LASTING_NAMES}/ is safer." if system.is_linux() else "That is a guess."
    notes = [f"Its board is not plugged in, so its port is {usual}. {advice}"]
    if robot == "xrp":
        notes.append(
            "If a Pico W is soldered to your XRP's controller, use `--robot xrp-beta --force` instead."
        )
    elif boards:
        notes.append("An XRP with the current controller is plugged in. For that, use `--robot xrp --force`.")
    return usual, notes
