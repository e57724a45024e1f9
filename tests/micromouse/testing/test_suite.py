"""Our own hardware tests, and `micromouse robot test`. tests/hil runs them on sound robots."""

import ast
import re
import subprocess
import sys

import pytest

import controller
import hal
import micromouse.testing
from tests.helpers import ROOT

SUITE = "from micromouse.testing.suite import *\n"


def test_the_suite_uses_only_public_names():
    tree = ast.parse((ROOT / "micromouse/testing/suite.py").read_text("utf-8"))
    public = {module.__name__: module.__all__ for module in (controller, hal, micromouse.testing)}
    documented = set(re.findall(r"`(\w+)", (ROOT / "docs/testing.md").read_text("utf-8")))
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom():
                assert {alias.name for alias in node.names} <= set(public[node.module])
            case ast.Import():
                assert [alias.name for alias in node.names] == ["pytest"]
            case ast.Attribute(value=ast.Name("hardware" | "operator")):
                assert node.attr in documented


@pytest.mark.parametrize(
    ("fault", "test", "message"),
    [
        ("dead sensor", "test_sensors", "front input is silent"),
        ("covered sensor", "test_sensors", "right"),
        ("reversed motor", "test_each_wheel", "right motor is reversed"),
        ("blocked wheel", "test_one_cell", "left wheel"),
    ],
)
def test_it_finds_a_broken_robot(run, fault, test, message):
    breaking = f"@pytest.fixture(autouse=True)\ndef broken(simulation):\n    simulation.inject({fault!r})"
    result = run(SUITE + breaking, "-k", test, "--tb=line")
    result.assert_outcomes(failed=1)
    assert message in result.stdout.str()


def test_it_finds_motors_that_run_on_after_ctrl_c(run, mocker):
    mocker.patch("simulator.physics.board.PhysicsBoard.stop")
    result = run(SUITE, "-k", "emergency")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([">*fastest_wheel(hardware, at_rest) < 3"])


def robot_test(folder, *options):
    command = [sys.executable, "-m", "micromouse", "robot", "test", *options]
    return subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=300)


def test_the_command_runs_it_in_any_folder_and_leaves_nothing_there(tmp_path, monkeypatch):
    (tmp_path / "conftest.py").write_text("raise SystemExit")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --theirs")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--theirs")
    ended = robot_test(tmp_path, "--robot", "ukmarsbot", "--sim", "wire", "--only", "link")
    assert ended.returncode == 0
    assert "test_link PASSED" in ended.stdout
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.soak
def test_the_command_fails_on_a_real_robot_without_an_operator(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    ended = robot_test(tmp_path, "--robot", "ukmarsbot", "--port", str(tmp_path / "none"))
    assert ended.returncode == 1
    assert ended.stderr.count("May it move?") == 1
