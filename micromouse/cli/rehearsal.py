"""Opening a robot for `doctor` and `calibrate`: the real one, or a virtual one to rehearse on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

import typer

from hal import RobotConfig, load_robot
from hal.connection import open_rig
from hal.doctor.operator import Operator
from hal.rig import Rig
from micromouse.cli import options
from micromouse.run.setting import Level
from micromouse.setup.operator import ConsoleOperator
from micromouse.terminal import count, out
from simulator import Maze, Simulation
from simulator.operator import VirtualOperator

Rehearse = Annotated[
    Literal["wire", "physics"] | None,
    typer.Option("--sim", help="Rehearse on a virtual board, with a virtual operator."),
]


@contextmanager
def rig_and_operator(
    config: RobotConfig,
    maze: Maze,
    *,
    sim: str | None,
    actual: str | None,
    seed: int,
    conditions: str | None = None,
) -> Iterator[tuple[Rig, Operator]]:
    """Open the real robot, with the person at the terminal; or with `sim`, a virtual pair in `maze`."""
    if sim:
        built = load_robot(actual) if actual else None
        errors = options.open_conditions(conditions).errors
        wire = sim == Level.WIRE
        with Simulation(maze, config, seed=seed, conditions=errors, wire=wire, actual=built) as simulation:
            try:
                yield simulation.rig, VirtualOperator(simulation.world)
            finally:
                if simulation.contacts:
                    out.print(f"The simulated robot had {count(simulation.contacts, 'contact')} with walls.")
    elif actual or conditions:
        option = "--actual" if actual else "--conditions"
        raise typer.BadParameter("is for rehearsals: add --sim wire", param_hint=option)
    else:
        with open_rig(config) as rig:
            yield rig, ConsoleOperator()
