"""The page that plays a run: as one file, or served live."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from micromouse.logs.encoding import compact_json
from micromouse.view.story import Story

_MOST_FRAMES = 40_000  # longer runs are thinned, which keeps a page under about 5 MB
_CHUNK = 250  # frames or events in one live answer, so that making it never holds up the robot
_LOOPBACK = ("127.0.0.1", "localhost")


def _part(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def page(story: Story, live: bool = False) -> str:
    """Make the page's HTML. A `live` one holds none of the run, and fetches it from its server."""
    stride = len(story.frames) // _MOST_FRAMES + 1
    frames = [frame.row() for frame in story.frames[::-stride][::-1]]  # from the end, to keep the last
    run = {"live": live, "frames": [] if live else frames, "events": [] if live else story.events}
    data = compact_json(story.facts | run).replace("<", "\\u003c")
    html = _part("page.html").replace("/*STYLE*/", _part("page.css")).replace("/*SCRIPT*/", _part("page.js"))
    before, after = html.split("/*DATA*/")
    return before + data + after


class LiveServer(ThreadingHTTPServer):
    """Serves a story as it grows, read-only. Each browser has a thread, and asks for what it lacks."""

    block_on_close = False

    def __init__(self, story: Story, host: str, port: int) -> None:
        super().__init__((host, port), _Handler)
        self.story, self.host = story, host
        self.page = page(story, live=True)
        self.url = f"http://{host}:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=(0.1,), name="watch", daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """Say nothing: a browser that vanishes is no news."""

    def close(self) -> None:
        """Stop serving, and free the port."""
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
        story = self.server.story
        more = {
            "frames": [frame.row() for frame in story.frames[frames : frames + _CHUNK]],
            "events": story.events[events : events + _CHUNK],
        }
        self._send("application/json", compact_json(more))

    def _send(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing: the terminal is the robot's."""
