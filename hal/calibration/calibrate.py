"""Measuring a robot in a closed corridor or before a wall, starting from a file that may be far off."""

import os
from collections.abc import Callable

from hal.calibration.assistant import Assistant
from hal.config.load import RobotSource, as_config
from hal.config.sections import RobotConfig
from hal.drivers.board import Board
from hal.drivers.clock import Clock
from hal.rig import Rig

CELLS = 3


def calibrate(
    board: Board,
    config: RobotSource,
    clock: Clock,
    *,
    cells: int = CELLS,
    say: Callable[[str], None] = lambda text: None,
    assistant: Assistant | None = None,
) -> RobotConfig:
    """Measure the wheels, motors, gyro and wall sensors, by one fit of a recorded drive.

    The robot stands in an end cell of a closed corridor of `cells` cells, facing along it: near the centre,
    or with its tail against the rear wall. It ends at that cell's centre. `say` is told the progress, and
    what is left as it was. Returns `config` with the values that have proved better, or raises `RobotFault`.
    Either way the motors are cut, and the board is left open.

    A robot that sees no side walls uses no corridor. Its `assistant` sets it down on open floor, and only
    its motors, its track and its target sensor are measured.
    """
    try:
        board.stop()  # loading NumPy takes a Pi longer than the watchdog allows
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on a busy machine more are several times slower
        from hal.calibration.corridor import CorridorDrive
        from hal.calibration.one_sensor import OneSensorRoutine

        config = as_config(config)
        if config.sensors.turn_to_look:
            if not assistant:
                raise ValueError("a robot that sees no side walls needs an `assistant` to set it down")
            return OneSensorRoutine(Rig(board, config, clock), assistant, say).run()
        if cells < 2:
            raise ValueError(f"a corridor has at least 2 cells, not {cells}")
        return CorridorDrive(Rig(board, config, clock), cells, say).run().config
    finally:
        board.stop()
