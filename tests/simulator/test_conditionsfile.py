"""Reading a conditions file."""

import math
from dataclasses import replace

import pytest

from simulator import ROUGH, Conditions
from simulator.conditionsfile import ConditionsError, load_conditions
from tests.helpers import SAMPLES


def test_format_1_opens_whole():
    changes = {
        "grip": 4500,
        "heading_spread": math.radians(5),
        "triangulating_beam": (math.radians(2), math.radians(5)),
        "long_stall_seconds": 0.05,
        "long_stall_every": 2,
        "bridge_bend": (3.5, 4.4),
        "tof_ranging": ("mean", "nearest"),
    }
    assert load_conditions(str(SAMPLES / "conditions-format-1.toml")) == replace(ROUGH, **changes).times(2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_opens(tmp_path, encoding):
    (path := tmp_path / "c.toml").write_bytes("slip = 0  # ±\r\nstall_every = inf\r\n".encode(encoding))
    assert load_conditions(str(path)) == Conditions(slip=0, stall_every=math.inf)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slips = 1", "slips: unknown key; did you mean slip"),
        ("[conditions]\nslip = 0", "conditions: unknown key"),
        ("slip = true\ngrip = 0", "slip: must be a number.*\n.*grip: must be from 100 to"),
        ("slip = nan", "slip: must be from 0 to 0.3"),
        ("slip = 1" + "0" * 400, "slip: must be from"),
        ("heading_spread = 50", "heading_spread: must be from 0 to 45, not 50"),
        ("battery = 1", "battery: must be a list of two"),
        ("battery = [1.1, 0.9]", "battery: must have the least first"),
        ('setback = [1, "2"]', "setback: must be a number"),
        ("tof_ranging = []", "tof_ranging: must be a list"),
        ('tof_ranging = ["cone"]', "tof_ranging: must be one of 'mean'"),
        ("tof_ranging = {mean = 1}", "tof_ranging: must be a list"),
        ("exact_bridge = 1", "exact_bridge: must be true or false"),
        ("backlash = [0, 50]", "backlash: must be from 0 to 45, not 50"),
        ("link_delays = [4]", "link_delays: must name a CSV file"),
        ('link_delays = "none.csv"', "none.csv: No such file"),
        ("base = [1]", "base: must be one of 'standard'"),
        ("times = -1", "times: must be from 0 to 10"),
        ("format = 2", "format: is 2"),
        ("slip: 1", "not valid TOML.*line 1"),
        pytest.param("slip = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 100_001, "at most 100 kB", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ConditionsError, match=message):
        load_conditions(str(path))
