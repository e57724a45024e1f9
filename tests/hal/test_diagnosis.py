"""A fault names its cause, and says when and where it struck."""

import pytest

from controller import find
from hal import RobotFault
from simulator import Simulation, load_maze
from simulator.faults import FAULTS, strike


def fault_of(sim):
    with pytest.raises(RobotFault) as fault, sim:
        find(sim.robot)
    return fault.value


@pytest.mark.parametrize(
    "kind", ["covered sensor", "blind sensor", "one large wheel", "large wheels", "slippery floor", "lifted"]
)
def test_the_true_cause_is_named_first(kind):
    sim = Simulation(load_maze("contest"), seed=1)
    strike(sim._world, FAULTS[kind], after=8)
    assert fault_of(sim).causes[0] == FAULTS[kind].cause


def test_a_crash_after_a_stall_is_blamed_on_the_stall():
    sim = Simulation(load_maze("small"))
    world = sim._world

    def stall_before_a_corner():
        if world.chassis.speed > 250 and abs(world.chassis.turn_rate) > 2:
            world.watchers.clear()
            world.scheduler.add_stall(0.28, every=1000, first=world.time)

    world.watchers.append(stall_before_a_corner)
    fault = fault_of(sim)
    assert fault.causes[0] == "stall"
    assert "stalled for 0.28 s" in str(fault)


def test_causes_that_look_alike_are_listed_with_the_time_cell_and_phase():
    sim = Simulation(load_maze("contest"))
    strike(sim._world, FAULTS["blocked wheel"], after=6)
    fault = fault_of(sim)
    assert fault.causes[:2] == ["left wheel", "left encoder"]
    assert (fault.time, fault.cell) == (pytest.approx(6.4, abs=0.35), sim.cell)
    assert fault.phase.startswith("moving")
    assert "Likeliest first: 1. The left wheel is blocked" in str(fault)
    assert str(fault).endswith(
        f"(At {fault.time:.1f} s, in cell {fault.cell} from its start, {fault.phase}.)"
    )
