"""A user's project, in which pytest runs inside this process."""

from textwrap import dedent

# pytester forgets what an inner run has imported, and NumPy and gpiozero cannot be imported twice.
import numpy  # noqa: F401
import pytest

import micromouse.testing.choices  # noqa: F401
import simulator.wire.host  # noqa: F401

IMPORTS = "import pytest\nfrom controller import find\nfrom hal import RobotFault\n"


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs pytest, with these options and our plugin alone, on a file of these tests."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(pytester.path / "state"))

    def run(tests, *options, plugins=()):
        pytester.makepyfile(test_mine=IMPORTS + dedent(tests))
        options = "-p", "micromouse.pytest_plugin", "-rs", *options
        return pytester.runpytest(*options, plugins=plugins, no_reraise_ctrlc=True)

    return run
