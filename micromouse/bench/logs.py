"""How much hindsight gets out of the log of one search: the robot's numbers, and what is wrong with it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hal import RobotConfig, causes
from hal.calibration.proof import measure as fit
from hal.calibration.recording import Recording
from hal.explain.explain import explain
from hal.journal.records import Record
from micromouse.bench.harness import Benchmark, Report
from micromouse.run.search import run_find
from micromouse.run.setting import NamedConditions, Setting
from simulator.conditions import ROUGH
from simulator.physics.world import World

_MOVES = 60
_MOST_ROBOTS = 40  # rough ones that are drawn, until one gets that far
_TOLERANCES = {"diameter": 0.007, "track": 0.015, "gain": 0.05, "angle": 1.0, "offset": 2.0}
_SAG_VOLTS, _SAG_SECONDS = 0.4, 0.2  # below the file's `low`


class LogTrial(NamedTuple):
    """What has been asked of one log, and whether each came out right."""

    right: dict[str, bool]
    problem: str | None = None


def _turn_a_sensor(world: World) -> str:
    name, sensor = next(iter(world.config.sensors.rangers().items()))
    world.sensors[name].aim = math.radians(sensor.angle + 4)
    return causes.sensor(name)


def _weaken_a_motor(world: World) -> str:
    world.chassis.right.gain = 0.8 * world.config.motors.right_gain
    return causes.MOTOR_POWER


def _wear_the_tyres(world: World) -> str:
    world.chassis.left.size = world.chassis.right.size = 0.97
    return causes.WHEEL_SIZE


def _sag_the_battery(world: World) -> str:
    set_charge = partial(setattr, world.chassis, "charge")
    world.after(10, partial(set_charge, world.config.battery.low - _SAG_VOLTS))
    world.after(10 + _SAG_SECONDS, partial(set_charge, world.chassis.charge))
    return causes.BATTERY


_DRIFTS = _turn_a_sensor, _weaken_a_motor, _wear_the_tyres, _sag_the_battery


def _search(
    setting: Setting, spoil: Callable[[World], str] | None = None
) -> tuple[list[Record], World, int, str]:
    """Record a search. Also returns its world, its moves, and the cause of what has been spoilt."""
    records: list[Record] = []
    prepared: list[tuple[World, str]] = []

    def prepare(world: World) -> None:
        prepared.append((world, spoil(world) if spoil else ""))

    run = run_find(replace(setting, journal=records.append, prepare=prepare), _MOVES)
    ((world, cause),) = prepared
    return records, world, len(run.moves), cause


def _errors(config: RobotConfig, world: World) -> dict[str, list[float]]:
    """Find how far a file is from the true robot, in tolerances: for each kind of key, and each part."""
    body, stated = world.chassis, world.config
    volts = body.charge if stated.battery.input else stated.battery.volts
    supply = (body.charge - body.bridge.loss) / (volts - stated.power_curve.loss)
    gains = zip(config.motors.each(), (body.left, body.right), strict=True)
    errors = {
        "diameter": [
            2 * config.wheels.diameter / stated.wheels.diameter / (body.left.size + body.right.size) - 1
        ],
        "track": [config.wheels.track / body.track - 1],
        "gain": [gain / (true.gain * true.size * supply) - 1 for (gain, _), true in gains],
        "angle": [],
        "offset": [],
    }
    for name, sensor in config.sensors.rangers().items():
        true, is_sonar = world.sensors[name], sensor.kind == "sonar"
        errors["angle"].append(0 if is_sonar else sensor.angle - math.degrees(true.aim))
        # What it reads before a square wall, half a cell from where the file has it:
        ahead = (true.x - sensor.x) * math.cos(true.aim) + (true.y - sensor.y) * math.sin(true.aim)
        cosines = [1.0] if is_sonar else [math.cos(true.optics.cone * ray / 9) for ray in range(-4, 5)]
        raw = true.optics.read(
            [((stated.maze.room - ahead) / c, c, world.arena.brightness) for c in cosines], 0
        )
        raw = true.converter.read(raw, stated.sensors.named()[name]) if true.converter else raw
        errors["offset"].append(sensor.distance(raw) - stated.maze.room)
    return {key: [abs(error) / _TOLERANCES[key] for error in each] for key, each in errors.items()}


def _fitted(setting: Setting, records: list[Record]) -> RobotConfig:
    return fit(setting.config, [Recording(setting.config, records)], say=lambda text: None).config


def _rough(setting: Setting) -> LogTrial:
    """Calibrate a rough robot that has made all the moves."""
    for drawn in range(_MOST_ROBOTS):
        rough = replace(setting, seed=setting.seed + drawn, conditions=NamedConditions("rough", ROUGH))
        records, world, moves, _ = _search(rough)
        if moves >= _MOVES:
            errors = _errors(_fitted(setting, records), world)
            return LogTrial(dict(_within_tolerance(errors, list(setting.config.sensors.rangers()))))
    return LogTrial({})


def _within_tolerance(errors: dict[str, list[float]], sensors: list[str]) -> Iterator[tuple[str, bool]]:
    """Tell for each kind of key whether all parts are right, and then for each sensor alone."""
    for key, each in errors.items():
        yield f"Rough robot: {key} within its tolerance", max(each) <= 1
        if key in ("angle", "offset"):
            for name, error in zip(sensors, each, strict=True):
                yield f"Rough robot: {key} of the {name} sensor alone", error <= 1


def _sound(setting: Setting) -> LogTrial:
    """Explain the run of a sound robot, and calibrate its good file."""
    records, world, _, _ = _search(setting)
    findings = explain(setting.config, records).findings
    before, after = _errors(setting.config, world), _errors(_fitted(setting, records), world)
    worse = [
        key
        for key in after
        if any(new > max(old, 1) for old, new in zip(before[key], after[key], strict=True))
    ]
    problem = " ".join([*(each.text for each in findings), *(f"Its {key} is worse." for key in worse)])
    return LogTrial(
        {"Sound robot: nothing to mend": not findings, "Sound robot: file no worse": not worse},
        problem or None,
    )


def _drifted(spoil: Callable[[World], str], setting: Setting) -> LogTrial:
    """Explain the run of a robot of which one part has drifted."""
    records, _, _, cause = _search(setting, spoil)
    named = [each.cause for each in explain(setting.config, records).findings[:1]]
    return LogTrial(
        {"Drifts named first": named == [cause]}, None if named == [cause] else f"{cause}: {named}"
    )


def measure(benchmark: Benchmark) -> Report:
    """Search each maze with a rough robot, a sound one and one that has drifted."""
    drifts = [
        each for each in _DRIFTS if benchmark.setting.config.battery.input or each is not _sag_the_battery
    ]
    trials = benchmark.run([_rough], "rough") + benchmark.run([_sound], "sound")
    trials += benchmark.run([partial(_drifted, each) for each in drifts], "drifts")
    for label in dict.fromkeys(label for trial in trials for label in trial.right):
        results = [trial.right[label] for trial in trials if label in trial.right]
        benchmark.report.add_share(label, label, sum(results), len(results))
    return benchmark.report
