"""The fault that ends a whole run names its cause, and says when and where it struck."""

from dataclasses import replace

import pytest

from hal import load_robot
from simulator import STANDARD, Simulation
from simulator.faults import faults_of, strike
from tests.hal.runs.helpers import fault_of
from tests.helpers import hall, once

FAULTS = faults_of(load_robot())
SLIPPERY = replace(STANDARD, grip=2200)


def first_cause(maze, kind, after, seed):
    sim = Simulation(maze, seed=seed)
    strike(sim.world, FAULTS[kind], after)
    return fault_of(sim).causes[0]


@pytest.mark.soak
@pytest.mark.parametrize(
    "kind", ["covered sensor", "blind sensor", "one large wheel", "large wheels", "slippery floor", "lifted"]
)
def test_the_true_cause_is_mostly_named_first(kind):
    first_causes = [first_cause("contest", kind, after=8, seed=seed) for seed in range(5)]
    assert first_causes.count(FAULTS[kind].cause) >= 4


@pytest.mark.parametrize("kind", ["tilted sensor", "miscounting encoder"])
def test_a_part_that_misleads_from_the_start_is_named_first(kind):
    assert first_cause(hall(1, 8), kind, after=0, seed=2) == FAULTS[kind].cause


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["tilted sensor", "miscounting encoder"])
def test_a_part_that_misleads_from_the_start_is_named_first_for_most_seeds(kind):
    first_causes = [first_cause(hall(1, 8), kind, after=0, seed=seed) for seed in range(10)]
    assert first_causes.count(FAULTS[kind].cause) >= 7


def test_a_wheel_that_spins_and_then_stands_is_blamed_on_the_grip():
    assert fault_of(Simulation("practice", conditions=SLIPPERY)).causes[0] == "grip"


@pytest.mark.soak
def test_a_wheel_that_spins_and_then_stands_is_blamed_on_the_grip_for_most_seeds():
    faults = [fault_of(Simulation("practice", seed=seed, conditions=SLIPPERY)) for seed in range(5)]
    assert [fault.causes[0] for fault in faults].count("grip") >= 4


@pytest.mark.soak
def test_a_crash_after_an_overrun_is_blamed_on_the_overrun():
    sim = Simulation("small", seed=2)
    world, chassis = sim.world, sim.world.chassis

    def is_in_a_corner():
        return chassis.speed > 250 and abs(chassis.turn_rate) > 2

    def wedge_at_the_wall():
        chassis.left.jammed = chassis.right.jammed = True

    once(sim, is_in_a_corner, lambda: world.scheduler.add_pause(0.5, every=1000, first=world.time))
    once(sim, lambda: sim.contacts, wedge_at_the_wall)
    fault = fault_of(sim)
    assert fault.causes[0] == "stall"
    assert "paused for 0.50 s" in str(fault)


def test_causes_that_look_alike_are_listed_with_the_time_cell_and_phase():
    sim = Simulation("contest", seed=1)
    strike(sim.world, FAULTS["blocked wheel"], after=6)
    fault = fault_of(sim)
    assert fault.causes[:2] == ["left wheel", "left encoder"]
    assert fault.time == pytest.approx(6.4, abs=0.35)
    assert fault.cell == sim.cell
    assert fault.phase.startswith(("moving", "looking for the cheese"))
    assert "Likeliest first: 1. The left wheel is blocked" in str(fault)
    assert str(fault).endswith(
        f"(At {fault.time:.1f} s, in cell {fault.cell} from its start, {fault.phase}.)"
    )


@pytest.mark.parametrize("kind", ["reversed encoder", "reversed motor", "swapped motors"])
def test_wrong_wiring_is_named_even_if_it_drives_the_robot_into_the_wall_behind(kind):
    sim = Simulation(hall(1, 2), "ukmarsbot", wire=True, conditions=replace(STANDARD, tail_starts=1))
    strike(sim.world, FAULTS[kind], after=0)
    assert fault_of(sim).causes[0] == FAULTS[kind].cause


def test_a_parts_fault_on_a_host_that_pauses_names_the_overrun_too():
    sim = Simulation(hall(1, 9), conditions=replace(STANDARD, stall_seconds=0.1, stall_every=0.5))
    strike(sim.world, FAULTS["frozen sensor"], after=1)
    fault = fault_of(sim)
    assert fault.causes == ["left sensor", "stall"]
    assert "is silent. Check its cable and its power. The control loop was paused for 0.10 s" in str(fault)
