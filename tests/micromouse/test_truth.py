"""--conditions, and how a simulated run is held against the truth."""

import json
import shlex
import shutil
from dataclasses import replace

import pytest

from controller.race import Race, TimedRun
from hal import load_robot
from hal.config.load import read_robot_file
from hal.journal.records import StepRecord
from hal.model.segments import Pose
from micromouse.logs.truth import TruthRecorder
from simulator.conditions import IDEAL
from simulator.physics.world import World
from tests.helpers import EXAMPLES, hall

REACHABLE, WALLED_OFF = EXAMPLES / "cheese-reachable.txt", EXAMPLES / "cheese-walled-off.txt"


@pytest.fixture
def folder(tmp_path):
    (mazes := tmp_path / "mazes").mkdir()
    shutil.copy(REACHABLE, mazes)
    return mazes


@pytest.mark.parametrize("command", ["find", "race"])
def test_conditions_are_refused_for_a_real_robot(cli, command):
    status, _, err = cli(command, "--real", "--conditions", "rough")
    assert status == 2
    assert "--conditions: is for simulations" in err


@pytest.mark.parametrize(
    "command", [["find"], ["race"], ["bench", "find", EXAMPLES], ["bench", "race", EXAMPLES]]
)
def test_unknown_conditions_exit_2(cli, command):
    status, out, err = cli(*command, "--conditions", "ruff")
    assert (status, out) == (2, "")
    assert "ruff: no such file. Conditions that ship: standard, rough, ideal" in err


@pytest.mark.parametrize("command", [["find", "--no-large"], ["race"]], ids=["find", "race"])
@pytest.mark.soak
def test_conditions_reach_a_benchmark_and_the_command_that_repeats_it(cli, tmp_path, folder, command):
    (flat := tmp_path / "flat battery.toml").write_text('base = "ideal"\nbattery = [0.7, 0.7]')
    (failure,) = cli("bench", *command, folder, "--conditions", flat, "--json").json["failures"]
    again = cli(*shlex.split(failure["command"])[1:], "--json").json
    assert "battery" in failure["problem"]
    assert (again["fault"], again["correct"]) == (failure["problem"], None)


def test_the_log_names_the_conditions(cli, tmp_path):
    cli("find", REACHABLE, "--conditions", "rough", "--max-moves", 0, "--log", log := tmp_path / "run.jsonl")
    header = json.loads(log.read_text().splitlines()[0])
    assert header["subtitle"] == "pi-zero, simulated (physics, seed 0, rough conditions)"


def test_the_logged_truth_is_on_the_files_grid():
    world, records = World(hall(1, 9, start=(0, 8)), load_robot(), 0, replace(IDEAL, pitch_spread=0.05)), []
    TruthRecorder(records.append, world)(StepRecord(0.0, 0.0, Pose(0, 0, 0)))
    assert abs(world.chassis.y - 8 * 180) > 1
    assert records[0].truth[:2] == (0, 8 * 180)


@pytest.mark.parametrize("command", ["find", "race"])
@pytest.mark.parametrize(("maze", "status"), [(REACHABLE, 0), (WALLED_OFF, 1)])
def test_a_right_answer_is_correct(cli, command, maze, status):
    result = cli(command, maze, "--sim", "grid", "--json")
    assert (result.status, result.json["correct"]) == (status, True)


def test_cheese_seen_by_an_inverted_target_sensor_is_wrong(cli, tmp_path):
    inverted = read_robot_file("pi-zero").replace("active_low = true", "active_low = false", 1)
    (robot := tmp_path / "inverted.toml").write_text(inverted, encoding="utf-8")
    arguments = "find", REACHABLE, "--robot", robot, "--actual", "pi-zero", "--conditions", "ideal"
    result = cli(*arguments, "--json")
    assert (result.status, result.json["found"], result.json["correct"]) == (3, True, False)
    status, out, _ = cli(*arguments)
    assert status == 3
    assert "Wrong: the robot reports the cheese after 0 moves, but there is no cheese in (0, 0)" in out
    assert "Found" not in out


@pytest.mark.parametrize(
    ("found", "message"), [(False, "the goal cannot be reached, but it can"), (True, "was never in it")]
)
def test_a_race_that_is_wrong_about_the_goal_exits_3(cli, mocker, found, message):
    mocker.patch.object(Race, "run", lambda race, *_: setattr(race._card, "found", found))
    result = cli("race", REACHABLE, "--json")
    assert (result.status, result.json["correct"]) == (3, False)
    assert message in cli("race", REACHABLE).out


def test_a_speed_run_that_only_claims_to_arrive_is_wrong(cli, mocker):
    def claim(race, *_):
        race._card.found, race._card.runs = True, [TimedRun(began=0, planned=2, ended=2, seconds=2)]

    mocker.patch.object(Race, "run", claim)
    mocker.patch("simulator.Simulation.reached_goal", True)
    status, out, _ = cli("race", REACHABLE)
    assert status == 3
    assert "run 1 reached the goal, but it did not" in out
