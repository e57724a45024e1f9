"""The referee's end of its connection to a solver's process: lines of JSON, over a loopback socket."""

import json
import secrets
import socket
import time
from contextlib import suppress
from typing import Any

_LONGEST_MESSAGE = 1_000_000  # bytes
_GREETING_SECONDS = 2.0  # for whoever has connected to give the token
_SENDING_SECONDS = 10.0  # for the other end to take a message


class Channel:
    """One connection, which carries a JSON value in each line."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._connection = connection
        self._unread = b""

    def send(self, value: object) -> None:
        """Send a message. If the other end has gone, the next `receive` says so."""
        with suppress(OSError):
            self._connection.settimeout(_SENDING_SECONDS)
            self._connection.sendall(json.dumps(value).encode() + b"\n")

    def receive(self, seconds: float) -> Any:
        """Take the next message, or None if none comes in time. Raises EOFError if none can come any more."""
        deadline = time.monotonic() + seconds
        try:
            while b"\n" not in self._unread:
                if (left := deadline - time.monotonic()) <= 0:
                    return None
                self._connection.settimeout(left)
                more = self._connection.recv(65536)
                if not more or len(self._unread) > _LONGEST_MESSAGE:
                    raise EOFError
                self._unread += more
            line, _, self._unread = self._unread.partition(b"\n")
            return json.loads(line)
        except TimeoutError:
            return None
        except (OSError, ValueError):
            raise EOFError from None

    def close(self) -> None:
        """Hang up."""
        self._connection.close()


class Listener:
    """A port of this computer that admits only those who know its secret token."""

    def __init__(self) -> None:
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._server.getsockname()[1]
        self.token = secrets.token_hex()

    def accept(self, seconds: float) -> Channel | None:
        """Take the next connection. Returns None if none comes in time, or if it lacks the token."""
        self._server.settimeout(seconds)
        try:
            channel = Channel(self._server.accept()[0])
        except (TimeoutError, ConnectionError):
            return None
        with suppress(EOFError):
            if channel.receive(_GREETING_SECONDS) == self.token:
                return channel
        channel.close()
        return None

    def close(self) -> None:
        """Admit nobody else."""
        self._server.close()
