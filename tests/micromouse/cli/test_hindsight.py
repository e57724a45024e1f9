"""`replay --explain` and `robot calibrate --from`, on the logs of simulated runs."""

import json
import re

import pytest

from hal import load_robot
from hal.config.load import read_robot_file
from micromouse.cli.main import main

FILE = read_robot_file("pi-zero")
DIAMETER = 33.0  # of the drifted robot, whose file says 32


def record(folder, *options):
    log = folder / "run.jsonl"
    with pytest.raises(SystemExit):
        main(["find", *map(str, options), "--log", str(log)])
    return log


def lines_of(log):
    return [json.loads(line) for line in log.read_text("utf-8").splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path


def flat(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """The log of a search of four moves: enough to explain, and too little to calibrate by."""
    return record(tmp_path_factory.mktemp("sound"), "practice")


@pytest.fixture(scope="module")
def drifted(tmp_path_factory):
    """The log of a search by a robot whose wheels are larger than its file says."""
    folder = tmp_path_factory.mktemp("drifted")
    actual = folder / "actual.toml"
    actual.write_text(FILE.replace("diameter = 32", f"diameter = {DIAMETER}"), "utf-8")
    return record(folder, "small", "--actual", actual, "--max-moves", 24)


@pytest.fixture
def refusal(cli, mine):
    """Calibrate from logs of which one will not do, and return the message."""

    def refuse(*logs):
        before = mine.read_bytes()
        options = [word for log in logs for word in ("--from", log)]
        status, _, err = cli("robot", "calibrate", "--robot", mine, *options)
        assert status == 2
        assert mine.read_bytes() == before
        return flat(err)

    return refuse


def test_a_sound_robot_has_nothing_to_mend(cli, sound):
    assert cli("replay", sound, "--explain") == (0, "There is nothing to mend.\n", "")


def test_a_log_that_shows_too_little_does_not_say_that_there_is_nothing_to_mend(cli, sound, tmp_path):
    log, page = write(tmp_path / "short.jsonl", lines_of(sound)[:50]), tmp_path / "short.html"
    status, out, err = cli("replay", log, "--explain", "--html", page)
    assert status == 0
    assert "drove too little" in out
    assert "nothing to mend" not in out
    assert "is incomplete" in flat(err)
    assert '"findings":[],"plots":[]' in page.read_text("utf-8")  # with these the page gives no verdict


def test_json_has_the_findings_and_the_page_has_them_with_their_plots(cli, drifted, tmp_path):
    result = cli("replay", drifted, "--explain", "--json", "--html", tmp_path / "run.html")
    assert result.status == 0
    assert list(result.json) == ["findings", "unchecked"]
    first = result.json["findings"][0]
    assert {key: type(value) for key, value in first.items()} == {"cause": str, "text": str, "time": float}
    assert first["cause"] == "wheel size"
    page = (tmp_path / "run.html").read_text("utf-8")
    assert json.dumps(first["text"]) in page
    assert '"name":"left wheel"' in page


def test_a_fault_gives_the_command_that_explains_it_and_the_plain_page_has_the_finding(cli, tmp_path):
    actual, log = tmp_path / "actual.toml", tmp_path / "run.jsonl"
    actual.write_text(FILE.replace("reverse_encoder = false", "reverse_encoder = true", 1), "utf-8")
    status, out, err = cli("find", "practice", "--sim", "wire", "--actual", actual, "--log", log)
    assert status == 3
    assert re.search(r"To learn more, run: micromouse replay .*run\.jsonl\W? --explain", flat(out + err))
    assert cli("replay", log, "--explain").out.startswith("1. The left wheel counts backwards.")
    assert cli("replay", log).status == 0
    assert '"findings":[{"cause":"left reversed"' in log.with_suffix(".html").read_text("utf-8")


def test_calibrate_measures_a_drift_without_the_truth_and_keeps_the_comments(cli, drifted, mine, tmp_path):
    before, twin = mine.read_text("utf-8"), tmp_path / "twin.toml"
    twin.write_bytes(mine.read_bytes())
    assert cli("robot", "calibrate", "--robot", mine, "--from", drifted).status == 0
    assert load_robot(mine).wheels.diameter == pytest.approx(DIAMETER, rel=0.012)  # with the drawn error
    assert re.findall("#.*", mine.read_text("utf-8")) == re.findall("#.*", before)

    header, *lines = lines_of(drifted)
    assert any("truth" in line for line in lines)
    real = [header | {"level": "real", "seed": None, "maze": None, "size": None}]
    for line in lines:
        line.pop("truth", None)
        real += [] if line["kind"] in ("contact", "coast") else [line]
    log = write(tmp_path / "real.jsonl", real)
    assert cli("robot", "calibrate", "--robot", twin, "--from", log).status == 0
    assert twin.read_bytes() == mine.read_bytes()


def test_one_log_that_is_cut_short_refuses_them_all(refusal, drifted, tmp_path):
    cut = tmp_path / "cut.jsonl"
    cut.write_bytes(drifted.read_bytes()[:-5000])
    assert "cut.jsonl: it is cut short" in refusal(drifted, cut)


def test_a_log_that_is_too_short_is_refused(refusal, sound):
    assert re.search("too short to fit: the wheels rolled [0-7] of the 8 cells", refusal(sound))


def test_a_log_of_the_grid_is_refused(refusal, tmp_path):
    assert "it holds no readings to fit" in refusal(record(tmp_path, "practice", "--sim", "grid"))


def test_another_robots_log_is_refused(refusal, sound, tmp_path):
    header, *lines = lines_of(sound)
    log = write(tmp_path / "other.jsonl", [header | {"robot_file": read_robot_file("ukmarsbot")}, *lines])
    assert "it is from another robot, ukmarsbot" in refusal(log)


def test_a_wall_beyond_any_maze_is_refused_with_its_line(cli, refusal, sound, tmp_path):
    lines = lines_of(sound)
    lines.insert(99, {"kind": "wall", "site": [100_000, 100_001], "wall": True})
    log = write(tmp_path / "far.jsonl", lines)
    message = "line 100: a record is damaged (its wall lies beyond any maze)"
    assert message in refusal(log)
    assert message in flat(cli("replay", log, "--explain").err)


@pytest.mark.soak
def test_bench_logs_scores_a_small_maze(cli, one_process, tmp_path):
    assert cli("maze", "convert", "small", tmp_path / "small.txt").status == 0
    status, out, _ = cli("bench", "logs", tmp_path)
    assert status == 0
    assert "Sound robot: nothing to mend" in out
    assert "Drifts named first" in out
