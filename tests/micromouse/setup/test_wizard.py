import os
import pty
import sys
from random import Random

import pytest

from hal import RobotFileError, load_robot
from hal.config.cautions import cautions
from hal.config.load import parse_robot
from hal.doctor.hostcheck import check_motor_pins
from micromouse.setup.wizard import answers, catalogue
from micromouse.setup.wizard.draft import draft
from micromouse.setup.wizard.interview import Interview

CHOICES = {
    "drives": list(catalogue.BOARDS),
    "cells": ["90", "18cm", "250", "300", "600"],
    "shape": list(catalogue.SHAPES),
    "with wheels": ["40", "70", "120", "170"],
    "Which motors": [*catalogue.MOTORS, "other"],
    "rpm": ["20", "300", "10000"],
    "wheels' diameter": ["", "10", "200"],
    "driver": list(catalogue.BRIDGES),
    "encoders": list(catalogue.ENCODERS),
    "nominal": ["1S", "4xAA", "7,4", "15V"],
    "wall sensors": [*catalogue.SENSORS, "mixed", "mixed"],
    "kind of sensor": list(catalogue.SENSORS),
    "degrees": ["", "0 90", "90 45 0 -45 -90", "90 90 0 0 -90 -90 180 135", "0 0", "-90 -90 -90 -90"],
    "gyro": list(catalogue.GYROS),
    "(y/n)": ["Y", "no"],
}


def test_any_answers_give_a_safe_file_or_a_refusal_with_its_key():
    random, written, refused = Random(0), 0, set()

    def answer(question):
        return random.choice(next((choices for word, choices in CHOICES.items() if word in question), [""]))

    for _ in range(200):
        parts = Interview(answer, say=len).parts()
        try:
            text, wiring = draft(parts, 'a "name"\n[led]\x7f')
        except RobotFileError as refusal:
            refused |= {line.partition(":")[0].partition(".")[0] for line in str(refusal).splitlines()}
            continue
        config, written = parse_robot(text, "the draft"), written + 1
        assert not [key for key, _ in cautions(config) if key.startswith("driving")]
        assert config.name == 'a "name"?[led]?'
        assert not any(finding.cure for finding in check_motor_pins(config))
        assert len(config.sensors.named()) == len(parts.sensors)
        pins = [pin for part in config.inputs().values() for pin in (*part.pins(), *part.shared_pins())]
        pins += [pin for taken in config.board.pins().values() for pin in taken]
        assert {0, 1, 2, 3, 14, 15}.isdisjoint(pins)
        assert all(f"GPIO {pin} " in "\n".join(wiring) for pin in pins)
    assert written > 30
    assert refused == {"body", "motors", "wheels", "battery", "sensors"}


@pytest.mark.parametrize(("typed", "mm"), [("65mm", 65), ("6,5", 6.5), ("6.5 CM", 65), ('2"', 50.8)])
def test_sizes_are_read_as_people_type_them(typed, mm):
    assert answers.Quantity("mm", 5, 200)(typed) == mm


@pytest.mark.parametrize("typed", ["l298n", "L298", "L 298 N", "3", "3."])
def test_choices_are_read_as_people_type_them(typed):
    assert answers.one_of(catalogue.BRIDGES, typed) == "l298n"


@pytest.fixture
def at_a_terminal(cli, monkeypatch, tmp_path):
    """Run `robot init` with these keys typed ahead, on a pseudo-terminal."""

    def run(*lines):
        keyboard, device = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(device) as terminal:
            keys.write("\n".join(lines).encode() + b"\x04" * 2)
            monkeypatch.setattr(sys, "stdin", terminal)
            monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
            return cli("robot", "init", tmp_path / "my.toml")

    return run


def test_a_robot_that_cannot_work_is_mended_without_losing_the_answers(at_a_terminal, tmp_path):
    car = "", "", "", "round", "17cm", "yellow", "big", "65mm", "", "L298N", "discs", "", "2S LiPo", ""
    sensors = "sonar", "", "mpu6050", "N", "", ""
    status, out, err = at_a_terminal(*car, *sensors, "maze", "300", "", "")
    assert status == 0
    assert "Once more: that is no number of mm." in err
    assert "body: it sweeps 85 mm" in err
    assert "left motor ENA" in out
    config = load_robot(tmp_path / "my.toml")
    assert config.maze.cell == 300
    assert config.body.diameter == 170
    assert config.encoders == "slotted"
    assert config.target is None
    assert config.motors.left_gain == pytest.approx(148, abs=2)


def test_an_interview_that_is_broken_off_writes_nothing(at_a_terminal, tmp_path):
    status, _, err = at_a_terminal("gpio", "")
    assert status == 130
    assert os.listdir(tmp_path) == []
    assert "Nothing was written." in err
