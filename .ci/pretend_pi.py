"""Check the GPIO board on the real lgpio and gpiozero, over a pretend kernel that is wired as `pi-zero`.

    pretend_pi.py RUN [KILLS]

RUN is the script that runs a command on that kernel. Each check gets a Pi of its own, and all run at once.
With KILLS, only the watchdog is checked, so many times for one bridge after another: that is the measurement.
"""

import gc
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hal.config.load import load_robot, parse_robot, read_robot_file
from hal.config.sections import RobotConfig
from hal.connection import connect, open_rig
from hal.drivers.host import Host
from hal.rig import Rig

OPENS = 20
CONNECTS = 5  # of those; each takes twice as long as a bare one
PATIENCE_SECONDS = 100  # for any one check, on a busy machine
# The pins that each bridge needs besides pi-zero's, for `[board]`, `[board.left]` and `[board.right]`.
BRIDGES = {
    "two-input": ("", "", ""),
    "phase-enable": ("", "", ""),
    "l298n": ("", "pwm = 20", "pwm = 21"),
    "tb6612": ("standby = 18", "pwm = 20", "pwm = 21"),
}


def robot_with(bridge: str) -> RobotConfig:
    """Give pi-zero's motors this bridge."""
    text = read_robot_file("pi-zero").replace('bridge = "two-input"', f'bridge = "{bridge}"')
    for table, keys in zip(("[board]", "[board.left]", "[board.right]"), BRIDGES[bridge], strict=True):
        text = text.replace(table, f"{table}\n{keys}")
    return parse_robot(text, bridge)


def check_opens() -> None:
    """Open the robot again and again in this process. Both encoders must count each time.

    The later opens are bare: they lack the pause that starting a watchdog gives, and the collector is on.
    """
    config = load_robot("pi-zero")
    gc.set_threshold(100, 2, 2)
    for number in range(1, OPENS + 1):
        with connect(config).rig() if number <= CONNECTS else Rig.open(config, Host()) as rig:
            for readings in rig.steps(5):
                rig.board.set_volts(2, 2)
                if readings.counts and min(readings.counts) >= 4:
                    break
            else:
                sys.exit(f"In open {number}, the encoders counted {rig.board.read().counts}.")
    print(f"{OPENS} opens in a row: both encoders counted in each.")


def drive(bridge: str) -> None:
    """Drive the motors until this process is killed, and say when they are on."""
    with open_rig(robot_with(bridge)) as rig:
        for step, _ in enumerate(rig.steps(PATIENCE_SECONDS)):
            rig.board.set_volts(3, -3)
            if step == 3:
                print("driving", flush=True)


def time_a_cut(bridge: str, log: Path) -> float:
    """Kill a driving program, and return the seconds until its watchdog had taken every motor pin."""
    with subprocess.Popen(
        [sys.executable, __file__, "drive", bridge],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"FAKE_PI_LOG": str(log)},
    ) as program:
        program.stdout.readline()
        killed = time.monotonic()
        program.kill()
        _, said = program.communicate()  # the watchdog holds the pipe until it ends
    claims = [line.split()[:4] for line in log.read_text().splitlines()]
    log.unlink()
    cut = {
        int(pin): float(moment)
        for moment, process, kind, pin in claims
        if kind == "out" and int(process) != program.pid
    }
    if cut.keys() != set(robot_with(bridge).board.motor_pins()) or "have been cut" not in said:
        sys.exit(f"{bridge}: the watchdog took the pins {sorted(cut)}. It said: {said}")
    return max(cut.values()) - killed


def check_cuts(kills: str) -> None:
    """Kill a program so many times on each bridge, and print how soon its motors were cut."""
    with tempfile.TemporaryDirectory() as folder:
        for bridge in BRIDGES:
            times = [1000 * time_a_cut(bridge, Path(folder, "claims")) for _ in range(int(kills))]
            median, worst = statistics.median(times), max(times)
            print(f"{bridge}: cut after SIGKILL in {median:.1f} ms (median of {kills}; worst {worst:.1f}).")


def run_checks(run: str, kills: str | None = None) -> None:
    """Start each check on a pretend Pi, and fail unless all pass in time."""
    checks = [["cuts", kills]] if kills else [["opens"], ["cuts", "1"]]
    deadline = time.monotonic() + PATIENCE_SECONDS * int(kills or 1)
    with tempfile.TemporaryDirectory() as folder:
        pis = [
            subprocess.Popen(
                [run, sys.executable, __file__, *check],
                env=os.environ | {"TMPDIR": tempfile.mkdtemp(dir=folder)},  # for a robot's lock of its own
                start_new_session=True,
            )
            for check in checks
        ]
        try:
            statuses = [pi.wait(deadline - time.monotonic()) for pi in pis]
        finally:
            for pi in pis:
                if pi.poll() is None:
                    os.killpg(pi.pid, signal.SIGKILL)
    sys.exit(any(statuses))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["opens"]:
            check_opens()
        case ["cuts", kills]:
            check_cuts(kills)
        case ["drive", bridge]:
            drive(bridge)
        case arguments:
            run_checks(*arguments)
