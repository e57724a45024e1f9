"""Cards as people lay them: small, off centre, or reaching into the next cell."""

from dataclasses import replace
from itertools import product

import pytest

from simulator import STANDARD, Simulation
from tests.hal.runs.helpers import assert_finds_the_cheese, ell, fault_of, soak_except
from tests.helpers import exact_start, hall, once

CELLS = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)]
OFFSETS = [(15, 15), (-15, 15), (-15, -15), (15, -15)]


def with_a_card(sim, size, offset):
    sim.world.cards.size, sim.world.cards.offset = size, offset
    return sim


QUICK = [*product([(0, 0), (0, 2)], OFFSETS), ((0, 1), (15, -15)), ((1, 2), (-15, 15)), ((2, 2), (15, 15))]


@pytest.mark.parametrize(("cheese", "offset"), soak_except(QUICK, product(CELLS, OFFSETS)), ids=str)
def test_a_sticky_note_is_found_in_the_start_a_straight_a_corner_and_a_dead_end(cheese, offset):
    assert_finds_the_cheese(with_a_card(exact_start(ell(cheese)), 76, offset))


@pytest.mark.parametrize("robot", ["ukmarsbot", "arduino-bridge", "pico", "pi-car"])
def test_every_robot_finds_a_sticky_note_in_a_corner(robot):
    assert_finds_the_cheese(with_a_card(exact_start(ell((0, 2)), robot), 76, (-15, 15)))


def test_a_glimpse_of_a_scrap_makes_it_look_closer():
    assert_finds_the_cheese(with_a_card(exact_start(hall(1, 3, cheese=(0, 1))), 14, (0, -32)))


def test_a_card_that_is_passed_during_an_overrun_is_found():
    sim = with_a_card(exact_start(hall(1, 4, cheese=(0, 2))), 76, (0, -15))
    once(sim, lambda: sim.world.chassis.y > 250, lambda: sim.world.scheduler.add_pause(0.17, 1000, first=0))
    assert_finds_the_cheese(sim)


def test_a_card_that_reaches_into_the_cell_before_is_not_found_there():
    assert_finds_the_cheese(with_a_card(exact_start(hall(1, 3, cheese=(0, 2))), 180, (0, -15)))


@pytest.mark.parametrize("offset", [-105, 75], ids=["near the way in", "near the way out"])
def test_a_card_far_from_the_centre_is_a_fault_that_says_where_to_lay_it(offset):
    fault = fault_of(with_a_card(exact_start(hall(1, 3, cheese=(0, 1)), "pi-car"), 40, (0, offset)))
    assert "within 15 mm of a cell's centre" in str(fault)
    assert fault.causes[0] == "card"


@pytest.mark.parametrize("seed", soak_except([0], range(3)))
def test_a_target_sensor_that_flickers_gives_no_answer(seed):
    sim = Simulation(hall(1, 3), seed=seed, conditions=replace(STANDARD, wrong_targets=0.3))
    assert fault_of(sim).causes == ["target sensor"]
