"""`--watch`: the page of a run that is still going."""

import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from hal.journal.records import EndRecord, FaultRecord, StepRecord
from hal.model.segments import Pose
from micromouse.logs.reader import LogReader
from micromouse.view.page import LiveServer
from micromouse.view.timeline import Timeline
from tests.helpers import SAMPLES, timeline_of

SAMPLE = SAMPLES / "log-format-1.jsonl"
MICROMOUSE = [sys.executable, "-m", "micromouse"]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.mark.soak
def test_a_watched_run_outlasts_a_lost_connection_and_shows_no_truth_that_it_lacks(window, tab):
    timeline = Timeline(replace(LogReader(SAMPLE).header, maze=None, size=None, goals=[]))
    with closing(LiveServer("127.0.0.1", 0)) as server:
        server.show(timeline)
        tab.goto(server.url)
        expect(tab.locator("#link")).to_contain_text("Live")
        try:
            window.set_offline(True)
            expect(tab.locator("#link")).to_contain_text("Trying again")
        finally:
            window.set_offline(False)
        expect(tab.locator("#link")).to_contain_text("Live")
        for each in LogReader(SAMPLE).records:
            timeline(replace(each, truth=None) if isinstance(each, StepRecord) else each)
        expect(tab.locator("#link")).to_have_text("Ended")
        expect(tab.locator("#outcome")).to_contain_text("Found the cheese")
        expect(tab.locator("#error-plot")).to_be_hidden()
        expect(tab.locator("#gyro-plot")).to_be_hidden()


@contextmanager
def started(*arguments):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*MICROMOUSE, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.soak
def test_a_real_run_is_watched_and_can_be_reloaded_until_the_user_quits(tab, tmp_path):
    """The robot is the emulator's, on real time. A busy computer may end the run with a fault."""
    (maze := tmp_path / "maze.txt").write_text("D\nS\n")
    (solver := tmp_path / "mine.py").write_text(
        "def find(mouse): return mouse.move('up') and mouse.hasCheese()"
    )
    with started("robot", "emulate", maze, "--robot", "ukmarsbot", "--uart") as emulator:
        port = re.search(r"/dev/\S+", emulator.stdout.readline())[0]
        options = ["--robot", "ukmarsbot", "--port", port, "--solver", solver]
        with started("find", "--real", "--watch", "--no-log", "--json", *options) as search:
            tab.goto(re.search(r"http\S+", search.stderr.readline())[0])
            result = json.loads(search.stdout.readline())
            assert any("Ctrl-C quits" in line for line in search.stderr)
            tab.reload()
            expect(tab.locator("#link")).to_have_text("Ended")
            expect(tab.locator("#subtitle")).to_contain_text("a real run")
            expect(tab.locator("#events")).to_contain_text(
                "Stopped" if result["fault"] else "Found the cheese at (0, 1)"
            )
            expect(tab.locator("#ranges-now")).to_contain_text("mm")
            expect(tab.locator("#error-plot")).to_be_hidden()
            assert tab.evaluate("end()") == pytest.approx(result["robot_seconds"], abs=0.5)
            search.send_signal(signal.SIGINT)
            assert search.wait(60) == (3 if result["fault"] else 0)


def test_a_script_that_nobody_watches_ends_by_itself(cli):
    assert cli("find", "practice", "--goal", "0,0", "--sim", "grid", "--watch").status == 0


def test_a_port_that_another_run_is_watched_at_is_refused(cli):
    with closing(LiveServer("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.server_port}"
        status, _, err = cli("find", "practice", "--sim", "grid", "--watch-at", address)
    assert status == 2
    assert address in err


def test_the_port_of_a_run_that_has_just_ended_can_be_used_again():
    with closing(LiveServer("127.0.0.1", 0)) as first:
        first.show(timeline_of(SAMPLE))
        with DIRECT.open(first.url, timeout=60) as answer:
            answer.read()
    with closing(LiveServer("127.0.0.1", first.server_port)) as second:
        assert second.url == first.url


def test_the_live_server_only_reads():
    timeline = timeline_of(SAMPLE)
    with closing(LiveServer("127.0.0.1", 0)) as server:
        server.show(timeline)
        assert json.load(DIRECT.open(f"{server.url}more/2/0", timeout=60))["frames"] == [
            frame.row() for frame in timeline.frames[2:]
        ]
        for status, request in (
            ("501", urllib.request.Request(server.url, b"stop")),
            ("404", urllib.request.Request(f"{server.url}page.js")),
            ("403", urllib.request.Request(server.url, headers={"Host": "elsewhere.example"})),
        ):
            with pytest.raises(urllib.error.HTTPError, match=status):
                DIRECT.open(request, timeout=60)


@pytest.fixture
def watched(tab):
    """A timeline that a page is watching, with a function that adds steps and has the page fetch them."""
    timeline = Timeline(LogReader(SAMPLE).header)

    def add(*records):
        for each in records:
            timeline(each)
        has_all = "([f, e]) => frames.length === f && events.length === e"
        tab.wait_for_function(has_all, arg=[len(timeline.frames), len(timeline.events)], polling=20)

    with closing(LiveServer("127.0.0.1", 0)) as server:
        server.show(timeline)
        tab.add_init_script("requestAnimationFrame = () => 0")  # so that only news moves the page's time
        tab.goto(server.url)
        yield add


def steps(first, last):
    return [StepRecord(tenth / 10, tenth / 10, Pose(0, 0, 0)) for tenth in range(10 * first, 10 * last + 1)]


@pytest.mark.parametrize(("rate", "keeps_up"), [("1", True), ("0.25", False)])
@pytest.mark.soak
def test_a_live_page_keeps_up_with_the_run_unless_it_plays_slowly(tab, watched, rate, keeps_up):
    tab.locator("#rate").select_option(rate)
    watched(*steps(0, 2))
    assert (tab.evaluate("now") > 0) == keeps_up


@pytest.mark.soak
def test_a_page_says_live_only_while_the_robot_runs(tab, watched):
    watched(*steps(0, 1))
    assert tab.locator("#link").text_content() == "● Live"
    watched(FaultRecord("Ouch."))
    assert tab.locator("#link").text_content() == "Stopped"
    watched(next(LogReader(SAMPLE).records))
    assert tab.locator("#link").text_content() == "● Live"
    tab.evaluate("""() => {
        const asUsual = fetch;
        fetch = (...request) => (whole.kinds.has("end") ? new Promise(() => {}) : asUsual(...request));
    }""")  # the server goes as soon as it has told of the end
    watched(EndRecord("Done."))
    assert tab.locator("#link").text_content() == "Ended"
