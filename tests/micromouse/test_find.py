import re
from contextlib import contextmanager

import pytest

from hal.config.load import edited, read_robot_file
from simulator import Simulation
from tests.helpers import EXAMPLES, hall


@pytest.mark.soak
def test_with_no_argument_it_draws_a_shipped_maze(cli):
    status, out, _ = cli("find")
    assert status == 0
    assert all(part in out for part in ("o---o", "^", "Found the cheese", "0 contacts"))


@pytest.mark.parametrize("sim", ["grid", "physics"])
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
    assert (result.status, result.json["found"], result.json["moves"]) == (3, None, 3)
    assert "No answer within 3 moves" in result.err


@pytest.mark.parametrize("arguments", [["[red]x"], ["--robot", "[red]x"], ["--sim", "[red]x"]])
def test_bad_input_exits_2_and_stays_text(cli, arguments):
    status, out, err = cli("find", *arguments, "--json")
    assert (status, out) == (2, "")
    assert "[red]x" in err


def test_ctrl_c_exits_130(cli, mocker):
    mocker.patch("hal.motion.step.Pilot.step", side_effect=KeyboardInterrupt)
    assert cli("find").status == 130


def test_a_fault_has_its_causes_time_cell_and_phase_in_json(cli, tmp_path):
    (robot := tmp_path / "small.toml").write_text(
        edited(read_robot_file("pi-zero"), "", {"wheels.diameter": 29})
    )
    result = cli("find", "--robot", robot, "--actual", "pi-zero", "--json")
    details = result.json["fault_details"]
    assert (result.status, details["causes"][0], result.json["correct"]) == (3, "wheel size", None)
    assert f"At {details['time']:.1f} s, in cell {tuple(details['cell'])}" in result.json["fault"]
    assert details["phase"] in result.json["fault"]


@pytest.fixture
def floor_blind(mine):
    mine.write_text(re.sub(r"(?s)\[target\].*?\n\n", "", mine.read_text()))
    return mine


def test_a_simulated_robot_without_a_floor_sensor_has_its_cheese_by_position(cli, floor_blind):
    result = cli("find", "practice", "--robot", floor_blind, "--start", "0,1", "--goal", "0,2", "--json")
    assert (result.status, result.json["cell"], result.json["correct"]) == (0, [0, 2], True)


def test_a_real_robot_needs_a_floor_sensor_or_a_goal(cli, floor_blind):
    status, _, err = cli("find", "--real", "--robot", floor_blind)
    assert (status, "--goal X,Y" in err) == (2, True)


def test_on_a_real_robot_position_decides_and_counts_from_the_start(cli, mocker, tmp_path):
    sim = Simulation(hall(1, 3, cheese=(0, 0)))  # a card in the start cell

    @contextmanager
    def open_rig(config):
        with sim.rig:
            yield sim.rig

    mocker.patch("hal.connection.open_rig", open_rig)
    log = tmp_path / "run.jsonl"
    result = cli("find", "--real", "--start", "4,2", "--goal", "9,9", "--goal", "4,3", "--log", log, "--json")
    assert (result.status, result.json["cell"], sim.cell) == (0, [4, 3], (0, 1))
    assert abs(sim.world.chassis.speed) < 20
    assert '"start":[4,2],"goals":[[4,3],[9,9]]' in log.read_text()
    assert cli("replay", log, "--check").status == 0


def test_no_cheese_says_where_a_card_must_lie(cli):
    said = " ".join(cli("find", "practice", "--no-cheese").out.split())
    assert "at least 76 mm square, and its middle must lie within 15 mm of a cell's centre" in said
    assert "76 mm" not in cli("find", "practice").out
