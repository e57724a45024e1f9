"""The virtual firmware against bytes recorded from the real binaries in an emulated ATmega328P."""

import json
import re
from dataclasses import replace

import pytest

from hal import load_robot
from simulator import IDEAL
from simulator.physics.world import World
from simulator.wire.host import FIRMWARES
from tests.helpers import SAMPLES, hall, with_sensors

# Commands that no driver sends, or states that need a test of their own below.
NOT_REPLAYED = re.compile(
    "all settings|encoder scale|hex|raw$|dark value|switches|(left|right) encoder|odometry|speed estimate"
    "|auto-stop$|overflows|burst of 40|long argument, \\d*(60|200)"
)
LEVELS = {
    "ukmarsbot": {"A0": 92, "A1": 70, "A2": 97},
    "arduino-bridge": {"A0": 312, "A1": 87, "A2": 655, "A3": 500, "A7": 760},
}


class Bench:
    def __init__(self, mocker, name):
        config, self.levels = load_robot(name), dict(LEVELS[name])
        front = config.sensors.front
        probes = {each: replace(front, input=replace(front.input, channel=each)) for each in self.levels}
        config = with_sensors(config, **probes)
        self.world = World(hall(1, 60), config, 0, IDEAL)
        self.board = FIRMWARES[config.board.driver](self.world)
        inputs = config.inputs()
        mocker.patch.object(self.world, "level", lambda name: self.levels.get(inputs[name].channel, 0))
        self.greeting = self.talk("")

    def talk(self, text, seconds=0.3):
        self.board.write(text.encode("latin-1"))
        self.world.advance_to(self.world.time + seconds)
        return self.board.read(100_000).decode("latin-1")


def recorded():
    for name, file in (("ukmarsbot", "ukmarsey"), ("arduino-bridge", "ros-arduino-bridge")):
        for line in (SAMPLES / "transcripts" / f"{file}.jsonl").read_text().splitlines():
            if not NOT_REPLAYED.search((case := json.loads(line))["case"]):
                yield pytest.param(name, case, id=f"{file}: {case['case']}")


@pytest.mark.parametrize(("name", "case"), list(recorded()))
def test_it_answers_as_the_real_one(mocker, name, case):
    bench, given = Bench(mocker, name), case["given"]
    if mode := re.match(r"E0 (V\d)", given):
        bench.talk(f"E0\n{mode[1]}\n")
    if "*0 sent" in given:
        bench.talk("*0\n")
    if half_line := re.search('"(.*)" sent with no line end', given):
        bench.talk(half_line[1])
    if "A6 reads 1023" in given:
        bench.levels["button"] = 1
    if "+1000 counts" in given:
        mocker.patch.object(bench.world, "counts", return_value=(1000, -250))
        bench.talk("")
    if case["case"].startswith(("cycle", "sensors")):
        mocker.patch.object(bench.world, "counts", return_value=(0, 0))
    waited = re.search(r"collected for ([\d.]+) s", given)
    reply = bench.talk(case["send"], float(waited[1]) if waited else 0.3)
    assert (bench.greeting if case["case"] == "boot" else reply) == case["reply"]


@pytest.mark.parametrize(
    ("name", "setup", "command", "answer", "real"),
    [("ukmarsbot", "E0\n", "S\n", "OK", 43), ("arduino-bridge", "", "b\r", "57600", 64)],
)
def test_a_burst_of_100_overflows_as_on_the_real_one(mocker, name, setup, command, answer, real):
    bench = Bench(mocker, name)
    bench.talk(setup)
    assert bench.talk(command * 100, 1).count(answer) == pytest.approx(real, abs=6)


def test_replies_take_their_time_on_the_line(mocker):
    assert len(Bench(mocker, "arduino-bridge").talk("b\r" * 20, 0.014)) == pytest.approx(0.012 * 5760, abs=8)


def test_the_bridge_stops_two_seconds_after_the_last_motor_command(mocker):
    bench = Bench(mocker, "arduino-bridge")
    bench.talk("o 40 40\r", 1)
    bench.talk("e\r", 0.95)
    assert bench.world.powered
    bench.talk("", 0.1)
    assert not bench.world.powered


def test_a_lost_space_sends_the_bridge_s_left_wheel_flat_out(mocker):
    bench = Bench(mocker, "arduino-bridge")
    bench.talk("o 6060\r", 0.02)
    assert bench.world.chassis.left.duty == 1
    assert bench.world.chassis.right.duty == 0


@pytest.mark.parametrize(
    ("lease", "real"), [("p13,100,,2000", 12), ("p53,300,,2000", 48), ("p176,500,,999", 167)]
)
def test_a_lease_runs_out_as_on_the_real_one(mocker, lease, real):
    bench = Bench(mocker, "ukmarsbot")
    for _ in range(50):
        bench.talk(f"c1\n{lease}\n", 0.02)
    before = bench.world.chassis.y
    bench.talk("", 2)
    assert bench.world.chassis.y - before == pytest.approx(real, abs=4)


@pytest.mark.parametrize("last_words", ["p0,0,0,2000\n", "p53,300,,0\n", "c0\n"])
def test_ukmarsey_can_be_left_cruising_for_ever(mocker, last_words):
    bench = Bench(mocker, "ukmarsbot")
    for _ in range(30):
        bench.talk("c1\np53,300,,2000\n", 0.02)
    bench.talk(last_words, 1.5)
    assert (
        bench.world.chassis.speed > 50 or bench.world.chassis.contacts
    )  # open loop, it may veer into a wall


def test_an_expired_lease_does_not_cut_the_power(mocker):
    bench = Bench(mocker, "ukmarsbot")
    bench.world.chassis.left.jammed = bench.world.chassis.right.jammed = True
    bench.talk("c1\np53,300,,2000\n", 2)
    assert bench.world.chassis.left.duty > 0.7
