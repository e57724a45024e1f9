"""Tools for the doctor's tests."""

from dataclasses import replace

from hal import load_robot
from hal.config.sensors import WallSensors
from hal.drivers.sensors import pin
from simulator.operator import VirtualOperator


def problems(check, sim):
    return [finding for finding in check(sim.rig, VirtualOperator(sim.world)) if finding.cure]


def with_a_module(**changes):
    config = load_robot()
    keys = {"angle": 90, "reach": 120, "response": "digital", "input": pin.Wiring("pin", 20)} | changes
    return replace(
        config, sensors=WallSensors(config.sensors.named(), ir=replace(config.sensors.left, **keys))
    )
