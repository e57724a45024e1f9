"""The control loop, on simulated time and in a thread."""

import threading
import time

import pytest

from hal import Robot, RobotFault, load_robot
from hal.drivers.clock import RealClock
from hal.journal.recorder import Recorder
from hal.journal.replay import first_difference
from hal.motion.loop import SimulatedLoop, ThreadLoop
from tests.helpers import toy_world


@pytest.fixture(autouse=True)
def priority(mocker):
    """A test's thread must not outrank the other tests."""
    return mocker.patch("os.sched_setscheduler", create=True)


class LateClock:
    """Simulated time, whose wake-ups come as late as it is told."""

    runs_by_itself = False

    def __init__(self, *delays):
        self.time, self.delays = 100.0, iter(delays)

    def now(self):
        return self.time

    def sleep_until(self, moment):
        self.time = max(self.time, moment) + next(self.delays, 0)


def test_steps_keep_their_beat_through_jitter_and_are_not_made_up_after_an_overrun():
    clock, times = LateClock(0, 0.4, 0, 3.2), []
    loop = SimulatedLoop(clock, period=1)
    loop.start(lambda: times.append(clock.time - 100), abort=pytest.fail)
    assert loop.wait(lambda: len(times) == 6, timeout=60)
    assert times == pytest.approx([0, 1.4, 2, 6.2, 7.2, 8.2])
    timing = loop.timing
    assert timing.steps == pytest.approx(6)
    assert timing.elapsed == pytest.approx(8.2)
    assert timing.worst_lateness == pytest.approx(3.2)


def test_a_wait_ends_at_its_time_out():
    loop = SimulatedLoop(clock := LateClock(), period=1)
    loop.start(lambda: None, abort=pytest.fail)
    assert not loop.wait(lambda: clock.time > 150, timeout=3)
    assert clock.time == 103


def test_the_error_of_a_slow_job_reaches_whoever_asks_for_its_result():
    with pytest.raises(ZeroDivisionError):
        SimulatedLoop(LateClock(), period=1).meanwhile(lambda: 1 / 0).result(timeout=0)


def test_each_step_of_the_thread_wakes_the_caller(mocker):
    loop = ThreadLoop(RealClock(), period=0.001)
    notify, steps = mocker.spy(loop.lock, "notify_all"), threading.Semaphore(0)
    loop.start(steps.release, abort=pytest.fail)
    assert all(steps.acquire(timeout=60) for _ in range(3))
    with loop.lock:
        assert notify.call_count == loop.timing.steps
        assert not loop.wait(lambda: False, timeout=0.01)
    loop.close()
    assert not any(thread.name == "control" for thread in threading.enumerate())


def test_a_hung_step_or_job_keeps_neither_close_nor_the_program_from_ending(mocker):
    join = threading.Thread.join
    brief_join = mocker.patch.object(threading.Thread, "join")
    hung, freed, threads = threading.Semaphore(0), threading.Event(), []

    def hang():
        threads.append(threading.current_thread())
        hung.release()
        freed.wait(60)

    loop = ThreadLoop(RealClock(), period=0.01)
    loop.start(hang, abort=pytest.fail)
    loop.meanwhile(hang)
    assert all(hung.acquire(timeout=60) for _ in range(2))
    loop.close()
    left_behind = [thread.is_alive() and thread.daemon for thread in threads]
    freed.set()
    for thread in threads:
        join(thread, 10)
    brief_join.assert_called_once_with(1.0)
    assert left_behind == [True, True]


@pytest.mark.linux
def test_the_thread_asks_for_priority_and_steps_on_while_the_robot_thinks(priority):
    askers, stepped = [], threading.Event()
    priority.side_effect = lambda *_: askers.append(threading.current_thread().name)
    loop = ThreadLoop(RealClock(), period=0.01)
    with loop.lock:
        loop.start(stepped.set, abort=pytest.fail)
        thought = loop.meanwhile(lambda: stepped.wait(10))
        assert loop.wait(thought.done, 60)
    loop.close()
    assert thought.result()
    assert askers == ["control"]
    assert loop.timing.real_time_priority


class BriskClock:
    """A toy world's time, as if it ran by itself. A busy machine slows it down, and so delays no step."""

    runs_by_itself = True

    def __init__(self, world):
        self.now, self.world = world.now, world

    def sleep_until(self, moment):
        assert moment < 300, "the caller has slept through five minutes"
        time.sleep(0.0002)
        self.world.sleep_until(moment)


def test_moves_are_completed_on_the_thread_and_replay_exactly(mocker):
    wait = ThreadLoop.wait  # a look at a wall is bounded in real time, and a busy machine may need more
    mocker.patch.object(
        ThreadLoop, "wait", lambda loop, done, seconds: wait(loop, done, seconds if seconds < 0.5 else 30)
    )
    world, records = toy_world(), []
    recorder = Recorder(records.append, world.limits)
    with Robot(world, load_robot(), BriskClock(world), observer=recorder) as robot:
        assert [robot.move(side) for side in ("up", "up", "right")] == [True, False, True]
    assert world.cell_at(world.x, world.y) == (1, 1)
    assert world.volts == [0, 0]
    assert not any(thread.name == "control" for thread in threading.enumerate())
    steps, difference = first_difference(load_robot(), records)
    assert steps > 300
    assert difference is None


def test_an_error_in_the_very_first_step_cuts_the_motors_before_anybody_asks(mocker):
    world, stopped, start = toy_world(), threading.Event(), threading.Thread.start
    mocker.patch.object(world, "set_volts", side_effect=ZeroDivisionError)
    mocker.patch.object(world, "stop", stopped.set)
    # The thread gets as far ahead of its creator as it can.
    mocker.patch.object(threading.Thread, "start", lambda thread: start(thread) or stopped.wait(10))
    with Robot(world, load_robot(), BriskClock(world)) as robot:
        assert stopped.is_set()
        with pytest.raises(RobotFault, match="ZeroDivisionError"):
            robot.move("up")


def test_a_clock_that_fails_cuts_the_motors_and_wakes_the_caller(mocker):
    world, waiting = toy_world(), threading.Event()
    clock, stop = BriskClock(world), mocker.spy(world, "stop")
    mocker.patch.object(clock, "sleep_until", lambda moment: waiting.wait(60) / 0)
    robot = Robot(world, load_robot(), clock)
    notify = mocker.spy(robot.supervisor.loop.lock, "notify_all")
    with robot.supervisor.loop.lock:
        waiting.set()
        with pytest.raises(RobotFault, match="ZeroDivisionError"):
            robot.pause(10)
    assert stop.call_count == 1
    assert notify.call_count == 1
    robot.close()
