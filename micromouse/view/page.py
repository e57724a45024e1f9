"""The page that plays a run in a browser: as one file, or served while the run goes on."""

import math
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from hal import system
from hal.explain.findings import Explanation
from micromouse.logs.encoding import compact_json
from micromouse.view.timeline import Timeline

_CHUNK = 250  # frames or events in one answer, so that making it never holds up the robot
_LOOPBACK = ("127.0.0.1", "localhost")
_WATCHED_SECONDS = 10.0  # an open page asks at least every second, but may be away for a while


class LiveServer(ThreadingHTTPServer):
    """Serves a growing timeline, read-only. Each browser has a thread, and asks for what it lacks."""

    allow_reuse_address = system.REUSE_ADDRESS
    block_on_close = False

    def __init__(self, host: str, port: int) -> None:
        """Take the port. Nothing is served until there is a timeline to `show`."""
        super().__init__((host, port), _Handler)
        self.host, self.url = host, f"http://{host}:{self.server_address[1]}/"
        self.run_name = uuid.uuid4().hex
        """Tells a page of an earlier run at this address that it is out of date."""
        self.timeline: Timeline | None = None
        self.last_asked = -math.inf

    def show(self, timeline: Timeline) -> None:
        """Begin to serve this timeline."""
        self.timeline, self.page = timeline, page(timeline, live=self.run_name)
        threading.Thread(target=self.serve_forever, args=(0.1,), name="watch", daemon=True).start()

    @property
    def is_watched(self) -> bool:
        """Whether a browser seems to have the page open."""
        return time.monotonic() - self.last_asked < _WATCHED_SECONDS

    def handle_error(self, request: object, client_address: object) -> None:
        """Say nothing: a browser that vanishes is no news."""

    def close(self) -> None:
        """Stop serving, and free the port."""
        if self.timeline:
            self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 10

    def do_GET(self) -> None:
        asked_as = urlsplit("//" + self.headers.get("Host", "")).hostname
        if self.server.host in _LOOPBACK and asked_as not in _LOOPBACK:
            self.send_error(403)  # another site, whose name has been pointed at this computer
            return
        match self.path.strip("/").split("/"):
            case [""]:
                self._send("text/html", self.server.page)
            case ["more", frames, events] if frames.isdecimal() and events.isdecimal():
                self._send_more(int(frames), int(events))
            case _:
                self.send_error(404)

    def _send_more(self, frames: int, events: int) -> None:
        """Send what follows the frames and the events that the browser has."""
        timeline = self.server.timeline
        assert timeline
        more = {
            "run": self.server.run_name,
            "frames": [frame.row() for frame in timeline.frames[frames : frames + _CHUNK]],
            "events": timeline.events[events : events + _CHUNK],
        }
        self._send("application/json", compact_json(more))

    def _send(self, kind: str, text: str) -> None:
        self.server.last_asked = time.monotonic()
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing: the terminal is the robot's."""


_MOST_FRAMES = 40_000  # longer runs are thinned, which keeps a page under about 5 MB
_SCRIPTS = "run canvas trail robot maze plots events findings player live main"


def _part(name: str) -> str:
    return (Path(__file__).with_name("web") / name).read_text(encoding="utf-8")


def _explanation_json(explanation: Explanation) -> dict[str, object]:
    plots = []
    for plot in explanation.plots:  # JSON has no NaN and no infinity
        points = [[round(n, 3) for n in point] for point in plot.points if all(map(math.isfinite, point))]
        plots.append(plot._asdict() | {"points": points})
    findings = [finding._asdict() for finding in explanation.findings]
    return {"findings": findings, "plots": plots, "unchecked": explanation.unchecked}


def page(timeline: Timeline, live: str | None = None) -> str:
    """Make the page's HTML. A `live` one is empty, and fetches the run of that name from its server."""
    stride = len(timeline.frames) // _MOST_FRAMES + 1
    frames = [] if live else [frame.row() for frame in timeline.frames[::-stride][::-1]]  # keeps the last
    run = {"live": live, "frames": frames, "events": [] if live else timeline.events}
    explained = {"explanation": timeline.explanation and _explanation_json(timeline.explanation)}
    data = compact_json(timeline.facts | run | explained).replace("<", "\\u003c")
    script = "\n".join(['"use strict";', *(_part(f"{name}.js") for name in _SCRIPTS.split())])
    html = _part("page.html").replace("/*STYLE*/", _part("page.css")).replace("/*SCRIPT*/", script)
    before, after = html.split("/*DATA*/")
    return before + data + after
