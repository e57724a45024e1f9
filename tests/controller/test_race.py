"""A race under a contest's rules: its stops, its count of runs, and what it does for the score."""

from dataclasses import replace
from itertools import pairwise

import pytest

from controller import WallMap, plan
from controller.contest import Scorecard
from controller.race import Race
from controller.rules import NAMED, Rules
from controller.scoring import Scorer
from hal import Direction, load_robot
from hal.errors import Crash, RobotFault
from hal.model.route import Orders
from simulator import generate_maze, load_maze
from simulator.grid import GridRacer

AGILITY = load_robot().agility
CONTEST = load_maze("contest")
FASTEST = plan(WallMap.of(CONTEST), AGILITY).seconds
UK = NAMED["uk"]


class Watched(GridRacer):
    """A racer that notes how long it has stood each time that it leaves the start, and may fail in a run."""

    def __init__(self, maze=CONTEST, crashes=(), bumps=()):
        super().__init__(maze, AGILITY)
        self.stops, self._arrived, self._runs = [], None, 0
        self._crash_in, self._bump_in = crashes, bumps

    def move(self, direction):
        return self._timed(super().move, direction)

    def follow(self, route):
        if self.cell == self.maze.start and not route.is_a_dash:
            self._runs += 1
            self.bumps += self._runs in self._bump_in
            if self._runs in self._crash_in:
                raise Crash("A test.")
        return self._timed(super().follow, route)

    def _timed(self, action, argument):
        if self.cell == self.maze.start and self._arrived is not None:
            self.stops.append(self.now() - self._arrived)
        answer = action(argument)
        self._arrived = self.now()
        return answer


def race(mouse, rules, most_runs=5):
    maze, card = mouse.maze, Scorecard()
    Race(mouse, WallMap(maze.width, maze.height, maze.goals), card, rules=rules, most_runs=most_runs).run()
    return card


def paces(card):
    return [round(FASTEST / run.planned_seconds, 3) for run in card.runs]


@pytest.mark.parametrize("rules", [Rules(), Rules(stop_seconds=3.5)])
def test_the_mouse_stands_in_the_start_cell_before_each_run(rules):
    race(mouse := Watched(), rules)
    assert mouse.stops == pytest.approx([rules.stop_seconds] * 5)


@pytest.mark.parametrize("runs", [1, 2, 5])
def test_the_search_counts_as_one_of_the_runs(runs):
    card = race(mouse := Watched(), Rules(runs=runs), most_runs=9)
    assert card.departures == len(mouse.stops) + 1 == runs
    assert paces(card)[-1:] == [1] * (runs > 1)
    assert len(card.runs) == runs - 1


def test_when_time_is_charged_the_first_run_is_at_full_pace_and_the_last():
    assert paces(race(Watched(), UK)) == [1]


def test_exploring_is_cut_short_the_more_its_time_costs():
    maze = generate_maze(seed=3, loops=0.15, contest=True)
    moves = [
        race(Watched(maze), replace(UK, search_divisor=divisor)).explore_moves for divisor in (1, 30, 1e4)
    ]
    assert moves == sorted(moves)
    assert moves[0] < 0.9 * moves[-1]


def test_after_a_crash_it_tries_again_and_counts_as_touched():
    card = race(Watched(crashes=[1]), UK)
    assert [(run.seconds is not None, run.touched) for run in card.runs] == [(False, False), (True, True)]


def test_a_last_chance_is_taken_more_slowly():
    scorer = Scorer(UK, 0.15)
    assert scorer.best_pace(10, 100, touched=False, fallback=100, may_retry=True) == 1
    assert scorer.best_pace(10, 100, touched=False, fallback=100, may_retry=False) < 0.95


@pytest.mark.parametrize("mishap", ["crashes", "bumps"])
def test_the_run_after_a_contact_is_no_faster_but_the_last_is_at_full_pace(mishap):
    assert paces(race(Watched(**{mishap: [2]}), Rules())) == [0.7, 0.719, 0.719, 0.869, 1]


def test_crashes_that_recur_slow_the_whole_race():
    later = paces(race(Watched(crashes=[1, 2]), Rules()))[2:]
    assert later == pytest.approx([0.85 * 0.7] * 3, abs=0.01)
    assert all(after <= before for before, after in pairwise(later))


class Interrupted(Watched):
    """A racer whose operator stops its first speed run, and then gives these orders after so many seconds."""

    def __init__(self, orders, seconds=5):
        super().__init__(crashes=[1])
        self._next_orders, self._seconds = orders, seconds

    def get_ready(self, patience, after):
        if after:
            self.rest(min(self._seconds, patience))
            if self._seconds > patience:
                raise RobotFault("Nobody pressed the button.")
            self.orders = self._next_orders
        return super().get_ready(patience, after)


def test_a_run_with_a_bump_has_no_score_so_another_follows():
    assert len(race(Watched(), UK).runs) == 1
    assert len(race(Watched(bumps=[1]), UK).runs) == 2


def test_after_its_map_is_cleared_it_explores_again_and_runs():
    assert paces(race(Interrupted(Orders(forget_map=True)), UK))[-1] == 1


def test_after_its_map_is_cleared_it_goes_into_the_goal_again_before_it_runs():
    mouse = Interrupted(Orders(forget_map=True))
    move, visited = mouse.move, []

    def noting_move(direction):
        moved = move(direction)
        visited.append((mouse.orders.forget_map, mouse.cell))
        return moved

    mouse.move = noting_move
    race(mouse, UK)
    assert any(is_cleared and cell in CONTEST.goals for is_cleared, cell in visited)


def test_the_time_may_run_out_while_it_waits_to_be_put_back():
    card = race(Interrupted(Orders(), seconds=1000), UK)
    assert card.out_of_time is True
    assert card.search.seconds > 0


def test_a_mouse_that_is_put_back_facing_a_wall_asks_to_be_put_back_again():
    class Misplaced(Watched):
        starts = 0

        def start(self, pace):
            self.starts += 1
            self.sightings = {}
            return self

        def walls(self):
            return set(Direction) if self.starts == 2 else super().walls()

        def move(self, direction):
            return self.starts != 2 and super().move(direction)

    card = race(Misplaced(crashes=[1]), Rules(), most_runs=2)
    assert "facing the way out" in card.crashes[1]
    assert card.runs[-1].seconds
