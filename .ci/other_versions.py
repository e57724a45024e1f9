"""Run a quick part of the tests on the lowest stated versions, and on the newest Python at hand."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

# Between them these use every dependency.
QUICK_TESTS = [
    "tests/test_manual.py",
    "tests/test_examples.py",
    "tests/hal/calibration/test_proof.py::test_a_sensor_and_a_motor_that_differ_are_written",
    "tests/hal/drivers/boards/test_gpio.py",
    "tests/hal/motion/test_loop.py",
    "tests/hal/config/test_load.py",
    "tests/hal/motion/test_supervisor.py",
    "tests/micromouse/cli/test_compass.py",
    "tests/micromouse/setup/test_flash.py::test_a_bare_board_gets_the_firmware_and_keeps_its_own_main",
    "tests/micromouse/cli/test_maze.py",
    "tests/micromouse/testing/test_other_projects.py",
    "tests/micromouse/testing/test_real.py",
    "tests/hil/test_pseudo_terminal.py",
]
PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
TEST_TOOLS = [each for each in EXTRAS["dev"] if each.startswith(("pytest", "hypothesis"))]


def lowest_versions() -> list[str]:
    """Pin each requirement to the lowest version that it allows."""
    return [each.replace(">=", "==") for each in PROJECT["dependencies"] + EXTRAS["pi"] + TEST_TOOLS]


def newest_python() -> Path:
    """Find the newest python3.N that runs: on the PATH, or among pyenv's."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    by_minor = {sys.version_info.minor: Path(sys.executable)}
    for folder in [*map(Path, os.get_exec_path()), *sorted(pyenv.glob("versions/*/bin"))]:
        for python in folder.glob("python3.*"):
            name = re.fullmatch(r"python3\.(\d+)", python.name)
            if (
                name
                and subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode == 0
            ):
                by_minor[int(name[1])] = python
    return by_minor[max(by_minor)]


def run_quick_tests(python: Path, requirements: list[str]) -> None:
    """Install the project with these requirements in a new environment, and test it there."""
    with tempfile.TemporaryDirectory() as venv:
        subprocess.run([python, "-m", "venv", venv], check=True)
        run = [f"{venv}/bin/python", "-m"]
        install = ["pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", ".[pi]"]
        subprocess.run([*run, *install, *requirements], check=True)
        subprocess.run(
            [*run, "pytest", "-q", "-n", "auto", "-p", "no:cacheprovider", *QUICK_TESTS], check=True
        )


if __name__ == "__main__":
    print("The lowest versions:", *lowest_versions(), flush=True)
    run_quick_tests(Path(sys.executable), lowest_versions())
    newest = newest_python()
    print("The newest Python:", newest, flush=True)
    run_quick_tests(newest, TEST_TOOLS)
