"""Serial ports on the network, against a server on this computer."""

import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
import serial
from serial.rfc2217 import PortManager

from hal.drivers.host import Host

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:serial.rfc2217")
REPLY = b"57600\r\n" * 20


def echo(listener, scheme):
    """Send back to one client whatever it sends."""
    connection, _ = listener.accept()
    with connection, serial.serial_for_url("loop://") as line, suppress(OSError):
        telnet = PortManager(line, SimpleNamespace(write=connection.sendall)) if scheme == "rfc2217" else None
        while data := connection.recv(4096):
            connection.sendall(b"".join(telnet.filter(data)) if telnet else data)


@contextmanager
def echoing_port(scheme):
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(Host()) as host:
        threading.Thread(target=echo, args=(listener, scheme), daemon=True).start()
        yield host.open_port(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}", 57_600)


@pytest.mark.parametrize("scheme", ["rfc2217", "socket"])
def test_one_read_gives_all_that_has_arrived_and_no_more_than_is_asked(scheme):
    with echoing_port(scheme) as port:
        assert port.read(4096) == b""
        port.write(REPLY)
        reads = []
        while len(b"".join(reads)) < len(REPLY) and len(reads) < 20:
            time.sleep(0.02 * len(reads))
            reads.append(port.read(100))
    assert b"".join(reads) == REPLY
    assert max(map(len, reads)) <= 100
