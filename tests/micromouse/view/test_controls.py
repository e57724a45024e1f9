"""The page's slider, keys and list of events, on a desktop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from hal.journal.records import ContactRecord, StepRecord
from hal.model.segments import Pose
from micromouse.view.page import page
from tests.helpers import SAMPLES, timeline_of


@pytest.mark.parametrize("size", [(360, 640), (740, 340)], ids=["upright", "on its side"])
@pytest.mark.soak
def test_on_a_phone(tab, crashing_race, size):
    tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    tab.goto(crashing_race[0])
    tab.locator("#events button").nth(4).click()
    measure = "all => all.map((each) => each.getBoundingClientRect().toJSON())"
    targets = tab.locator("button, select, input").evaluate_all(measure)
    assert min(min(box["width"], box["height"]) for box in targets) >= 44
    maze, legend, aside, bar = tab.locator("#maze, #legend, aside, footer").evaluate_all(measure)
    assert maze["top"] >= 0
    assert min(maze["width"], maze["height"]) > 170
    assert max(maze["bottom"], legend["bottom"], aside["bottom"]) <= bar["top"] < bar["bottom"] <= size[1]
    assert tab.evaluate("document.documentElement.scrollWidth") <= size[0]
    before = tab.evaluate("now")
    tab.locator("#on").click()
    assert 0 < tab.evaluate("now") - before < 0.1


@pytest.mark.soak
def test_the_keyboard(tab, crashing_search):
    tab.goto(crashing_search)
    tab.keyboard.press("F")
    expect(tab.locator("#follow")).to_have_attribute("aria-pressed", "true")
    tab.locator("#follow").focus()
    tab.keyboard.press("Space")
    expect(tab.locator("#follow")).to_have_attribute("aria-pressed", "false")
    expect(tab.locator("#play")).to_have_text("Play")

    tab.locator("#back").focus()
    tab.keyboard.press("Tab")
    expect(tab.locator("#play")).to_be_focused()
    expect(tab.locator("#play")).to_have_css("outline", "rgb(34, 38, 43) solid 3px")
    tab.locator("#rate").select_option("0.1")
    tab.keyboard.press("Space")
    expect(tab.locator("#play")).to_have_text("Pause")

    listed = {key.lower() for key in tab.locator("#keys kbd:visible").all_text_contents()}
    signs = {" ": "space", "arrowleft": "←", "arrowright": "→", "arrowup": "↑", "arrowdown": "↓"}
    assert listed == {signs.get(key, key) for key in tab.evaluate("Object.keys(KEYS)")}


@pytest.mark.soak
def test_a_clicked_event_is_marked_and_the_list_stays_still(tab, crashing_race):
    tab.goto(crashing_race[0])
    events = tab.locator("#events")
    assert events.evaluate("list => list.scrollTop") > 0
    for index in (0, 1, 3):  # the first two have the same time
        row = events.locator("button").nth(index)
        row.scroll_into_view_if_needed()
        before = row.bounding_box()
        row.click()
        assert row.bounding_box() == before
        assert events.locator("[aria-current=true]").all_text_contents() == [row.text_content()]


def open_sample(tab, notes=0):
    """Open a race that ends between two hundredths of a second, with so many more events."""
    timeline = timeline_of(SAMPLES / "log-format-2.jsonl")
    for index in range(1, notes + 2):
        time = timeline.frames[-1].time + 0.504
        timeline(StepRecord(time, time, Pose(0, 0, 0)))
        timeline(ContactRecord((index, 0)))
    tab.set_content(page(timeline))


def is_in_view(locator):
    """Tell whether an element's middle is what the user sees at that place."""
    return locator.evaluate("""(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_the_slider_reaches_both_ends(tab):
    open_sample(tab)
    box = tab.locator("#scrub").bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(0, middle)
    assert tab.evaluate("now") == 0
    tab.mouse.move(box["x"] + box["width"] + 50, middle)
    assert tab.evaluate("now") == tab.evaluate("end()")
    expect(tab.locator("#events .future")).to_have_count(0)


@pytest.mark.parametrize("how", ["click an event", "enter an event", "click a button", "choose a speed"])
@pytest.mark.soak
def test_space_plays_after_any_choice(tab, how):
    open_sample(tab, notes=200)
    tab.keyboard.press("Home")
    event = tab.locator("#events button").nth(1)
    if how == "click an event":
        event.click()
    elif how == "enter an event":
        event.press("Enter")
    elif how == "click a button":
        tab.locator("#on").click()
    else:
        tab.locator("#rate").press("ArrowDown")
    tab.keyboard.press("Space")
    assert tab.evaluate("playing")
    tab.keyboard.press("Space")
    assert not tab.evaluate("playing")


@pytest.mark.parametrize("size", [(1280, 720), (360, 640)], ids=["desktop", "phone"])
@pytest.mark.soak
def test_the_list_follows_the_run_but_never_away_from_the_focus(tab, size):
    tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    open_sample(tab, notes=30)
    first, last = tab.locator("#events button").first, tab.locator("#events button").last
    first.press("Enter")
    tab.keyboard.press("End")
    assert is_in_view(first)
    first.click()
    tab.mouse.move(0, 0)
    tab.keyboard.press("End")
    assert is_in_view(last)
    assert tab.locator("#events :focus").count() == 0


@pytest.mark.parametrize("size", [(360, 640), (740, 340)], ids=["upright", "on its side"])
@pytest.mark.soak
def test_a_phone_shows_the_readings_without_scrolling(tab, size):
    tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    tab.set_content(page(timeline_of(SAMPLES / "log-format-1.jsonl")))
    for reading in (r"\d+ mm/s", r"^left (\d|no)", r"^front (\d|no)", r"^right (\d|no)", r"believed \d+°"):
        assert any(map(is_in_view, tab.get_by_text(re.compile(reading)).all())), reading
    assert is_in_view(tab.locator("#events [aria-current=true]"))
