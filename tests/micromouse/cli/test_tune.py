"""`robot tune`. Most tests put a known floor in place of the physics, which is slow."""

import re
from types import SimpleNamespace

import pytest

from controller import WallMap, plan
from controller.wallmap import dump_map
from hal import load_robot
from hal.config.load import read_robot_file
from micromouse.run.tuning import RaceSummary
from simulator import load_maze
from tests.helpers import EXAMPLES

# Each step of the search edits this text, which is quicker without the shipped file's many comments.
TEXT = "# My robot.\n" + re.sub(r"(?m)\s*#.*$", "", read_robot_file("pi-zero")).lstrip()


@pytest.fixture
def robot(tmp_path):
    (path := tmp_path / "my.toml").write_text(TEXT)
    return path


@pytest.fixture
def floor(mocker, one_process):
    """Laps and races are as planned, and clean up to the grip that this has for each."""
    floor = SimpleNamespace(lap_grip=5500, race_grip=5500)

    def seconds(setting, case, grip):
        route = plan(WallMap.of(case.maze), setting.config.agility)
        return route.seconds if setting.config.driving.grip <= grip else None

    def race(setting, case):
        best = seconds(setting, case, floor.race_grip)
        return RaceSummary(best, clean_runs=5 if best else 0, runs=5, clean_races=bool(best), races=1)

    mocker.patch(
        "micromouse.run.tuning.drive_lap", lambda setting, case: seconds(setting, case, floor.lap_grip)
    )
    mocker.patch("micromouse.run.tuning.hold_race", race)
    return floor


def test_it_reports_the_fastest_clean_settings_and_writes_only_when_asked(cli, robot, floor):
    status, out, _ = cli("robot", "tune", "practice", "--robot", robot, "--trials", 1)
    assert status == 0
    assert robot.read_text() == TEXT
    assert ["grip", "4600", "5290"] in map(str.split, out.splitlines())
    result = cli("robot", "tune", "practice", "--robot", robot, "--trials", 1, "--write", "--json").json
    assert result["written"]
    assert result["tuned"]["best_seconds"] < 0.95 * result["present"]["best_seconds"]
    assert vars(load_robot(robot).driving).items() >= result["tuned"]["settings"].items()
    assert robot.read_text().count("#") == TEXT.count("#")


@pytest.mark.parametrize(
    ("lap_grip", "race_grip", "status", "grips"),
    [
        (9000, 9000, 0, (5290,)),
        (9000, 5000, 0, (4600,)),
        (3600, 3600, 0, (3480,)),
        (100, 100, 1, (4600,)),
    ],
    ids=["the tyres bound it", "laps flatter", "too fast now", "never clean"],
)
def test_settings_that_are_not_clean_are_never_written(cli, robot, floor, lap_grip, race_grip, status, grips):
    floor.lap_grip, floor.race_grip = lap_grip, race_grip
    assert cli("robot", "tune", "practice", "--robot", robot, "--trials", 1, "--write").status == status
    assert load_robot(robot).driving.grip in grips


def test_a_file_that_was_edited_meanwhile_is_left_alone(cli, robot, floor, mocker):
    mocker.patch("micromouse.cli.tune.read_robot_file", side_effect=[TEXT, TEXT + "# mine\n"])
    status, out, err = cli("robot", "tune", "practice", "--robot", robot, "--trials", 1, "--write")
    assert status == 2
    assert robot.read_text() == TEXT
    assert "tuned" in out
    assert "changed meanwhile" in err


def test_the_result_is_shown_even_if_it_cannot_be_written(cli, robot, floor, mocker):
    mocker.patch("os.fsync", side_effect=OSError(28, "No space left on device"))
    result = cli("robot", "tune", "practice", "--robot", robot, "--trials", 1, "--write", "--json")
    assert result.status == 2
    assert robot.read_text() == TEXT
    assert "No space" in result.err
    assert result.json["tuned"]["settings"]["grip"] == 5290
    assert result.json["written"] is False


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["practice", "--write"], "ships with micromouse"),
        ([EXAMPLES / "cheese-walled-off.txt"], "known way"),
        (["nowhere"], "no such file"),
    ],
)
def test_what_cannot_be_tuned_is_refused_at_once(cli, arguments, cause):
    status, _, err = cli("robot", "tune", *arguments)
    assert status == 2
    assert cause in err


@pytest.mark.soak
def test_in_physics_on_a_saved_map(cli, robot, tmp_path):
    (saved := tmp_path / "map.json").write_text(dump_map(WallMap.of(load_maze("practice"))))
    result = cli("robot", "tune", saved, "--robot", robot, "--trials", 2, "--json").json
    present, tuned = result["present"], result["tuned"]
    assert tuned["best_seconds"] < present["best_seconds"]
    assert tuned["clean_runs"] == 10
    assert tuned["settings"]["grip"] < 6000
