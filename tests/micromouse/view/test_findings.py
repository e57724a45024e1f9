"""The findings on a page, and their plots."""

import math

import pytest
from playwright.sync_api import expect

from hal.explain.findings import Explanation, Finding, Scatter
from micromouse.view.page import page
from tests.helpers import SAMPLES, timeline_of

POINTS = [(40 + n, n / 10, n / 100) for n in range(100)]
SENSOR = Scatter("left sensor", "distance (mm)", "too long by (mm)", POINTS, 0)
WHEEL = Scatter("right wheel", "commanded (mm/s)", "measured (mm/s)", POINTS, 1)
FINDINGS = [
    Finding("motor", "The right motor is weak.", 0.5, WHEEL.name),
    Finding("sensor", "The left sensor points too far out.", 0.25, SENSOR.name),
    Finding("battery", "The battery sagged.", 0.75),
]


def show(tab, explanation):
    timeline = timeline_of(SAMPLES / "log-format-2.jsonl")
    timeline.explanation = explanation
    tab.set_content(page(timeline))


def test_a_page_without_an_explanation_has_no_findings(tab):
    show(tab, None)
    expect(tab.locator("#explanation")).to_be_hidden()


@pytest.mark.parametrize("plots", [[], [SENSOR._replace(points=[])]])
def test_nothing_to_mend_is_said_only_if_the_log_has_shown_something(tab, plots):
    show(tab, Explanation([], plots, ["The log has no battery readings."]))
    expect(tab.get_by_text("The log has no battery readings.")).to_be_visible()
    assert tab.get_by_text("Nothing to mend.").is_visible() == bool(plots)
    assert tab.locator("#scatter").is_visible() == bool(plots)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)])
def test_a_finding_leads_to_its_moment_and_its_plot(tab, width, height):
    tab.set_viewport_size({"width": width, "height": height})
    show(tab, Explanation(FINDINGS, [SENSOR, WHEEL], []))
    findings, name = tab.locator("#findings button"), tab.locator("#scatter-name")
    expect(findings).to_contain_text([finding.text for finding in FINDINGS])
    expect(findings.first).to_be_in_viewport(ratio=0.99)
    expect(name).to_contain_text(WHEEL.name)
    findings.nth(1).click()
    assert tab.evaluate("now") == 0.25
    expect(name).to_contain_text(SENSOR.name)
    expect(tab.locator("#scatter")).to_be_in_viewport(ratio=0.99)
    findings.nth(2).press("Enter")
    assert tab.evaluate("now") == 0.75
    tab.locator("#parts button").last.click()
    expect(name).to_contain_text(WHEEL.name)


def test_wild_points_do_not_flatten_a_plot_and_a_click_on_one_jumps_to_it(tab):
    show(tab, Explanation([], [SENSOR._replace(points=[*POINTS, (50, 900, 1.5), (60, math.nan, 0)])], []))
    *tame, wild = tab.evaluate("dots")
    assert tame[0]["y"] - tame[-1]["y"] > tab.locator("#scatter").bounding_box()["height"] / 2
    picture = "canvas => canvas.toDataURL()"
    before = tab.locator("#scatter").evaluate(picture)
    tab.locator("#scatter").click(position={"x": wild["x"], "y": wild["y"]})
    assert tab.evaluate("now") == 1.5
    assert tab.locator("#scatter").evaluate(picture) != before  # the points of that moment stand out


def test_markup_stays_text(tab):
    text = "</script><b>bold</b>"
    show(tab, Explanation([Finding("x", text, 0, text)], [Scatter(text, text, text, POINTS, 0)], [text]))
    assert tab.locator("#explanation").inner_text().count(text) == 7
    assert tab.locator("b").count() == 0
