import json
import shutil
from contextlib import closing, nullcontext
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from micromouse.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Result(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def mine(cli, tmp_path):
    assert cli("robot", "init", tmp_path / "mine.toml").status == 0
    return tmp_path / "mine.toml"


@pytest.fixture
def one_process(mocker):
    """Run the jobs of a pool in this process, which is quicker and lets them see a test's mocks."""

    def imap(job, items):
        results = map(job, items)
        return SimpleNamespace(next=lambda timeout: next(results))

    pool = SimpleNamespace(
        imap=imap,
        map=lambda job, items, chunksize=1: list(map(job, items)),
        starmap=lambda job, items, chunksize=1: [job(*item) for item in items],
    )
    mocker.patch("multiprocessing.context.SpawnContext.Pool", return_value=nullcontext(pool))


@pytest.fixture(scope="module")
def window():
    """A window of headless Chromium."""
    from playwright.sync_api import expect, sync_playwright  # the tests of other versions run without it

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium: sudo apt install chromium")
    expect.set_options(timeout=60_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=chromium)) as browser,
    ):
        window = browser.new_context()
        window.set_default_timeout(60_000)
        yield window


@pytest.fixture
def tab(window):
    with closing(window.new_page()) as tab:
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert errors == []
