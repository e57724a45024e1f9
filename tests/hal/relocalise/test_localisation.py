"""A localisation's decisions, with a matcher that says what it is told to."""

import math
from random import Random

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.mapping.free_space import FreeSpace
from hal.estimation.ranging.optical import OpticalRanger
from hal.model.segments import Pose
from hal.relocalise.localisation import Localisation, at_the_start, near
from hal.relocalise.scan_match import Guess
from tests.hal.estimation.helpers import estimator_of

ROBOT = load_robot()
SENSORS = list(ROBOT.sensors.named())
UP, SWEEP = math.pi / 2, math.radians(70)
STILL = Pose(0, 0, 0)


def by_sensor(*shares):
    return dict(zip(SENSORS, shares, strict=True))


@pytest.fixture
def matcher(mocker):
    """It leaves the guesses as they are, and finds every view explained."""
    matcher = mocker.patch("hal.relocalise.localisation.Matcher").return_value
    matcher.rank.side_effect = lambda guesses, views: guesses
    matcher.unexplained.return_value = by_sensor(0, 0, 0)
    matcher.passed.return_value = frozenset()
    return matcher


@pytest.fixture
def search(mocker, matcher):
    mocker.patch.object(OpticalRanger, "may_be_blind", False)
    estimator = estimator_of(ROBOT)
    return lambda *poses: Localisation(ROBOT, estimator, [Guess(0, pose, 0) for pose in poses], SWEEP)


def rounds_of(search):
    """Make each move that is decided on. Gives each round, and how far the robot had moved before it."""
    since = STILL
    for _ in range(21):
        decision = search.decide([], {}, since)
        yield decision, since
        if decision.found or not (decision.shift or decision.turn):
            return
        if decision.pull_in:  # it ends on the centre line
            since = since.then(Pose(0, decision.pose.offset_of(Pose(0, 0, 0)).y, 0))
        since = since.advanced(decision.shift, 0).advanced(0, decision.turn)
    pytest.fail("it never ends")


def test_the_first_guesses_cover_where_a_hand_may_put_the_robot():
    centred, backed = (
        [g.pose for g in at_the_start(ROBOT, will_turn=True) if g.wall == wall] for wall in (None, (0, -1))
    )
    reach = math.radians(8)
    assert min(centred) == approx((-18, -18, UP - reach))
    assert max(centred) == approx((18, 18, UP + reach))
    assert min(backed) == approx((-18, -48, UP - reach / 2))
    assert max(backed) == approx((18, -48, UP + reach / 2))
    assert {guess.prior for guess in at_the_start(ROBOT, will_turn=True) if guess.wall} == {0}
    priors = {guess.pose.y: guess.prior for guess in at_the_start(ROBOT, will_turn=True) if not guess.wall}
    assert priors[0] == approx(math.log(245 / 21) / 2 - 0.5)
    assert priors[18] == priors[-18] == approx(priors[0] + 1.8**2 / 2)


def test_guesses_near_a_pose_cost_by_their_distance():
    best, *others = near(Pose(180, 0, UP), Pose(6, 3, 0.01))
    assert best == (0, (180, 0, UP), 0, None, 1, ())
    assert {guess.pose: (guess.cost, guess.prior) for guess in others}[168, 6, UP] == approx((2, 2))


@pytest.mark.parametrize(
    "start", [Pose(0, 0, UP), Pose(15, -48, UP), Pose(-15, 15, UP + 0.14), Pose(14, 0, 0)]
)
def test_a_known_pose_is_brought_to_the_centre_and_believed_only_after_a_sweep(search, start):
    *before, (last, since) = rounds_of(search(start))
    assert last.found
    assert last.pose == approx(start.then(since))
    assert len(before) < 5
    assert math.hypot(*last.pose[:2]) < 9
    assert max(abs(moved.heading) for _, moved in [*before, (last, since)]) >= SWEEP
    assert math.remainder(last.pose.heading, UP) == approx(0)


@pytest.mark.parametrize("seed", range(12))
def test_the_first_move_is_safe_from_every_plausible_pose(search, seed):
    random, room = Random(seed), FreeSpace(ROBOT, {}, STILL, wander=0)
    boxes = [ROBOT.maze.box((i, j)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]
    x, y = random.uniform(-14, 14), random.uniform(-30, 10)
    poses = [Pose(x + dx, y + dy, UP + random.uniform(-0.1, 0.1)) for dx in (-9, 0, 9) for dy in (-9, 0, 9)]
    decision = search(*poses).decide([], {}, STILL)
    assert decision.turn or decision.pull_in
    assert room.allows_shift(poses, decision.shift)
    for pose in poses:
        shifted = pose.advanced(decision.shift, 0)
        for share in (0.2, 0.4, 0.6, 0.8, 1):
            assert ROBOT.body.gap(*shifted.advanced(0, share * decision.turn), boxes, 3) > 1


def test_a_robot_against_the_wall_behind_leaves_it_before_it_turns(search):
    decision = search(Pose(0, -48, UP), Pose(0, -42, UP)).decide([], {}, STILL)
    assert decision.shift == approx(45)
    assert decision.turn == approx(UP)


def test_a_robot_that_is_too_near_a_side_wall_to_turn_pulls_in_first(search):
    decision = search(Pose(25, 0, UP)).decide([], {(0, 1): False}, STILL)
    assert decision.pull_in
    assert decision.shift == approx(0.42 * 180)
    assert decision.turn == 0


def test_a_pose_that_stays_very_uncertain_is_never_found(search):
    *_, (last, _) = rounds_of(search(Pose(0, -20, UP), Pose(0, 20, UP)))
    assert not last.found


def test_a_pose_that_stays_uncertain_is_settled_for_only_after_three_quarters_of_a_turn(search):
    *_, (last, since) = rounds_of(search(Pose(-7, 0, UP), Pose(7, 0, UP)))
    assert last.found
    assert since.heading == approx(math.tau)


@pytest.mark.parametrize(("unexplained", "found"), [(0.3, True), (0.35, False)])
def test_a_pose_that_leaves_a_sensor_unexplained_is_not_found(search, matcher, unexplained, found):
    matcher.unexplained.return_value = by_sensor(0, unexplained, 0)
    *_, (last, _) = rounds_of(search(Pose(0, 0, UP)))
    assert last.found == found
    assert last.shift == 0
    assert last.turn == 0


@pytest.mark.parametrize(
    ("unexplained", "swept", "goes_on"), [(0.4, 3.3, True), (0.5, 3, True), (0.5, 3.3, False)]
)
def test_it_gives_up_early_if_half_a_turn_explains_too_little(search, matcher, unexplained, swept, goes_on):
    matcher.unexplained.return_value = by_sensor(unexplained, 0, 0)
    decision = search(Pose(12, 0, UP)).decide([], {}, Pose(0, 0, -swept))
    assert bool(decision.shift or decision.turn) == goes_on
    assert not decision.found


def test_a_robot_that_gets_nowhere_gives_up_after_twenty_rounds(search):
    stuck = search(Pose(11, 0, UP))
    decisions = [stuck.decide([], {}, STILL) for _ in range(20)]
    assert [bool(each.shift or each.turn) for each in decisions] == [True] * 19 + [False]


def test_dropped_guesses_get_one_more_hearing_once_it_seems_sure(search, matcher):
    matcher.rank.side_effect = lambda guesses, views: guesses[:1]
    looking = search(Pose(12, 0, UP), Pose(-12, 0, UP))
    for heading in (0, UP, UP):
        looking.decide([], {}, Pose(0, 0, heading))
    assert [len(call.args[0]) for call in matcher.rank.call_args_list] == [2, 1, 2, 1]
