"""The commands that lead from a new robot file to its first run."""

from pathlib import Path

from hal import RobotConfig
from hal.drivers.boards import micropython
from hal.system import command_line


def next_steps(config: RobotConfig, file: Path, is_ready_made: bool) -> list[str]:
    """List the commands, in order. A kit that `is_ready_made` needs no doctor, and is driven over Wi-Fi."""
    robot = command_line(["--robot", str(file)])
    steps = []
    if isinstance(board := config.board, micropython.Wiring):
        port = "" if is_on_usb(board) else " --port USB_PORT"
        wifi = " --wifi NETWORK_NAME" if is_ready_made or board.is_on_wifi else ""
        steps.append(f"robot flash {robot}{port}{wifi}")
    if not is_ready_made:
        steps.append(f"robot doctor {robot}")
    goal = "" if config.target else " --goal X,Y"
    steps += [f"robot calibrate {robot}", f"find {robot} --real{goal}"]
    return [f"micromouse {step}" for step in steps]


def is_on_usb(board: micropython.Wiring) -> bool:
    """Tell whether a robot file's port is the board's USB socket, through which it is flashed."""
    return not (board.uart or "://" in board.port)
