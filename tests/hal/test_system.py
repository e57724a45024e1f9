"""What differs between systems."""

import itertools
import os
import shlex
import subprocess
import sys

import psutil
import pytest

from hal import Host, RobotFault, load_robot, system
from hal.connection import with_port
from hal.doctor.hostcheck import check_host
from hal.drivers.clock import RealClock
from hal.drivers.host import how_to_install, load_pin_factory
from hal.errors import NeedsLinux
from micromouse.cli.main import main


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as out, open(writing, "wb", buffering=0) as into:
        yield out, into


def test_a_pipe_is_readable_when_it_has_data_or_has_ended(pipe):
    out, into = pipe
    assert system.readable([out.fileno()], 0.01) == []
    into.write(b"x")
    assert system.readable([out.fileno()], None) == [out.fileno()]
    out.read(1)
    into.close()
    assert system.readable([out.fileno()], 0) == [out.fileno()]


def test_a_full_pipe_takes_nothing_and_one_without_a_reader_is_broken(pipe):
    out, into = pipe
    system.never_block(into.fileno())
    data = bytes(range(256)) * 10_000
    taken = system.write_some(into.fileno(), data)
    assert 0 < taken < len(data)
    assert system.write_some(into.fileno(), data) == 0
    assert out.read(taken) == data[:taken]
    out.close()
    with pytest.raises(BrokenPipeError):
        system.write_some(into.fileno(), b"x")


def test_a_process_group_is_killed_with_its_grandchildren():
    child = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    parent = f"import subprocess, sys; input(); subprocess.run([sys.executable, '-c', {child!r}])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", parent], **pipes, **system.OWN_GROUP) as leader:
        group = system.ProcessGroup(leader.pid)
        leader.stdin.write(b"\n")
        assert psutil.pid_exists(int(leader.stdout.readline()))
        group.kill()
        assert leader.communicate(timeout=60)[0] == b""  # the pipe ends only when its last writer has


def test_the_robots_clock_tells_fractions_of_a_millisecond():
    times = sorted({RealClock().now() for _ in range(10_000)})
    assert min(after - before for before, after in itertools.pairwise(times)) < 1e-4


def test_a_port_is_never_opened_as_shared_which_windows_refuses(mocker):
    opening = mocker.patch("serial.serial_for_url")
    Host().open_port("COM3", 115200, exclusive=False)
    assert opening.call_args.kwargs["exclusive"] is None


def test_the_peak_of_memory_is_in_bytes():
    assert 0.5 < system.peak_memory() / psutil.Process().memory_info().rss < 100


def test_the_peak_of_memory_leaves_out_the_parents():
    ballast = b"x" * 150_000_000
    program = "from hal.system import peak_memory; print(peak_memory())"
    assert int(subprocess.check_output([sys.executable, "-c", program], timeout=60)) < len(ballast)


@pytest.mark.parametrize(
    ("module", "package"),
    [
        ("adafruit_lsm6ds.lsm6dso32", "adafruit-circuitpython-lsm6ds"),
        ("adafruit_bus_device.i2c_device", "adafruit-circuitpython-busdevice"),
        ("adafruit_extended_bus", "adafruit-extended-bus"),
    ],
)
def test_a_missing_library_is_installed_without_a_clone(module, package):
    assert how_to_install(module) == f"Run `pip install {package}`."


@pytest.fixture
def laptop(mocker):
    """A system that is not Linux."""
    for module in "hal.system", "micromouse.cli.robot", "micromouse.cli.install":
        mocker.patch(f"{module}.sys", platform="darwin")
    load_pin_factory.cache_clear()


def test_commands_are_quoted_for_the_systems_shell(mocker):
    words = ["find", "my mazes\\a.txt", "mazes\\b.txt", "2,2"]
    mocker.patch("hal.system.sys", platform="linux")
    assert shlex.split(system.command_line(words)) == words
    mocker.patch("hal.system.sys", platform="win32")
    assert system.command_line(words) == 'find "my mazes\\a.txt" mazes\\b.txt "2,2"'


@pytest.mark.parametrize(
    "command", ["robot emulate", "robot install --robot pico", "robot doctor --robot pi-car", "bench link"]
)
def test_what_only_linux_has_says_so_in_one_line(laptop, capsys, command):
    with pytest.raises(SystemExit) as end:
        main(command.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert (end.value.code, "needs Linux" in line) == (2, True)


@pytest.mark.parametrize("part", ["pins", "i2c"])
def test_a_laptop_has_no_pins(laptop, part):
    with pytest.raises(NeedsLinux, match="GPIO needs Linux"):
        getattr(Host(), part)


def test_a_laptops_advice_on_ports_is_not_that_of_linux(laptop, mocker):
    mocker.patch("hal.system.usb_ports", return_value=[mocker.Mock(device="/dev/cu.usbmodem7")])
    *_, finding = check_host(with_port(load_robot("pico"), "/dev/none"))
    assert finding.blocking
    assert "/dev/cu.usbmodem7" in finding.cure
    with pytest.raises(RobotFault, match="list_ports") as fault:
        Host().open_port("/dev/none", 115200)
    assert "dialout" not in str(fault.value)
