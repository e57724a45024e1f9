"""`robot flash`, with the real mpremote, against a pretend board on a pseudo-terminal."""

import builtins
import errno
import io
import json
import os
import select
import threading
import time
from types import SimpleNamespace

import pytest

from hal.config.load import SHIPPED, dump_robot
from hal.drivers.host import load_key
from hal.drivers.link.channel import Welcome
from micromouse.setup.flash import Survey
from tests.firmware.helpers import Bench, wired_for
from tests.helpers import ROOT

RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
BOARD_ID = b"virtual!"


class PretendPico:
    """MicroPython's raw REPL over a folder. After a reset with our main.py, the virtual board answers."""

    def __init__(self, folder, version=(1, 25, 0)):
        self.folder, self.version = folder, version
        self.platform, self.machine = "rp2", "Raspberry Pi Pico W with RP2040"
        self.bench = None
        tty = pytest.importorskip("tty", reason="it needs a pseudo-terminal")
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self._typed, self._names = b"", None
        self._is_on = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._is_on = False
        self._thread.join(10)
        os.close(self._master)
        os.close(self._slave)

    def settings(self):
        return json.loads((self.folder / "micromouse.json").read_text(encoding="utf-8"))

    def boot(self):
        self._names = None
        if (self.folder / "main.py").read_bytes() == (ROOT / "firmware" / "main.py").read_bytes():
            bench = Bench()
            bench.wait(0.1)
            bench.mcu.program = type(bench.mcu.program)(
                {k: v for k, v in self.settings().items() if k == "wifi"}
            )
            self.bench = bench

    def _serve(self):
        while self._is_on:
            data = os.read(self._master, 4096) if select.select([self._master], [], [], 0.005)[0] else b""
            if self.bench:
                head, ctrl_c, data = data.partition(b"\x03")
                self.bench.mcu.write(head + ctrl_c)
                self.bench.wait(0.02)
                os.write(self._master, self.bench.mcu.read(4096))
                if not self.bench.mcu.program:
                    self.bench = None
            for byte in data:
                os.write(self._master, self._take(bytes([byte]))) if byte < 6 else self._take(bytes([byte]))

    def _take(self, key):
        typed, self._typed = self._typed, b""
        if key == b"\x01":
            return b"R\x00" if typed == b"\x05A" else RAW_PROMPT  # it knows no raw paste
        if key == b"\x04" and not typed:
            self._names = None
            return b"OK\r\nMPY: soft reboot\r\n" + RAW_PROMPT
        if key == b"\x04":
            return b"OK" + self._run(typed.decode()) + b"\x04>"
        self._typed = b"" if key in b"\x02\x03" else typed + key
        return b""

    def _run(self, code):
        self._printed, error = io.StringIO(), ""
        self._names = self._names or {"__builtins__": self._builtins()}
        try:
            exec(code, self._names)
        except OSError as failure:
            error = f"Traceback:\r\nOSError: [Errno {failure.errno}] {errno.errorcode[failure.errno]}\r\n"
        return f"{self._printed.getvalue()}\x04{error}".encode()

    def _builtins(self):
        def here(function):
            return lambda *paths: function(*(self.folder / path.lstrip("/") for path in paths or [""]))

        files = {name: here(getattr(os, name)) for name in ("listdir", "mkdir", "remove", "rename", "rmdir")}
        modules = {
            "os": SimpleNamespace(**files, stat=here(lambda path: tuple(os.stat(path)))),
            "machine": SimpleNamespace(unique_id=lambda: BOARD_ID, reset=self.boot),
            "sys": SimpleNamespace(
                implementation=SimpleNamespace(
                    name="micropython", version=self.version, _machine=self.machine
                ),
                platform=self.platform,
            ),
            "time": SimpleNamespace(sleep_ms=lambda ms: time.sleep(ms / 1000)),
        }
        return vars(builtins) | {
            "__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest),
            "open": lambda path, mode: (self.folder / path).open(mode),
            "print": lambda *values, **how: print(*values, **how, file=self._printed),
        }


@pytest.fixture
def pico(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "board").mkdir()
    board = PretendPico(tmp_path / "board")
    yield board
    board.close()


@pytest.mark.soak
def test_a_bare_board_gets_the_firmware_and_keeps_its_own_main(cli, pico):
    (pico.folder / "main.py").write_text("mine")
    (pico.folder / "main_before_micromouse.py").write_text("older")
    result = cli("robot", "flash", "--port", pico.port)
    assert result.status == 0
    assert result.err == ""
    assert "kept there as main_before_micromouse2.py" in result.out
    assert "The firmware answers" in result.out
    ours = {
        f"micromouse_firmware/{file.name}": file.read_bytes() for file in (ROOT / "firmware").glob("*.py")
    }
    ours["main.py"] = ours.pop("micromouse_firmware/main.py")
    theirs = {"main_before_micromouse.py": b"older", "main_before_micromouse2.py": b"mine"}
    stored = {str(file.relative_to(pico.folder)): file.read_bytes() for file in pico.folder.rglob("*.py")}
    assert stored == ours | theirs
    assert pico.settings() == {"format": 1}


@pytest.mark.soak
def test_a_running_firmware_is_replaced_and_keeps_its_network(cli, pico, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO('pa"ss\\ wörd\r\n'))
    result = cli("robot", "flash", "--port", pico.port, "--wifi", "it's home")
    assert 'port = "socket://192.0.2.1:7800"' in result.out
    wifi = {"name": "it's home", "password": 'pa"ss\\ wörd', "key": load_key(BOARD_ID.hex()).hex()}
    assert pico.settings()["wifi"] == wifi
    assert wifi["key"] not in result.out

    (pico.folder / "micromouse_firmware" / "outdated.py").touch()
    robot = tmp_path / "my.toml"
    robot.write_text(SHIPPED["pico"].read_text(encoding="utf-8").replace("# uart", "uart"), encoding="utf-8")
    assert cli("robot", "flash", "--port", pico.port, "--robot", robot).status == 0
    assert pico.settings() == {"format": 1, "uart": {"tx": 0, "rx": 1, "baud": 115200}, "wifi": wifi}
    assert sorted(os.listdir(pico.folder)) == ["main.py", "micromouse.json", "micromouse_firmware"]
    assert not (pico.folder / "micromouse_firmware" / "outdated.py").exists()


@pytest.mark.soak
def test_an_esp32_s3_gets_the_firmware(cli, pico, tmp_path):
    pico.platform, pico.machine, pico.version = "esp32", "Generic ESP32S3 module with ESP32S3", (1, 26, 0)
    (tmp_path / "s3.toml").write_text(dump_robot(wired_for("esp32-s3")), encoding="utf-8")
    result = cli("robot", "flash", "--robot", str(tmp_path / "s3.toml"), "--port", pico.port)
    assert (result.status, result.err) == (0, "")
    assert (pico.folder / "micromouse_firmware" / "bus.py").exists()


@pytest.mark.soak
def test_a_board_that_the_files_pins_do_not_suit_is_left_as_it_is(cli, pico):
    pico.machine = "Raspberry Pi Pico2 with RP2350"
    result = cli("robot", "flash", "--robot", "xrp", "--port", pico.port)
    assert "left.motor: a pin is a GPIO number from 0 to 29, not 34" in " ".join(result.err.split())
    assert not os.listdir(pico.folder)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("machine", "wrong", "right"),
    [
        ("SparkFun XRP Controller with RP2350", "xrp-beta", "xrp"),
        ("SparkFun XRP Controller (Beta) with RP2040", "xrp", "xrp-beta"),
    ],
)
def test_the_other_xrps_file_is_refused_with_the_command_that_mends_it(cli, pico, machine, wrong, right):
    pico.machine = machine
    result = cli("robot", "flash", "--robot", wrong, "--port", pico.port)
    assert f"robot init my.toml --robot {right} --force" in " ".join(result.err.split())
    assert not os.listdir(pico.folder)


@pytest.mark.parametrize(("answer", "port"), [("y", "socket://192.0.2.1:7800"), ("", "/dev/ttyACM0")])
def test_the_wifi_port_goes_into_the_file_only_if_its_owner_agrees(cli, tmp_path, mocker, answer, port):
    flashing = mocker.patch("micromouse.cli.setup.flashing")
    wifi = {"name": "home", "password": "", "key": "00"}
    flashing.survey.return_value = Survey("", "SparkFun XRP Controller with RP2350", "01", None, wifi)
    flashing.greet.return_value = Welcome(False, b"", "01", "192.0.2.1:7800", "")
    mocker.patch("sys.stdin").isatty.return_value = True
    mocker.patch("micromouse.setup.operator.ask", return_value=answer)
    text, robot = SHIPPED["xrp"].read_text(encoding="utf-8"), tmp_path / "my.toml"
    robot.write_text(text, encoding="utf-8")
    assert cli("robot", "flash", "--robot", robot, "--port", "loop://").status == 0
    assert robot.read_text(encoding="utf-8") == text.replace("/dev/ttyACM0", port)


def test_an_old_micropython_is_left_as_it_is(cli, pico):
    pico.version = 1, 22, 0
    result = cli("robot", "flash", "--port", pico.port)
    assert "has micropython 1.22 on rp2. The firmware needs MicroPython 1.25 on rp2" in " ".join(
        result.err.split()
    )
    assert not os.listdir(pico.folder)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--robot", "ukmarsbot"], "has a ukmarsey board"),
        (["--port", "/nowhere/ttyACM0"], "There is no serial port"),
        (["--port", os.devnull, "--wifi", ""], "1 to 32 bytes"),
        (["--wifi", "home", "--forget-wifi"], "does not go with --wifi"),
    ],
)
def test_what_cannot_work_is_refused_at_once(cli, arguments, said):
    result = cli("robot", "flash", *arguments)
    assert result.status > 1
    assert said in result.err
