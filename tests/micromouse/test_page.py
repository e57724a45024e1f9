"""The page, in headless Chromium."""

import json
import math
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from hal import Readings, load_robot
from hal.config.load import dump_robot
from hal.config.sensors import WallSensors
from hal.hardware.inputs import pin
from hal.journal.records import StepRecord
from hal.model.segments import Pose
from micromouse.logs.encoding import compact_json, from_json, to_json
from micromouse.logs.logfile import read_log
from micromouse.logs.signals import signals_csv
from micromouse.view.page import LiveServer, page
from micromouse.view.story import Story
from simulator.mazefile import SHIPPED
from tests.helpers import SAMPLES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: sudo apt install chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=CHROMIUM)) as browser,
    ):
        yield browser


@pytest.fixture
def tab(browser):
    with closing(browser.new_page()) as tab:
        errors = []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert errors == []


def picture(tab):
    return tab.locator("#maze").evaluate("canvas => canvas.toDataURL()")


def test_it_plays_offline_on_any_screen_and_keeps_text_as_text(cli, tab, tmp_path):
    maze = shutil.copy(SHIPPED["practice"], tmp_path / "<!--<script><img src=x onerror=boom()>.txt")
    assert cli("race", maze, "--runs", 1, "--html", tmp_path / "run.html").status == 0
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(url := (tmp_path / "run.html").as_uri())
    expect(tab.locator("h1")).to_have_text(f"race {maze.name}")
    expect(tab.locator("#outcome")).to_contain_text("Best run")
    pictures = {picture(tab)}

    for key in ("Home", "ArrowRight", "ArrowRight"):
        tab.keyboard.press(key)
    expect(tab.locator("#clock")).to_contain_text("0:02.0 /")
    pictures.add(picture(tab))
    tab.locator("#scrub").fill("3")
    expect(tab.locator("#clock")).to_contain_text("0:03.0 /")
    tab.emulate_media(color_scheme="dark")
    tab.get_by_text("Zoom").click()
    assert len(pictures | {picture(tab)}) == 3

    tab.locator("#rate").select_option("16")
    tab.get_by_text("Play", exact=True).click()
    tab.wait_for_function("() => now === end() && !playing")
    tab.set_viewport_size({"width": 360, "height": 740})
    assert tab.evaluate("() => document.documentElement.scrollWidth") <= 360
    assert requests == [url]


def test_a_real_run_is_watched_live_without_any_truth(tab):
    header, records = read_log(SAMPLES / "log-format-1.jsonl")
    story = Story(replace(header, maze=None, size=None, goals=[]))
    with closing(LiveServer(story, "127.0.0.1", 0)) as server:
        tab.goto(server.url)
        for record in records:
            story(replace(record, truth=None) if isinstance(record, StepRecord) else record)
        expect(tab.locator("#outcome")).to_contain_text("Found the cheese")
        expect(tab.locator("#error-plot")).to_be_hidden()
        expect(tab.locator("#gyro-plot")).to_be_hidden()


def test_every_part_has_its_place_in_the_log_the_table_and_the_page(tab):
    car = load_robot("pi-car")
    module = replace(car.sensors.right, response="digital", reach=150, input=pin.Wiring("pin", 22))
    sensors = WallSensors({"nose": car.sensors.front, "__proto__": car.sensors.left, "ir 1": module})
    robot_file = dump_robot(replace(car, sensors=sensors))
    step = StepRecord(0, 0, Pose(0, 0, 0), readings=Readings(0, None, (None, 84, 0), gyro=-math.pi / 3))
    assert from_json(json.loads(compact_json(to_json(step)))) == step

    table = dict(zip(*(row.split(",") for row in signals_csv(robot_file, [step]).splitlines()), strict=True))
    assert (table["left_count"], table["ir_1_raw"], table["gyro_raw"]) == ("", "0", "-1.047198")

    story = Story(replace(read_log(SAMPLES / "log-format-1.jsonl")[0], robot_file=robot_file))
    story(step)
    tab.set_content(page(story))
    expect(tab.locator("#ranges-now span")).to_have_text(["nose \N{EN DASH}", "__proto__ 84", "ir 1 on"])
    expect(tab.locator("#gyro-now")).to_have_text("-60 °/s")


def test_ten_minutes_stay_under_5_mb():
    header, records = read_log(SAMPLES / "log-format-1.jsonl")
    story, steps = Story(header), [record for record in records if isinstance(record, StepRecord)]
    for index in range(60_000):
        far = Pose(1234.5, 2345.6, 123.456)
        story(replace(steps[index % len(steps)], time=index / 100, truth=far, pose=far))
    assert len(story.frames) >= 15_000
    assert len(page(story).encode()) < 5_000_000
