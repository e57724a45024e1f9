"""The page that plays a run: as one file, or served live."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from micromouse.view.story import Story

_MOST_FRAMES = 40_000  # longer runs are thinned
_CHUNK = 250  # frames or events in one live answer, so that making it never holds up the robot
_LOOPBACK = ("127.0.0.1", "localhost")


def _part(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def page(story: Story, live: bool = False) -> str:
    every = len(story.frames) // _MOST_FRAMES + 1
    frames, events = ([], []) if live else (story.frames[::-every][::-1], story.events)
    data = json.dumps(story.facts | {"live": live, "frames": frames, "events": events}, separators=(",", ":"))
    before, after = (
        _part("page.html")
        .replace("/*STYLE*/", _part("page.css"))
        .replace("/*SCRIPT*/", _part("page.js"))
        .split("/*DATA*/")
    )
    return before + data.replace("<", "\\u003c") + after


class LiveServer(ThreadingHTTPServer):
    """Read-only. Each browser has a thread of its own, and asks for what it lacks."""

    block_on_close = False

    def __init__(self, story: Story, host: str, port: int) -> None:
        super().__init__((host, port), _Handler)
        self.story, self.host, self.page = story, host, page(story, live=True)
        self.url = f"http://{host}:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=(0.1,), name="watch", daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that vanishes is no news."""

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 10

    def do_GET(self) -> None:
        parts, story = self.path.strip("/").split("/"), self.server.story
        if (
            self.server.host in _LOOPBACK
            and urlsplit("//" + self.headers.get("Host", "")).hostname not in _LOOPBACK
        ):
            self.send_error(403)  # another site, whose name has been pointed at this computer
        elif parts == [""]:
            self._send("text/html", self.server.page)
        elif len(parts) == 3 and parts[0] == "more" and parts[1].isdecimal() and parts[2].isdecimal():
            frames, events = int(parts[1]), int(parts[2])
            more = {
                "frames": story.frames[frames : frames + _CHUNK],
                "events": story.events[events : events + _CHUNK],
            }
            self._send("application/json", json.dumps(more))
        else:
            self.send_error(404)

    def _send(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the robot's."""
