"""A fault names its cause, and says when and where it struck."""

import math
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hal.estimation.range_update import Agreement
from hal.estimation.sensor_models import model_for

from controller import find
from hal import RobotFault, load_robot
from hal.model.segments import Pose
from hal.safety.sensor_watch import SensorWatch
from simulator import STANDARD, Simulation, load_maze
from simulator.faults import faults_of, strike
from tests.helpers import hall

FAULTS = faults_of(load_robot())


def fault_of(sim):
    with pytest.raises(RobotFault) as fault, sim:
        find(sim.robot)
    return fault.value


@pytest.mark.parametrize(
    "kind", ["covered sensor", "blind sensor", "one large wheel", "large wheels", "slippery floor", "lifted"]
)
@pytest.mark.soak
def test_the_true_cause_is_mostly_named_first(kind):
    first_causes = []
    for seed in range(5):
        sim = Simulation(load_maze("contest"), seed=seed)
        strike(sim.world, FAULTS[kind], after=8)
        first_causes.append(fault_of(sim).causes[0])
    assert first_causes.count(FAULTS[kind].cause) >= 4


def test_a_crash_after_a_stall_is_blamed_on_the_stall():
    sim = Simulation(load_maze("small"))
    world = sim.world

    def wedge_at_the_wall():
        world.chassis.left.jammed = world.chassis.right.jammed = bool(world.chassis.contacts)

    def stall_before_a_corner():
        if world.chassis.speed > 250 and abs(world.chassis.turn_rate) > 2:
            world.watchers[:] = [wedge_at_the_wall]
            world.scheduler.add_pause(0.5, every=1000, first=world.time)

    world.watchers.append(stall_before_a_corner)
    fault = fault_of(sim)
    assert fault.causes[0] == "stall"
    assert "stalled for 0.50 s" in str(fault)


def test_causes_that_look_alike_are_listed_with_the_time_cell_and_phase():
    sim = Simulation(load_maze("contest"))
    strike(sim.world, FAULTS["blocked wheel"], after=6)
    fault = fault_of(sim)
    assert fault.causes[:2] == ["left wheel", "left encoder"]
    assert (fault.time, fault.cell) == (pytest.approx(6.4, abs=0.35), sim.cell)
    assert fault.phase.startswith(("moving", "looking for the cheese"))
    assert "Likeliest first: 1. The left wheel is blocked" in str(fault)
    assert str(fault).endswith(
        f"(At {fault.time:.1f} s, in cell {fault.cell} from its start, {fault.phase}.)"
    )


@pytest.mark.parametrize("kind", ["reversed encoder", "reversed motor", "swapped motors"])
def test_wrong_wiring_is_named_even_if_it_drives_the_robot_into_the_wall_behind(kind):
    backed = replace(STANDARD, tail_starts=1)
    sim = Simulation(hall(1, 2), load_robot("ukmarsbot"), wire=True, conditions=backed)
    strike(sim.world, FAULTS[kind], after=0)
    assert fault_of(sim).causes[0] == FAULTS[kind].cause


def test_any_fault_on_a_stalling_host_names_the_stall_too():
    sim = Simulation(hall(1, 9), conditions=replace(STANDARD, stall_seconds=0.1, stall_every=0.5))
    strike(sim.world, FAULTS["frozen sensor"], after=1)
    fault = fault_of(sim)
    assert fault.causes == ["left sensor", "stall"]
    assert "is silent. Check its cable and its power. The control loop stalled for 0.10 s" in str(fault)


def test_a_sensor_that_reads_nothing_is_stuck_only_if_wall_after_wall_contradicts_it():
    config = load_robot("arduino-bridge")
    models = {name: model_for(spec) for name, spec in config.sensors.named().items()}
    watch = SensorWatch(models, config.maze, now=0)
    watch.end_step(0.02, Pose(0, 0, 0), moving=True)

    def hear_front(raws, fit):
        for raw in raws:
            watch.hear(1, raw, 24500 / raw if raw else math.inf, fit)

    hear_front([200, 204] * 20, Agreement.AGREES)
    hear_front([0] * 50, Agreement.SAYS_NOTHING)  # down a long corridor
    hear_front([0] * 3, Agreement.MISSES_A_WALL)
    watch.end_step(0.04, Pose(100, 0, 0), moving=True)
    with pytest.raises(RobotFault, match="front wall sensor is stuck at a raw value of 0"):
        hear_front([0] * 10, Agreement.MISSES_A_WALL)


@pytest.mark.parametrize(("raw", "stuck"), [(20, False), (100, True)], ids=["far", "near"])
def test_a_far_wall_may_give_a_reflective_sensor_the_same_count_over_and_over(raw, stuck):
    config = load_robot("ukmarsbot")
    models = {name: model_for(spec) for name, spec in config.sensors.named().items()}
    watch = SensorWatch(models, config.maze, now=0)
    watch.end_step(0.02, Pose(0, 0, 0), moving=True)
    with pytest.raises(RobotFault, match="stuck") if stuck else nullcontext():
        for each in [200, 230] * 20 + [raw] * 50:
            watch.hear(1, each, 880 / math.sqrt(each), Agreement.AGREES)


@pytest.mark.parametrize("seed", range(3))
def test_a_target_sensor_that_flickers_gives_no_answer(seed):
    sim = Simulation(hall(1, 3), seed=seed, conditions=replace(STANDARD, wrong_targets=0.3))
    assert fault_of(sim).causes == ["target sensor"]


def test_a_wheel_that_spins_and_then_stands_is_mostly_blamed_on_the_grip():
    slippery = replace(STANDARD, grip=3000)
    faults = [fault_of(Simulation("practice", seed=seed, conditions=slippery)) for seed in range(5)]
    assert [fault.causes[0] for fault in faults].count("grip") >= 4
