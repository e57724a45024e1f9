"""`micromouse robot init` and `flash`: a first robot file, and our firmware on a Pico or an ESP32."""

import os
import secrets
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hal import RobotConfig, RobotFault, RobotFileError, load_robot, system
from hal.config import load as robotfile
from hal.drivers.boards import micropython
from hal.drivers.host import KEY_BYTES
from hal.drivers.link.channel import Welcome
from hal.safety.lock import exclusive
from micromouse.cli import options
from micromouse.files import write_atomically
from micromouse.setup import flash as flashing
from micromouse.setup.next_steps import is_on_usb, next_steps
from micromouse.setup.operator import ask, confirm
from micromouse.setup.wizard.dialogue import Dialogue
from micromouse.setup.wizard.draft import Draft
from micromouse.setup.wizard.interview import Interview
from micromouse.setup.wizard.kits import Kit, copy_of, kit_with
from micromouse.setup.wizard.ports import usb_ports
from micromouse.terminal import Status, err, out

_LONGEST_NAME, _LONGEST_PASSWORD = 32, 64  # bytes, by the Wi-Fi standard
_SHIPPED = ", ".join(robotfile.SHIPPED)
_FROM_HELP = f"Ask nothing, and copy one of {_SHIPPED}. Off a terminal it is {options.DEFAULT_ROBOT}."


def init(
    file: Annotated[Path, typer.Argument(help="The robot file to write.")] = Path("robot.toml"),
    robot: Annotated[str | None, typer.Option("--robot", "--from", metavar="NAME", help=_FROM_HELP)] = None,
    force: options.Force = False,
) -> None:
    """Write a commented robot file: for a kit, or by asking what your own robot is made of."""
    options.check_free(file, force)
    if robot is None and sys.stdin.isatty() and sys.stderr.isatty():
        described = _interview(file)
        if isinstance(described, Draft):
            _write_draft(described, file)
        else:
            _copy(described.robot, file)
    else:
        _copy(options.DEFAULT_ROBOT if robot is None else robot, file)


def _interview(file: Path) -> Kit | Draft:
    if file.is_dir() or not os.access(file.parent, os.W_OK) or not file.parent.is_dir():
        raise typer.BadParameter(f"{file} cannot be written")  # better now than after twenty answers
    err.print(
        "Enter takes the answer in brackets. Type `back` to change an earlier one. Ctrl-C writes nothing."
    )
    try:
        return Interview(Dialogue(_answer, err.print), usb_ports()).robot(file.stem)
    except (EOFError, KeyboardInterrupt):
        err.print("\nNothing was written.")
        raise typer.Exit(Status.INTERRUPTED) from None


def _copy(robot: str, file: Path) -> None:
    text, notes, is_ready_made = copy_of(robot, file.stem, usb_ports())
    write_atomically(file, text)
    out.print(f"Wrote {file}, a copy of {robot}. Edit it if your robot differs.", *notes, sep="\n")
    _print_next_steps(file, text, is_ready_made)
    if is_ready_made:
        out.print("docs/xrp.md explains each step, and how to build the maze.")


def _write_draft(draft: Draft, file: Path) -> None:
    """Write the file, and print the wiring."""
    try:
        write_atomically(file, draft.text)
    except OSError:
        err.print(f"{file} cannot be written. So that your answers are not lost, here is its text:")
        out.print(draft.text, *draft.wiring, sep="\n")
        raise
    out.print("", *draft.wiring, "Join all grounds.", "", sep="\n")
    out.print(f"Wrote {file}. Measure each sensor's x and y and put them in it.")
    _print_next_steps(file, draft.text, is_ready_made=False)


def _print_next_steps(file: Path, text: str, is_ready_made: bool) -> None:
    out.print("Then run:")
    for command in next_steps(robotfile.parse_robot(text, str(file)), file, is_ready_made):
        out.print(f"    {command}")


def _answer(question: str) -> str:
    line = ask(question, typing_ahead=True)
    if line is None:
        raise EOFError
    return line


def flash(
    robot: options.RobotName = "pico",
    port: options.PortName = None,
    wifi: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also listen on this network. Asks for its password.")
    ] = None,
    forget_wifi: Annotated[bool, typer.Option("--forget-wifi", help="Remove a stored network.")] = False,
) -> None:
    """Copy our firmware over USB to a board that has MicroPython. A main.py that is not ours is kept."""
    config = load_robot(robot)
    wiring = config.board
    if not isinstance(wiring, micropython.Wiring):
        raise RobotFileError(f'{robot} has a {wiring.driver} board. Only driver = "micropython" is flashed.')
    if wifi is not None:
        options.refuse({"--forget-wifi": forget_wifi}, "does not go with --wifi")
    port = _usb_port(wiring, port)
    network = None if wifi is None else _new_network(wifi)
    settings: dict[str, Any] = {}
    if wiring.uart:
        settings["uart"] = {"tx": wiring.uart[0], "rx": wiring.uart[1], "baud": wiring.baud}

    with exclusive(port):
        found = flashing.survey(port, wiring.platform)
        if network := network or (None if forget_wifi else found.wifi):
            settings["wifi"] = network
        _check_board(wiring, config, robot, found.machine, has_wifi=bool(network))
        out.print(f"Found {found.description}. Copying the firmware...")
        try:
            flashing.install(port, settings, found.backup)
        except KeyboardInterrupt:
            err.print("Interrupted. Flash again, or reset the board to run what it had.", style="yellow")
            raise
        if found.backup:
            out.print(f"The board's own main.py is kept there as {found.backup}.")
        if network:
            key_file = flashing.store_key(found.board, bytes.fromhex(network["key"]))
            out.print(f"The key for Wi-Fi is in {key_file}. Over Wi-Fi nothing moves without it.")
        welcome = flashing.greet(port, joins_wifi=bool(network))
    _report_links(welcome, port, network)
    if welcome.address:
        _offer_port(f"socket://{welcome.address}", wiring, robot)


def _check_board(
    wiring: micropython.Wiring, config: RobotConfig, robot: str, machine: str, has_wifi: bool
) -> None:
    """Raise a fault if the file's pins do not suit the board. If that is a kit's, name the kit's file."""
    try:
        wiring.check_chip(config, machine, has_wifi)
    except RobotFault as fault:
        kit = kit_with(machine)
        if not kit:
            raise
        file = system.command_line([robot]) if Path(robot).is_file() else "my.toml"
        raise RobotFault(
            f"{fault} For this kit as it is sold, replace the file: "
            f"`micromouse robot init {file} --robot {kit.robot} --force`."
        ) from None


def _usb_port(wiring: micropython.Wiring, port: str | None) -> str:
    """Choose the port to flash through: the file's will do if it is the USB one."""
    if port is None and not is_on_usb(wiring):
        plugged_in = " or ".join(each.path for each in usb_ports() if each.runs_micropython)
        raise typer.BadParameter(
            f"flashing needs the USB cable, and the file's port is {wiring.port}. Name the board's USB port, "
            f"as in --port {plugged_in or system.USUAL_PORT}",
            param_hint="--port",
        )
    port = wiring.port if port is None else port
    if "://" not in port and not system.is_port(port):
        raise RobotFault(
            f"There is no serial port {port}. Plug the board in, or name its port with --port. A Pico has "
            "one only once MicroPython is on it."
        )
    return port


def _new_network(name: str) -> dict[str, str]:
    """Ask for a network's password, and make a key."""
    if not 0 < len(name.encode(errors="replace")) <= _LONGEST_NAME:
        raise typer.BadParameter(f"a network's name has 1 to {_LONGEST_NAME} bytes", param_hint="--wifi")
    if sys.stdin.isatty():
        password = typer.prompt(f"The password of {name!r}", default="", hide_input=True, show_default=False)
    else:
        password = sys.stdin.readline(2 * _LONGEST_PASSWORD).rstrip("\r\n")
    if len(password) > _LONGEST_PASSWORD:
        raise typer.BadParameter(
            f"a password has at most {_LONGEST_PASSWORD} characters", param_hint="--wifi"
        )
    return {"name": name, "password": password, "key": secrets.token_hex(KEY_BYTES)}


def _report_links(welcome: Welcome, port: str, network: dict[str, str] | None) -> None:
    """Say where the firmware answers, or raise a fault if one of its links has failed."""
    out.print(f"The firmware answers on {port}.")
    if welcome.trouble:
        raise RobotFault(f"But it cannot open its {welcome.trouble}. {welcome.cure}")
    if network and not welcome.address:
        raise RobotFault(
            f"But it has not joined {network['name']!r}. Check the name and the password, and that the "
            "network has 2.4 GHz. Then flash again with --wifi."
        )


def _offer_port(port: str, wiring: micropython.Wiring, robot: str) -> None:
    """Put the board's Wi-Fi port in the robot file if its owner agrees, or else say how to."""
    question = f"Drive it over Wi-Fi from now on? That puts its port, {port}, in {robot}."
    if port == wiring.port:
        out.print(f"{robot} has the board's Wi-Fi port already: {port}")
    elif sys.stdin.isatty() and Path(robot).is_file() and confirm(question):
        text = robotfile.edited(robotfile.read_robot_file(robot), robot, {"board.port": port})
        write_atomically(Path(robot), text)
        out.print(f"Updated {robot}. Switch the robot on, and unplug the cable.")
    else:
        out.print(f'For Wi-Fi, set port = "{port}" in [board].')
