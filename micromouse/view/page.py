"""The page that plays a run in a browser."""

from pathlib import Path

from micromouse.logs.encoding import compact_json
from micromouse.view.timeline import Timeline

_MOST_FRAMES = 40_000  # longer runs are thinned, which keeps a page under about 5 MB
_SCRIPTS = ("run", "canvas", "trail", "robot", "maze", "plots", "events", "player", "live", "main")


def _part(name: str) -> str:
    return (Path(__file__).with_name("web") / name).read_text(encoding="utf-8")


def page(timeline: Timeline, live: str | None = None) -> str:
    """Make the page's HTML. A `live` one is empty, and fetches the run of that name from its server."""
    stride = len(timeline.frames) // _MOST_FRAMES + 1
    frames = [] if live else [frame.row() for frame in timeline.frames[::-stride][::-1]]  # keeps the last
    run = {"live": live, "frames": frames, "events": [] if live else timeline.events}
    data = compact_json(timeline.facts | run).replace("<", "\\u003c")
    script = "\n".join(['"use strict";', *(_part(f"{name}.js") for name in _SCRIPTS)])
    html = _part("page.html").replace("/*STYLE*/", _part("page.css")).replace("/*SCRIPT*/", script)
    before, after = html.split("/*DATA*/")
    return before + data + after
