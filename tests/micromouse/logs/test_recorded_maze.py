"""A log is a maze: the map that the robot has recorded."""

import json
from dataclasses import replace

import pytest

from micromouse.logs.recorded_maze import load_recorded_maze
from simulator import load_maze
from tests.helpers import ROOT

SAMPLES = ROOT / "tests/samples"
RACE = SAMPLES / "log-format-2.jsonl"
# The robot starts away from the corner, and never sees behind the wall on its right.
MAZE = """\
o---o---o---o
|     S |   |
o   o---o   o
| G |       |
o---o---o---o
"""


def rewritten(log, path, change):
    lines = [change(json.loads(line)) for line in log.read_text().splitlines()]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines if line))
    return path


def as_real(line, **header):
    line.pop("truth", None)
    real = {"level": "real", "seed": None, "maze": None, **header}
    return line | real if line["kind"] == "header" else line


def test_a_real_search_gives_the_box_that_it_saw_and_the_twin_races_there(cli, tmp_path):
    maze, log = tmp_path / "maze.txt", tmp_path / "simulated.log"
    maze.write_text(MAZE)
    assert cli("find", maze, "--log", log).status == 0
    real = rewritten(
        log, tmp_path / "run.jsonl", lambda line: as_real(line, size=None, start=[0, 0], goals=[])
    )
    shown = cli("maze", "show", real, "--json").json
    assert [shown[key] for key in ("width", "height", "start", "goals")] == [2, 2, [1, 1], [[0, 0]]]
    assert shown == cli("maze", "show", log, "--json").json
    assert cli("race", real, "--runs", 1, "--json").json["route"] == [[1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize("name", ["log-format-1-race.jsonl", "log-format-2.jsonl"])
def test_a_released_race_gives_its_maze_without_the_drawing(name, tmp_path):
    real = rewritten(SAMPLES / name, tmp_path / name, as_real)
    assert load_recorded_maze(real) == load_maze("practice")


def test_a_search_that_was_told_its_goal(tmp_path):
    real = rewritten(
        RACE, tmp_path / "run.jsonl", lambda line: as_real(line, size=None, start=[5, 1], goals=[[6, 1]])
    )
    assert load_recorded_maze(real) == replace(load_maze("practice"), goals=frozenset({(1, 0)}))


@pytest.mark.parametrize("command", ["maze show", "plan", "find --sim grid", "race --sim grid"])
@pytest.mark.parametrize("name", ["log-format-1.jsonl", "log-format-2.jsonl"])
def test_the_commands_take_a_log(cli, command, name):
    result = cli(*command.split(), SAMPLES / name)
    assert (result.status, result.err) == (0, "")


def test_tune_takes_a_log(cli, mocker):
    tuner = mocker.patch("micromouse.run.tuning.Tuner", side_effect=SystemExit(0))
    cli("robot", "tune", RACE)
    assert [case.maze for case in tuner.call_args.args[2]] == [load_maze("practice")]


def test_the_last_verdict_of_a_search_counts_and_an_unseen_side_is_a_wall(cli, tmp_path):
    log = rewritten(RACE, tmp_path / "run.jsonl", lambda line: line.get("site") != [4, 1] and line)
    with log.open("a") as file:
        file.write('{"kind":"wall","site":[0,1],"wall":true}\n')  # in a speed run, which overturns nothing
        file.write('{"kind":"call","name":"move","arguments":["up"]}\n')
        file.write('{"kind":"wall","site":[1,0],"wall":false}\n{"kind":"end","message":""}\n')
    assert "taken as walls: 1 in all" in " ".join(cli("maze", "show", log).err.split())
    assert cli("maze", "show", log, "--json").json["shortest_moves"] == 4
    assert cli("maze", "show", log, "--goal", "1,0", "--json").json["shortest_moves"] == 1
    assert cli("maze", "show", log, "--goal", "2,1").status == 2


def test_a_log_that_is_cut_off_is_used_as_far_as_it_goes(cli, tmp_path):
    log, text = tmp_path / "run.jsonl", RACE.read_text()
    log.write_text(text[:-20])
    result = cli("plan", log)
    assert result.status == 0
    assert "incomplete" in result.err
    log.write_text("".join(text.splitlines(keepends=True)[:20]))
    result = cli("plan", log)
    assert result.status == 2
    assert "saw no way from its start, (0, 0), to a goal" in " ".join(result.err.split())
    assert cli("plan", log, "--goal", "1,1").status == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"site":[0,3]', '"site":[0,3'),
        ('"site":[0,3]', '"site":[0.5,3]'),
        ('"size":[3,3]', '"size":[3,30000]'),
        ('"size":[3,3]', '"size":[3,2.5]'),
        ('"goals":[[2,2]]', '"goals":[[2,9]]'),
        ("[maze]", "[maze"),
        ('"format":2', '"format":99'),
    ],
)
def test_a_damaged_log_is_refused(cli, tmp_path, old, new):
    log = tmp_path / "run.jsonl"
    log.write_text(RACE.read_text().replace(old, new, 1))
    result = cli("maze", "show", log)
    assert result.status == 2
    assert "run.jsonl" in "".join(result.err.split())


def test_another_cell_size_is_mentioned(cli):
    assert "its cells were 180 mm" in " ".join(cli("plan", RACE, "--robot", "pi-car").err.split())


@pytest.mark.parametrize("command", ["find", "race"])
def test_the_twins_log_never_replaces_the_real_one(cli, command, tmp_path):
    log = tmp_path / "run.jsonl"
    log.write_bytes(RACE.read_bytes())
    assert cli(command, log, "--sim", "grid", "--log", log).status == 2
    assert log.read_bytes() == RACE.read_bytes()
