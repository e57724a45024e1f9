import pytest

from hal import RobotFileError, load_robot
from hal.config.load import SHIPPED, edited, parse_robot
from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "robot-format-1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


def test_format_1_opens():
    robot = load_robot(SAMPLE)
    assert (robot.wheels.track, robot.sensors.left.angle, robot.board.left.motor) == (76, 45, (12, 16))


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_robots_open(name):
    assert load_robot(name).name == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_saved_on_windows(tmp_path, encoding):
    (path := tmp_path / "my.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding, "replace"))
    assert load_robot(path) == load_robot(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("track = 76", "trak = 76", "wheels.trak: unknown key; did you mean track"),
        ("track = 76", 'track = "76"', "wheels.track: must be a number"),
        ("track = 76", "track = true", "wheels.track: must be a number"),
        ("track = 76", "track = 0.076", "wheels.track: must be from 10 to 500"),
        ("track = 76", "track = nan", "wheels.track: must be from 10 to 500"),
        ("angle = -45", "angle = 45", "sensors.right.angle: must be below 0"),
        ("xshut = 5", "xshut = 50", "sensors.front.input.xshut: must be from 0 to 27"),
        ('"vl53l4cd", xshut = 5', '"sonar"', "sensors.front.input: driver must be one of"),
        ("motor = [12, 16]", "motor = 12", "board.left.motor: must be a list of two"),
        ("pin = 24", "pin = 12", "target.input: pin 12 is also used by board.left.motor"),
        ("xshut = 5", "xshut = 3", "sensors.front.input: pin 3 is also used by the I2C bus"),
        ('"pin", pin = 24', '"board", channel = "A0"', "target.input: the gpio board has no channel 'A0'"),
        ("format = 1", "format = 2", "format: is 2"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    line = TEXT[: TEXT.index(old)].count("\n") + 1
    with pytest.raises(RobotFileError, match=rf"my\.toml, line {line}: {message}"):
        parse_robot(TEXT.replace(old, new), "my.toml")


def test_all_mistakes_are_named_at_once():
    with pytest.raises(RobotFileError, match=r"(?s)body.width: is missing.*wheels.diameter"):
        parse_robot(TEXT.replace("width = 84", "").replace("diameter = 32", "diameter = -1"), "my.toml")


def test_broken_toml_has_its_place():
    with pytest.raises(RobotFileError, match="line 2"):
        parse_robot("format = 1\nname = my robot\n", "my.toml")


def test_a_huge_file_is_refused(tmp_path):
    (path := tmp_path / "my.toml").write_text("#" * 200_000)
    with pytest.raises(RobotFileError, match="at most 100 kB"):
        load_robot(path)


def test_an_edit_keeps_windows_line_endings():
    changes = {"wheels.track": 75, "sensors.left.beam": 12}
    assert edited(TEXT.replace("\n", "\r\n"), "", changes) == edited(TEXT, "", changes).replace("\n", "\r\n")
