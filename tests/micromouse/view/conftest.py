"""Pages that several tests open."""

from contextlib import redirect_stdout, suppress
from io import StringIO
from itertools import count

import pytest

from controller import find
from hal import RobotFault
from hal.errors import Crash
from hal.navigation.navigator import Navigator
from micromouse import record
from micromouse.cli.main import main
from simulator import Simulation
from tests.helpers import skip_localisation


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """Makes the page of a command, and gives its address and what the command has printed."""
    folder, made = tmp_path_factory.mktemp("pages"), {}

    def page_of(*command):
        if command not in made:
            html = folder / f"{len(made)}.html"
            with redirect_stdout(StringIO()) as out, suppress(SystemExit):
                main([*map(str, command), "--html", str(html)])
            made[command] = html.as_uri(), out.getvalue()
        return made[command]

    page_of.folder = folder
    return page_of


@pytest.fixture(scope="session")
def crashing_race(pages):
    """A race with a crash in the goal, whence the robot is carried back, and another in its second run."""
    follow, calls = Navigator.follow, count(1)

    def crash_twice(navigator, route):
        if next(calls) in (2, 3):
            navigator.pause(0.1)
            raise Crash("Ouch.")
        return follow(navigator, route)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Navigator, "follow", crash_twice)
        return pages("race", "practice", "--runs", 3)


@pytest.fixture(scope="session")
def crashing_search(pages):
    """A search whose robot is flung at a wall."""
    sim = Simulation("practice")
    with suppress(RobotFault), record(sim, html=(html := pages.folder / "contact.html")):
        skip_localisation(sim.robot).move("up")
        sim.world.chassis.heading += 1.2
        sim.world.chassis.speed = 1500
        find(sim.robot)
    return html.as_uri()
