import re
from contextlib import contextmanager

import pytest

from hal.config.load import edited, read_robot_file
from micromouse.run.setting import Setting
from simulator import Simulation
from tests.helpers import EXAMPLES, hall, once


@pytest.mark.soak
def test_with_no_argument_it_draws_a_shipped_maze(cli):
    status, out, _ = cli("find")
    assert status == 0
    assert all(part in out for part in ("o---o", "^", "Found the cheese", "0 contacts"))


@pytest.mark.parametrize("sim", ["grid", pytest.param("physics", marks=pytest.mark.soak)])
@pytest.mark.parametrize(
    ("name", "status", "cell"), [("cheese-reachable", 0, [3, 4]), ("cheese-walled-off", 1, [0, 0])]
)
def test_json(cli, sim, name, status, cell):
    result = cli("find", EXAMPLES / f"{name}.txt", "--sim", sim, "--json")
    assert result.status == status
    assert {"found": not status, "cell": cell, "contacts": 0}.items() <= result.json.items()
    assert result.json["moves"] > 0
    assert (result.json["robot_seconds"] > 0) == (sim == "physics")


def test_a_fault_exits_3_and_still_reports(cli):
    result = cli("find", "--max-moves", 3, "--json")
    assert result.status == 3
    assert result.json["found"] is None
    assert result.json["moves"] == 3
    assert "No answer within 3 moves" in result.err


@pytest.mark.parametrize("arguments", [["[red]x"], ["--robot", "[red]x"], ["--sim", "[red]x"]])
def test_bad_input_exits_2_and_stays_text(cli, arguments):
    status, out, err = cli("find", *arguments, "--json")
    assert status == 2
    assert out == ""
    assert "[red]x" in err


def test_ctrl_c_stops_the_robot_and_exits_130(cli, mocker):
    def interrupt():
        raise KeyboardInterrupt

    sim = Simulation("practice")
    once(sim, lambda: sim.world.chassis.speed > 100, interrupt)
    mocker.patch.object(Setting, "simulation", return_value=sim)
    assert cli("find", "practice").status == 130
    assert abs(sim.world.chassis.speed) < 5


def test_a_fault_has_its_causes_time_cell_and_phase_in_json(cli, tmp_path):
    (robot := tmp_path / "small.toml").write_text(
        edited(read_robot_file("pi-zero"), "", {"wheels.diameter": 29}), "utf-8"
    )
    result = cli("find", "--robot", robot, "--actual", "pi-zero", "--json")
    details = result.json["fault_details"]
    assert result.status == 3
    assert details["causes"][0] == "wheel size"
    assert result.json["correct"] is None
    assert f"At {details['time']:.1f} s, in cell {tuple(details['cell'])}" in result.json["fault"]
    assert details["phase"] in result.json["fault"]


@pytest.fixture
def floor_blind(mine):
    mine.write_text(re.sub(r"(?s)\[target\].*?\n\n", "", mine.read_text("utf-8")), "utf-8")
    return mine


def test_a_simulated_robot_without_a_floor_sensor_has_its_cheese_by_position(cli, floor_blind):
    result = cli("find", "practice", "--robot", floor_blind, "--start", "0,1", "--goal", "0,2", "--json")
    assert result.status == 0
    assert result.json["cell"] == [0, 2]
    assert result.json["correct"] is True


def test_a_real_robot_needs_a_floor_sensor_or_a_goal(cli, floor_blind):
    status, _, err = cli("find", "--real", "--robot", floor_blind)
    assert status == 2
    assert "--goal X,Y" in err


def test_on_a_real_robot_position_decides_and_counts_from_the_start(cli, mocker, tmp_path):
    sim = Simulation(hall(1, 3, cheese=(0, 0)))  # a card in the start cell

    @contextmanager
    def open_rig(config):
        with sim.rig:
            yield sim.rig

    mocker.patch("hal.connection.open_rig", open_rig)
    log = tmp_path / "run.jsonl"
    result = cli("find", "--real", "--start", "4,2", "--goal", "9,9", "--goal", "4,3", "--log", log, "--json")
    assert result.status == 0
    assert result.json["cell"] == [4, 3]
    assert sim.cell == (0, 1)
    assert abs(sim.world.chassis.speed) < 20
    assert '"start":[4,2],"goals":[[4,3],[9,9]]' in log.read_text("utf-8")
    assert cli("replay", log, "--check").status == 0


def test_no_cheese_says_where_a_card_must_lie(cli, tmp_path):
    (maze := tmp_path / "tiny.txt").write_text("S-D")
    result = cli("find", maze, "--no-cheese")
    assert result.status == 1
    said = " ".join(result.out.split())
    assert "at least 76 mm square, and its middle must lie within 15 mm of a cell's centre" in said
    assert "76 mm" not in cli("find", maze).out
