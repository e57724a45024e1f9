"""What the page draws: its colours, the robot, contacts and faults."""

import math
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hal.journal.records import CallRecord, ContactRecord, EndRecord, FaultRecord, StepRecord
from hal.model.segments import Pose
from micromouse.logs.reader import LogReader
from micromouse.view.page import page
from micromouse.view.svg import BOUND_COLOURS
from micromouse.view.timeline import Timeline
from simulator import generate_maze
from simulator.mazes.formats import drawing
from tests.helpers import SAMPLES, timeline_of
from tests.micromouse.view.pixels import pixels_of

SAMPLE = SAMPLES / "log-format-1.jsonl"
HEADER = LogReader(SAMPLE).header
GROUNDS = "page", "card", "goal", "start"

# What linear RGB looks like without each kind of cone: Machado, Oliveira and Fernandes, 2009.
COLOUR_BLINDNESS = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    """The linear RGB of a colour such as #0b7285."""
    shares = np.array([int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)])
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def contrast(*colours):
    """WCAG's ratio of two colours."""
    darker, lighter = sorted(TO_XYZ[1] @ linear(colour) for colour in colours)
    return (lighter + 0.05) / (darker + 0.05)


def difference(first, second, eye=None):
    """The distance of two colours in CIELAB, where about 2 can just be seen."""

    def lab(colour):
        seen = np.clip(np.dot(eye, linear(colour)), 0, 1) if eye else linear(colour)
        x, y, z = np.cbrt(TO_XYZ @ seen / TO_XYZ.sum(axis=1))
        return 116 * y, 500 * (x - y), 200 * (y - z)

    return math.dist(lab(first), lab(second))


@pytest.fixture(params=["light", "dark"])
def colours(request, tab):
    tab.emulate_media(color_scheme=request.param)
    tab.set_content(html := page(timeline_of(SAMPLE)))
    names = set(re.findall(r"--(\w+): #", html)) - {"line"}
    return tab.evaluate("names => Object.fromEntries(names.map((name) => [name, colour(name)]))", list(names))


@pytest.mark.soak
def test_every_text_and_mark_has_a_contrast_of_4_5(tab, colours):
    grounds = [colours.pop(name) for name in GROUNDS]
    assert len(colours) > 20
    assert {name for name in colours for ground in grounds if contrast(colours[name], ground) < 4.5} == set()
    assert tab.evaluate(
        "[...document.querySelectorAll('*')].every((e) => getComputedStyle(e).opacity === '1')"
    )


@pytest.mark.soak
def test_each_colour_has_one_meaning_and_the_limits_differ_for_the_colour_blind(colours):
    shades_of_others = re.compile(r"wall|soft|heat\d")  # of ink, of grey, and of the way's blue
    meanings = [name for name in colours if name not in GROUNDS and not shades_of_others.fullmatch(name)]
    assert [pair for pair in combinations(meanings, 2) if difference(*map(colours.get, pair)) < 20] == []
    for eye in COLOUR_BLINDNESS:
        pairs = combinations([*BOUND_COLOURS, "way"], 2)
        assert [pair for pair in pairs if difference(*map(colours.get, pair), eye) < 14] == []


def test_a_still_picture_colours_the_limits_as_the_page_does():
    html = page(timeline_of(SAMPLE))
    assert [name for name, colour in BOUND_COLOURS.items() if f"--{name}: {colour};" not in html] == []


def show(tab, *records, header=HEADER):
    timeline = Timeline(header)
    for each in records:
        timeline(each)
    tab.goto("about:blank")
    tab.set_content(page(timeline))


def step(time, heading=math.pi / 2):
    return StepRecord(time, time, Pose(0, 0, heading), truth=Pose(0, 0, math.pi / 2))


@pytest.mark.soak
def test_the_believed_heading_is_drawn_and_written(tab):
    """An outline alone looks alike when it is turned half round."""
    middle_of_the_belief = """() => {
        const { width, height } = $("maze");
        const pixels = new DataView($("maze").getContext("2d").getImageData(0, 0, width, height).data.buffer);
        const [wanted, rows] = [parseInt(colour("belief").slice(1) + "ff", 16), []];
        for (let at = 0; at < pixels.byteLength; at += 4) {
            if (pixels.getUint32(at) === wanted) rows.push(at / 4 / width);
        }
        return (rows[0] + rows.at(-1) - height) / 2 / height;
    }"""
    middles = []
    for heading, degrees in ((math.pi / 2, 90), (-math.pi / 2, 270)):
        show(tab, step(0, heading))
        tab.keyboard.press("F")
        middles.append(tab.evaluate(middle_of_the_belief))
        assert tab.locator("#heading-now span").all_text_contents() == [f"believed {degrees}°", "true 90°"]
    assert middles[0] < -0.02 < 0.02 < middles[1]


@pytest.mark.parametrize("size", [(1280, 720), (360, 640)], ids=["desktop", "phone"])
@pytest.mark.soak
def test_the_robot_is_seen_in_the_largest_maze(tab, size):
    tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    header = replace(HEADER, level="grid", maze=drawing.write(generate_maze(64, 64)), size=(64, 64))
    show(tab, StepRecord(0, 0, Pose(20 * 180, 20 * 180, 0)), header=header)
    assert pixels_of(tab, "ink")[0] > 100


@pytest.mark.soak
def test_a_contact_is_ringed_only_in_its_own_phase(tab):
    log = LogReader(SAMPLES / "log-format-2.jsonl")
    race = list(log.records)
    run = next(at for at, each in enumerate(race) if isinstance(each, CallRecord) and each.name == "follow")
    show(tab, *race[: run // 2], ContactRecord((0, 180)), *race[run // 2 :], header=log.header)
    assert pixels_of(tab, "bad") == [0]
    tab.locator("#events button", has_text="Contact").click()
    assert pixels_of(tab, "bad")[0] > 100


@pytest.mark.soak
def test_a_solvers_fault_is_called_a_fault(pages, tab, tmp_path):
    (solver := tmp_path / "mine.py").write_text("def find(mouse): raise KeyError('<b>`x`</b>')")
    tab.goto(pages("find", "practice", "--sim", "grid", "--solver", solver)[0])
    assert tab.locator("#phase").text_content() == "Stopped by a fault"
    assert "KeyError: '<b>x</b>'" in tab.locator("#outcome .bad").text_content()
    assert tab.locator("#events").text_content().count("KeyError") == 1
    assert tab.locator("b").count() == 0


@pytest.mark.parametrize(
    ("records", "state"),
    [
        ([EndRecord("Stopped at (0, 0) after 0 moves. mine.py, line 1: KeyError")], "Stopped by a fault"),
        ([FaultRecord("Interrupted."), EndRecord("Stopped. Interrupted.")], "Interrupted"),
        ([EndRecord("No cheese within reach. Stopped at (0, 0) after 0 moves.")], "Ended"),
    ],
    ids=["an older log", "Ctrl-C", "an answer"],
)
@pytest.mark.soak
def test_an_ending_is_named(tab, records, state):
    show(tab, step(0), *records)
    assert tab.locator("#phase").text_content() == state


@pytest.mark.soak
def test_causes_are_a_list_with_commands_as_code(tab):
    place = "cell (0, 1) from its start, moving up.)"
    fault = f"Seen. Likeliest first: 1. Lower `grip`. 2. Run `<img src=x>` for 0.25 s. (At 1.0 s, in {place}"
    show(tab, step(0), step(9), FaultRecord(fault), EndRecord(f"Stopped. {fault}"))
    assert tab.locator("details li").all_text_contents() == ["Lower grip.", "Run <img src=x> for 0.25 s."]
    assert tab.locator("details code").all_text_contents() == ["grip", "<img src=x>"]
    assert tab.locator("details p").text_content() == f"(In {place}"
    assert tab.locator("#outcome").text_content() == "Stopped. Seen."


@pytest.mark.soak
def test_the_plots_are_drawn_anew_when_the_causes_take_their_room(tab):
    timeline = timeline_of(SAMPLE)
    timeline(FaultRecord("Seen. Likeliest first: 1. Lifted. 2. Held."))
    tab.set_content(page(timeline))
    before = tab.evaluate("$('speed').height")
    tab.get_by_text("Likely causes").click()
    tab.wait_for_function("() => $('speed').height === $('speed').clientHeight")
    assert tab.evaluate("$('speed').height") < before
