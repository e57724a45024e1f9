"""The host's end: clocks, plans, and the robot file."""

import math
import struct
from itertools import accumulate
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hal import RobotFileError
from hal.config.load import SHIPPED, dump_robot, parse_robot
from hal.doctor.hostcheck import libraries
from hal.drivers.keys import key_file, load_key
from hal.drivers.link.board_clock import WRAP, BoardClock
from hal.drivers.link.set_points import packed_points
from hal.model.curve import corner
from hal.model.limits import Limits
from hal.model.segments import Leg, Pose
from hal.motion.follower import Follower
from micromouse.setup.flash import store_key
from tests.firmware.helpers import PICO, on_our_firmware
from tests.helpers import example


@pytest.mark.parametrize("drift", [-0.0005, 0.0005])
def test_the_clocks_keep_in_step_through_drift_delays_wraps_and_a_long_silence(drift):
    random, host = Random(1), 50.0

    def stamp(host_time):
        return round(1e6 * host_time * (1 + drift) - 6e7) % WRAP

    clock, last = BoardClock(stamp(host + 0.02), host), host
    for step in range(30_000):
        host += 1000 if step == 20_000 else 0.02
        time = clock.take(stamp(host + random.uniform(0.002, 0.03)), host)
        assert time - last > -0.03
        last = time
        if step % 20_000 > 100:
            ahead = (clock.stamp(clock.at(host)) - stamp(host) + WRAP // 2) % WRAP - WRAP // 2
            assert 0 < ahead < 9000


@given(
    st.lists(st.tuples(*[st.sampled_from([-70, 0, 1, 2, 68])] * 2), max_size=36),
    st.sampled_from([40, 45, 50]),
)
def test_packed_points_keep_to_the_plan_and_end_at_rest(changes, rate):
    speeds = list(accumulate(changes, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(500, 500)))
    points = [*struct.iter_unpack("<hhB", packed_points(speeds, 1 / rate)), (0, 0, 0)]
    steps = [round(ms * rate / 1000) for ms in accumulate((wait for *_, wait in points[:-1]), initial=0)]
    assert steps[-1] >= len(speeds) - 1
    for first, last, before, after in zip(steps, steps[1:], points, points[1:], strict=False):
        for step in range(first, last):
            line = [a + (b - a) * (step - first) / (last - first) for a, b in zip(before, after, strict=True)]
            assert line[:2] == pytest.approx(speeds[step], abs=3.001)


def test_a_straight_plan_takes_few_bytes():
    assert len(packed_points([(1500, 1500)] * 4 + [(v, v) for v in range(1400, -1, -100)], 0.02)) == 15


@pytest.mark.parametrize("along", [0, 150, 200, 260])
def test_the_way_to_rest_stays_on_the_path_and_leaves_the_follower_alone(along):
    turn = corner(90)
    legs = [Leg(Pose(0, 0, 0), 200, 600), Leg(Pose(200, 0, 0), turn.length, 500, turn)]
    legs.append(Leg(Pose(290, 90, math.pi / 2), 500, 600))
    follower = Follower(PICO.limits, 76, 0.02, Limits())
    follower.path.extend(legs)
    pose = legs[0].at(along) if along < 200 else legs[1].at(along - 200)
    follower.resume(500, 500 * legs[1].curvature(along - 190))
    follower._along = along
    last = follower.step(pose)
    before = dict(vars(follower), path=list(follower.path))

    commands = follower.way_to_rest(pose := pose.advanced(last[0] * 0.02, last[1] * 0.02), 2, 4600)
    for command in commands:
        pose = pose.advanced((last[0] + command[0]) / 100, (last[1] + command[1]) / 100)
        last = command
    path = [leg.at(mm) for leg in legs for mm in range(int(leg.length))]
    assert min(math.dist(pose[:2], point[:2]) for point in path) < 3
    assert commands[1][0] > 450
    assert commands[-1] == (0, 0)
    assert dict(vars(follower), path=list(follower.path)) == before


@pytest.mark.parametrize(
    ("robot", "old", "new", "said"),
    [
        ("pico", "rate = 50", "rate = 100", "driving.rate: must be from 40 to 50"),
        ("pico", "pin = 12", "pin = 35", 'led.pin: with chip = "rp2040" .* from 0 to 29, not 35'),
        ("pico", "[5, 4]", "[19, 4]", "right.motor: pins 3 and 19 share one PWM channel"),
        ("pico", "# uart = [0, 1]", "uart = [1, 0]", "uart: must be the TX and then the RX"),
        ("pico", "pin = 27", "pin = 3", "sensors.front.input: pin 3 is also used by board.left.motor"),
        ("pico", "# uart = [0, 1]", "uart = [8, 9]", "pin 8 is also used by board.left.encoder"),
        ("pico", '"adc", pin = 27, emitter = 21', '"mcp3008", channel = 0', "the firmware reads no mcp3008"),
        ("pico", '"adc", pin = 27, emitter = 21', '"board", channel = "A0"', 'use "adc" or "pin"'),
        ("pico", "[button]", '[gyro]\ninput = { driver = "lsm6ds" }\n[button]', r"i2c = \[SDA, SCL\]"),
        ("pico", "\nencoder = ", "\n# ", "needs an `encoder` or a `disc`"),
        ("pico", "two-input", "tb6612", "left.pwm: is missing"),
        ("pi-zero", '"mcp3008", channel = 0', '"adc", pin = 20', "a Pi has no analogue pins"),
        ("pi-zero", "pin = 26", "pin = 28", "led.pin: a pin must be from 0 to 27, not 28"),
    ],
)
def test_mistakes_in_a_robot_file(robot, old, new, said):
    with pytest.raises(RobotFileError, match=said):
        parse_robot(SHIPPED[robot].read_text(encoding="utf-8").replace(old, new), "my.toml")


def test_the_host_needs_no_pins_and_no_bus():
    config = on_our_firmware(example("five-sensors"))
    assert parse_robot(dump_robot(config), "my.toml") == config
    assert libraries(PICO) == {}
    assert not {"lgpio", "adafruit_extended_bus"} & set(libraries(config))


def test_keys_are_private_and_stay_in_their_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert load_key("ab12") is None
    assert store_key("ab12", bytes(range(32))).stat().st_mode & 0o777 == 0o600
    assert load_key("ab12") == bytes(range(32))
    assert key_file("../../x\0").parent == tmp_path / "micromouse"  # the id comes over the network
