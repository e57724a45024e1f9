"""What differs between Linux, macOS and Windows. Other files use portable calls, or these."""

import ctypes
import errno
import io
import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from serial.tools.list_ports_common import ListPortInfo

from hal.errors import NeedsLinux

if sys.platform == "win32":
    import _winapi
    import msvcrt

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)

    HANG_UP = signal.SIGBREAK
    KILL = signal.SIGTERM
    DETACHED: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_BREAKAWAY_FROM_JOB
    }
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    stopwatch: Callable[[], float] = time.perf_counter  # a thread's own time moves in steps of 16 ms here
else:
    import fcntl
    import termios

    HANG_UP = signal.SIGHUP
    """The terminal's other way to end a program, beside Ctrl-C. On Windows it is Ctrl-Break."""
    KILL = signal.SIGKILL
    """What `os.kill` sends to end a process, whatever that does."""
    DETACHED: dict[str, Any] = {"start_new_session": True}
    """The options of `Popen` for a process that outlives this one and its terminal."""
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}
    """The options of `Popen` for a process that does not get Ctrl-C, and leads a `ProcessGroup`."""
    stopwatch: Callable[[], float] = time.thread_time
    """Gives the seconds by which a short computation is timed."""

USUAL_PORT = {"win32": "COM3", "darwin": "/dev/cu.usbmodem101"}.get(sys.platform, "/dev/ttyACM0")
"""What the serial port of a board on USB is often called."""
PYTHON = "python" if sys.platform == "win32" else "python3"
"""The command with which a user runs a Python script."""
REUSE_ADDRESS = sys.platform != "win32"
"""Whether a server sets SO_REUSEADDR, to get a port that was just closed. Windows would give a busy one."""

# Windows cannot wait for a pipe, so `readable` looks again and again: at once at first, and then with naps.
_SPIN_SECONDS, _NAP_SECONDS = 0.0003, 0.001
_PIPE_NOWAIT = 1
_PATH_CHARACTERS = 1024
_SURE_WRITE_BYTES = 512  # Windows takes all of a write that may not wait, or none
_LOCKED_BYTE = 1000  # nobody else may read a locked byte on Windows, so it lies beyond the text


def is_linux() -> bool:
    """Tell whether this system can have GPIO pins, a boot service and the emulator's pseudo-terminal."""
    return sys.platform == "linux"


def need_linux(what: str) -> None:
    """Refuse `what`, in one line, unless this is Linux."""
    if not is_linux():
        raise NeedsLinux(what)


# The terminal


def use_utf8() -> None:
    """Have text in files and pipes be UTF-8. Windows would use a code page that lacks most characters."""
    if sys.platform == "win32":
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")


def command_line(words: Iterable[str]) -> str:
    """Write a command so that it can be pasted into this system's shell."""
    if sys.platform == "win32":
        # PowerShell splits a word at a comma, and both shells give other signs a meaning.
        return " ".join(f'"{word}"' if not word or set(word) & set(" ,;&|<>()^'") else word for word in words)
    return shlex.join(words)


def discard_typing() -> None:
    """Throw away what has been typed at the terminal and not yet read."""
    if sys.platform == "win32":
        _KERNEL.FlushConsoleInputBuffer(ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno())))
    else:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def read_typed_line(seconds: float) -> str:
    """Read a line from the terminal. Raises TimeoutError if it is not finished within so many seconds."""
    if sys.platform == "win32":  # a console cannot be asked for a whole line, but a read can be cancelled
        console = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        timer = threading.Timer(seconds, _KERNEL.CancelIoEx, (console, None))
        timer.start()
        try:
            return sys.stdin.readline()
        except OSError as error:
            raise TimeoutError from error
        finally:
            timer.cancel()
    if not readable([sys.stdin.fileno()], seconds):
        raise TimeoutError
    return sys.stdin.readline()


class Terminal:
    """The terminal of another process, which a `DETACHED` one can write to even after that has ended."""

    def __init__(self, process: psutil.Process) -> None:
        self._shells: list[int] = []
        if sys.platform == "win32":
            with suppress(psutil.Error):
                self._shells = [parent.pid for parent in process.parents()]

    def join(self) -> None:
        """Have this process's output go there. Only Windows needs to be told."""
        if sys.platform == "win32":
            _KERNEL.FreeConsole()
            for shell in self._shells:
                if _KERNEL.AttachConsole(shell):
                    break


# Pipes


def readable(pipes: Sequence[int], seconds: float | None) -> list[int]:
    """Wait up to so many seconds for data or an end in these pipes. Returns those that have either."""
    if sys.platform == "win32":

        def is_ready(pipe: int) -> bool:
            try:
                return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
            except OSError:  # it has ended
                return True

        return list(_poll(lambda: [pipe for pipe in pipes if is_ready(pipe)], seconds))
    return select.select(pipes, [], [], seconds)[0]


def never_block(pipe: int) -> None:
    """Prepare a pipe for `write_some`."""
    if sys.platform == "win32":
        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(pipe), _PIPE_NOWAIT, None, None)
    else:
        os.set_blocking(pipe, False)


def write_some(pipe: int, data: bytes | bytearray) -> int:
    """Write as many bytes as a pipe takes now, and count them. Raises BrokenPipeError if nobody reads it."""
    written = 0
    try:
        while written < len(data) and (taken := os.write(pipe, data[written : written + _SURE_WRITE_BYTES])):
            written += taken
    except OSError as error:
        if error.errno not in (errno.EAGAIN, errno.ENOSPC):  # the second is Windows' word for a full pipe
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
    return written


def _poll(look: Callable[[], Any], seconds: float | None) -> Any:
    """Look until something is seen, or for so many seconds. The last look comes after they are over."""
    began = time.perf_counter()
    while True:
        waited = time.perf_counter() - began
        if (seen := look()) or (seconds is not None and waited >= seconds):
            return seen
        time.sleep(_NAP_SECONDS if waited > _SPIN_SECONDS else 0)


# Processes


class ProcessGroup:
    """A process that was started as its `OWN_GROUP`, and all that it starts."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        if sys.platform == "win32":  # a job object, which kills its processes when it is closed
            self._job: int | None = _KERNEL.CreateJobObjectW(None, None)
            limits = (ctypes.c_uint64 * 18)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, which is kind 9
            limits[2] = 0x2000  # its LimitFlags: JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            _KERNEL.SetInformationJobObject(self._job, 9, limits, ctypes.sizeof(limits))
            process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, leader)
            _KERNEL.AssignProcessToJobObject(self._job, process)
            _winapi.CloseHandle(process)

    def kill(self) -> None:
        """Kill them all."""
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader, signal.SIGKILL)
        elif self._job:
            _winapi.CloseHandle(self._job)
            self._job = None


def set_real_time_priority(priority: int) -> bool:
    """Put the calling thread under Linux's real-time scheduling. Return whether the system allowed it."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(priority))
            return True
    return False


def peak_memory() -> int:
    """Count the most bytes of memory that this process has held."""
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    if sys.platform == "linux":  # where getrusage starts from the parent's peak
        status = Path("/proc/self/status").read_bytes()
        kibibytes = status.partition(b"VmHWM:")[2].split()[0]
        return int(kibibytes) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # macOS counts bytes


def notify_systemd(state: str) -> None:
    """Tell systemd our state, as sd_notify does, if it runs this program."""
    if sys.platform == "linux":
        address = os.environ.get("NOTIFY_SOCKET")
        if not address:
            return
        if address.startswith("@"):
            address = "\0" + address[1:]  # an abstract socket
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(state.encode(), socket.MSG_DONTWAIT, address)


# Files and ports


def open_shared(path: Path) -> int:
    """Open a file that another user may have made, to read and write. A link to another file is refused."""
    if sys.platform == "win32":  # each user has a temporary folder of their own
        return os.open(path, os.O_RDWR)
    return os.open(path, os.O_RDWR | os.O_NOFOLLOW)


def try_to_lock(file: int) -> bool:
    """Lock a small file until it is closed. Returns False if it is locked already."""
    try:
        if sys.platform == "win32":
            os.lseek(file, _LOCKED_BYTE, os.SEEK_SET)
            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    finally:
        os.lseek(file, 0, os.SEEK_SET)
    return True


def open_unnamed(folder: Path) -> int | None:
    """Open a new file that has no name yet, if the system and the disk have such files."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


def port_name(name: str) -> str:
    """Give the one name that stands for all of a port's names. The port is not opened."""
    if sys.platform == "win32":
        return name.removeprefix("\\\\.\\").upper()
    return os.path.realpath(name) if os.path.exists(name) else name


def is_port(name: str) -> bool:
    """Tell whether this computer has a serial port of this name. The port is not opened."""
    if sys.platform == "win32":
        device = ctypes.create_unicode_buffer(_PATH_CHARACTERS)
        return bool(_KERNEL.QueryDosDeviceW(port_name(name), device, _PATH_CHARACTERS))
    return Path(name).is_char_device()


def usb_ports() -> list[ListPortInfo]:
    """List the serial ports on USB. None is opened."""
    from serial.tools import list_ports  # it loads libraries of the system's that nothing else needs

    return [port for port in list_ports.comports() if port.vid is not None]
