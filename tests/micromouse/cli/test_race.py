import json

import pytest

from controller import WallMap
from controller.race import Race
from controller.rules import Rules
from controller.wallmap import dump_map, load_map
from hal import Direction, load_robot
from micromouse.run.racing import run_race
from micromouse.run.setting import Level, Setting
from simulator import Simulation, generate_maze, load_maze
from tests.helpers import EXAMPLES, ROBOTS, SAMPLES

SMALL = load_maze("small")


def empty_map(maze):
    return WallMap(maze.width, maze.height, maze.goals, maze.start)


@pytest.mark.parametrize(
    ("name", "sim"),
    [
        ("pi-zero", "grid"),
        pytest.param("pi-zero", "physics", marks=pytest.mark.soak),
        *(pytest.param(name, "wire", marks=pytest.mark.soak) for name in ROBOTS),
    ],
)
def test_a_race_is_clean_and_each_run_is_faster_and_as_planned(cli, name, sim):
    result = cli("race", "small", "--robot", name, "--sim", sim, "--runs", 2, "--json")
    first, second = result.json["runs"]
    assert result.status == 0
    assert result.json["found"] is True
    assert result.json["contacts"] == 0
    assert result.json["best_seconds"] == second["seconds"] < 0.85 * first["seconds"]
    assert second["seconds"] == pytest.approx(second["planned_seconds"], rel=0.06)
    plan = cli("plan", "small", "--robot", name, "--json").json
    assert result.json["route"] == plan["fastest"]["cells"]
    learned = 0 if sim == "grid" else 0.15  # the margins that the first run has measured
    assert second["planned_seconds"] == pytest.approx(plan["fastest"]["seconds"], rel=learned)


@pytest.mark.soak
def test_a_start_in_mid_maze_and_a_wide_goal(cli):
    goals = [part for x in (3, 4, 5) for y in (3, 4, 5) for part in ("--goal", f"{x},{y}")]
    result = cli("race", "open", "--start", "1,6", *goals, "--runs", 2, "--seed", 1, "--json").json
    assert len(result["runs"]) == 2
    assert result["contacts"] == 0
    assert result["crashes"] == []
    assert result["route"][0] == [1, 6]


@pytest.mark.parametrize(
    "command", [["race", "--sim", "grid"], ["plan"], pytest.param(["race"], marks=pytest.mark.soak)]
)
def test_an_unreachable_goal_is_reported(cli, command):
    status, out, _ = cli(*command, EXAMPLES / "cheese-walled-off.txt")
    assert status == 1
    assert "The goal cannot be reached." in out


def test_known_straights_are_driven_fast():
    with Simulation(load_maze("contest")) as sim:
        for side in ["up"] * 3 + ["down"] * 3:
            sim.robot.move(side)
        sim.robot.rush("up", 3)
        assert sim.robot.move("up")
        assert sim.robot.move("up")
        assert sim.world.chassis.speed > 900
        assert sim.robot.move("up")
    assert sim.cell == (0, 3)
    assert sim.contacts == 0


@pytest.mark.parametrize("limit", [5, 30, 48, 60, 84, 110])
def test_the_clock_is_kept(cli, limit):
    result = cli("race", "contest", "--sim", "grid", "--time-limit", limit, "--json").json
    assert result["robot_seconds"] < limit + 1
    assert bool(result["runs"]) == (limit > 50)


@pytest.mark.parametrize(
    "limit", [68, *(pytest.param(limit, marks=pytest.mark.soak) for limit in (90, 100, 600))]
)
def test_the_last_run_that_fits_is_at_full_pace(cli, limit):
    result = cli("race", "contest", "--sim", "grid", "--time-limit", limit, "--json").json
    assert result["best_seconds"] == cli("plan", "contest", "--json").json["fastest"]["seconds"]
    assert not result["out_of_time"]


@pytest.mark.parametrize("step", [18, pytest.param(6, marks=pytest.mark.soak)])
def test_no_dash_overruns_the_clock(step):
    for limit in range(10, 90, step):
        setting = Setting(load_robot(), maze := generate_maze(10, 10, seed=1), Level.GRID)
        assert run_race(setting.environment(), empty_map(maze), Rules(limit), 1).robot_seconds < limit + 1


@pytest.mark.parametrize(("mazes", "least"), [(3, 1), pytest.param(8, 3, marks=pytest.mark.soak)])
def test_exploring_is_cut_short_to_leave_time_for_a_run(mazes, least):
    saved = 0
    for seed in range(mazes):
        setting = Setting(load_robot(), maze := generate_maze(seed=seed, loops=0.15), Level.GRID)
        whole = run_race(setting.environment(), empty_map(maze), Rules(600), 1)
        hurried = run_race(
            setting.environment(), empty_map(maze), Rules(limit := 0.85 * whole.robot_seconds), 1
        )
        assert hurried.robot_seconds < limit + 2
        saved += bool(hurried.best)
    assert saved >= least


@pytest.mark.parametrize("when", [pytest.param("exploring", marks=pytest.mark.soak), "running"])
def test_after_a_crash_it_is_put_back_and_keeps_its_map(mocker, when):
    simulation, runs = Setting.simulation, []

    def with_a_shove(setting):
        sim, done = simulation(setting), []
        chassis = sim.world.chassis

        def shove():
            if not done and (
                sim.seconds > 8 and chassis.speed > 400
                if when == "exploring"
                else len(runs) == 1 and chassis.speed > 400 and chassis.turn_rate > 2
            ):
                done.append(sim.seconds)
                chassis.heading += 0.8

        sim.world.watchers.append(shove)
        return sim

    setting = Setting(load_robot(), SMALL, seed=2)
    calm = run_race(Setting(load_robot(), SMALL, Level.GRID).environment(), empty_map(SMALL), Rules(600), 2)
    mocker.patch.object(Setting, "simulation", with_a_shove)
    runs = mocker.spy(Race, "_speed_run").call_args_list
    result = run_race(setting.environment(), empty_map(SMALL), Rules(600), 2)
    assert len(result.crashes) == 1
    assert result.fault is None
    assert result.contacts >= 1
    if when == "exploring":
        assert result.best.seconds == pytest.approx(calm.best.seconds, rel=0.15)
    else:
        assert result.runs[1].planned_seconds > result.runs[0].planned_seconds
        assert result.runs[0].seconds is None
        assert result.runs[0].contacts == result.contacts
        assert result.explore_moves == calm.explore_moves


@pytest.mark.soak
def test_a_saved_map_is_checked_by_one_trip_and_not_explored_again(cli, tmp_path):
    options = "race", "small", "--map", tmp_path / "map.json", "--runs", 2, "--json"
    first, again = cli(*options, "--sim", "grid").json, cli(*options).json
    assert again["explore_moves"] == len(first["route"]) - 1
    assert again["contacts"] == 0
    assert len(again["runs"]) == 2
    assert again["best_seconds"] == pytest.approx(first["best_seconds"], rel=0.15)


def test_maps_are_saved_only_at_rest_and_each_can_be_resumed_from(cli, tmp_path, mocker):
    simulation, sims, saves = Setting.simulation, [], []
    mocker.patch.object(Setting, "simulation", lambda setting: sims.append(simulation(setting)) or sims[0])
    mocker.patch(
        "micromouse.run.mapfile.write_atomically",
        lambda _, text: saves.append((text, sims[0].world.chassis.speed if sims else 0)),
    )
    best = cli("race", "practice", "--map", tmp_path / "map.json", "--runs", 1, "--json").json["route"]
    mocker.stopall()
    assert len({text for text, _ in saves}) >= 2
    for text, speed in saves:
        assert abs(speed) < 5
        (tmp_path / "map.json").write_text(text)
        assert (
            cli("race", "practice", "--map", tmp_path / "map.json", "--sim", "grid", "--json").json["route"]
            == best
        )


def test_format_1_opens_whole():
    text = (SAMPLES / "map-format-1.json").read_text()
    load_map(text, walls := empty_map(load_maze("practice")))
    assert walls.shortest_route() == [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)]
    assert json.loads(dump_map(walls))["up"] == json.loads(text)["up"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dump_map(WallMap.of(SMALL))[:200], "damaged"),
        (dump_map(WallMap.of(SMALL)).replace("#", ".", 12), "checksum"),
        ("", "damaged"),
        ('{"format": 2}', "format 2"),
        (dump_map(WallMap.of(load_maze("practice"))), "another maze, with width 3"),
        (dump_map(WallMap.of(generate_maze(SMALL.width, SMALL.height, seed=77))), "another maze: several"),
    ],
    ids=["cut off", "changed", "empty", "newer", "other size", "other walls"],
)
def test_a_bad_map_is_named_and_left_alone(cli, tmp_path, text, cause):
    (path := tmp_path / "map.json").write_text(text)
    status, _, err = cli("race", "small", "--map", path, "--sim", "grid")
    assert status == 2
    assert path.read_text() == text
    assert "map.json" in err
    assert cause in err


@pytest.mark.soak
def test_one_wrong_wall_in_a_saved_map_is_corrected(cli, tmp_path):
    maze = load_maze("practice")
    walls = WallMap.of(maze)
    walls.record((1, 1), Direction.UP, False)
    walls.record((0, 1), Direction.UP, True)
    (path := tmp_path / "map.json").write_text(dump_map(walls))
    result = cli("race", "practice", "--map", path, "--runs", 1, "--json").json
    load_map(path.read_text(), mended := empty_map(maze))
    assert result["contacts"] == 0
    assert len(result["runs"]) == 1
    assert mended.seen == WallMap.of(maze).seen


def test_plan_and_race_work_on_a_map_just_explored(cli, tmp_path):
    explored = cli("race", "small", "--sim", "grid", "--map", saved := tmp_path / "map.json", "--json").json
    assert cli("plan", saved, "--json").json["fastest"]["cells"] == explored["route"]
    assert cli("race", saved, "--sim", "grid", "--json").json["route"] == explored["route"]


def test_a_map_and_a_log_may_not_share_a_file(cli, tmp_path):
    same = tmp_path / "same.json"
    status, _, err = cli("race", "practice", "--map", same, "--log", same)
    assert (status, "a file of its own" in err, same.exists()) == (2, True, False)


def test_a_race_says_so_if_the_search_was_its_only_run(cli, tmp_path):
    (rules := tmp_path / "one.toml").write_text("format = 1\nruns = 1")
    assert "Exploring took every run" in cli("race", "practice", "--sim", "grid", "--rules", rules).out
