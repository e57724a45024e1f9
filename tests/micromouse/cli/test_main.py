import subprocess
import sys

import pytest
import typer

from micromouse.cli.main import COMMANDS, application


def modules_loaded_by(*arguments):
    """The names of the modules that the program imports, given these arguments."""
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from micromouse.__main__ import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=60, check=True
    )
    return set(done.stderr.split())


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_load_none_of_the_robots_code(option):
    loaded = modules_loaded_by(option)
    assert "typer" in loaded
    assert loaded & {"numpy", "hal", "controller", "simulator"} == set()


@pytest.mark.parametrize("command", ["robot", pytest.param("find", marks=pytest.mark.soak)])
def test_a_command_that_plans_nothing_starts_without_numpy(command):
    assert "numpy" not in modules_loaded_by(command, "--help")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(name):
    root = typer.main.get_command(application(name))
    command = root.commands[name]
    for each in (root, command, *getattr(command, "commands", {}).values()):
        assert each.epilog.startswith("Example: "), each.name


def test_the_help_lists_every_command(cli):
    listed = cli("--help").out.partition("Commands:")[2]
    assert [name for name in COMMANDS if f"\n  {name} " not in listed] == []


def test_an_unknown_command_exits_2(cli):
    status, _, err = cli("fnd")
    assert status == 2
    assert "No such command 'fnd'" in err
