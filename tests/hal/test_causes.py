"""A cause carries its advice, but to programs and files it is its plain name."""

import copy
import json
import pickle

import pytest

from hal import RobotFault, causes

NAMES = [
    (causes.LIFTED, "lifted"),
    (causes.CARD, "card"),
    (causes.WHEEL_SIZE, "wheel size"),
    (causes.OVERRUN, "stall"),
    (causes.overrun(0.25), "stall"),
    (causes.wheel("left"), "left wheel"),
    (causes.encoder("right"), "right encoder"),
    (causes.reversed_wheel("left"), "left reversed"),
    (causes.sensor("front"), "front sensor"),
]
each_cause = pytest.mark.parametrize(("cause", "name"), NAMES)


@each_cause
def test_a_cause_equals_its_name(cause, name):
    assert cause == name
    assert cause in {name}
    assert repr([cause]) == repr([name])


@each_cause
def test_json_holds_only_the_name(cause, name):
    assert json.dumps({cause: [cause]}) == json.dumps({name: [name]})


@each_cause
@pytest.mark.parametrize("clone", [lambda cause: pickle.loads(pickle.dumps(cause)), copy.deepcopy])
def test_a_cause_is_pickled_and_copied_whole(clone, cause, name):
    copied = clone(cause)
    assert copied == name
    assert copied.advice == cause.advice
    assert copied.calls_for_calibration == cause.calls_for_calibration


def test_a_fault_takes_its_causes_to_another_process():
    fault = RobotFault("Seen.", causes=[causes.sensor("left"), causes.overrun(0.1)])
    assert pickle.loads(pickle.dumps(fault)).causes == ["left sensor", "stall"]


def test_just_the_causes_whose_advice_is_to_calibrate_call_for_it():
    named = [each for each in vars(causes).values() if isinstance(each, causes.Cause)]
    for cause in [*named, *(cause for cause, _ in NAMES)]:
        assert cause.calls_for_calibration == ("robot calibrate" in cause.advice), cause
