"""Recording a run as it happens: in a log, a page, a browser or the terminal."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hal.drivers.clock import TaskThread
from hal.errors import RobotFault
from hal.explain.findings import Explanation
from hal.journal.records import EndRecord, FaultRecord, Journal, Record, StartRecord, StepRecord
from hal.model.route import SpeedRun
from micromouse.files import LOG, PAGE, check_replaceable, write_atomically
from micromouse.logs import logfile
from micromouse.logs.encoding import LogHeader
from micromouse.logs.reader import LogReader
from micromouse.terminal import describe_fault, err
from micromouse.view.live_map import showing_map
from micromouse.view.page import LiveServer, page
from micromouse.view.timeline import Timeline

REDRAWS = 3  # of the live map in a second; few, since they compete with the control loop
_RELAY_SECONDS = 0.1  # a judgement: a live view may lag by so much


@dataclass(frozen=True)
class Outputs:
    """What is wanted of a run, beside its result."""

    log: Path | None = None
    default_log: bool = False
    """Whether to log to the folder that real runs use."""
    html: Path | None = None
    watch: LiveServer | None = None
    """What serves the page while the run lasts, and afterwards."""
    live_map: bool = False

    @property
    def any(self) -> bool:
        """Whether anything is wanted, so that the run must be recorded."""
        return self != Outputs()

    def check(self) -> None:
        """Raise ValueError if writing the files would fail, or cost a file of another kind."""
        if self.log:
            check_replaceable(self.log, LOG)
        if self.html:
            check_replaceable(self.html, PAGE)
        if self.log and self.html and self.log.resolve() == self.html.resolve():
            raise ValueError("the log and the page need a file each")


class Relay:
    """A journal that only queues its records, so that the control step need not wait for a `listener`."""

    def __init__(self, listener: Journal) -> None:
        self._listener = listener
        self._waiting: deque[Record] = deque()

    def __call__(self, record: Record) -> None:
        self._waiting.append(record)

    def pass_on(self) -> None:
        """Give the listener the records that are waiting."""
        while self._waiting:
            self._listener(self._waiting.popleft())

    def task(self) -> Iterator[float]:
        """Keep doing so. This is a thread's task."""
        while True:
            yield _RELAY_SECONDS
            self.pass_on()


@contextmanager
def _relayed(listener: Journal) -> Iterator[Journal]:
    """Give a journal whose records reach the listener in another thread, and all by the end of the block."""
    relay = Relay(listener)
    try:
        with closing(TaskThread("timeline", relay.task(), urgent=False)):
            yield relay
    finally:
        relay.pass_on()


class Broadcast:
    """A journal that hands each record to all its listeners, and sees that they hear how the run ends."""

    def __init__(self, listeners: Sequence[Journal], log: Path | None = None) -> None:
        self.log = log
        """The file that one of them writes, if any."""
        self._listeners = listeners
        self._running = self._ended = False

    def __call__(self, record: Record) -> None:
        if isinstance(record, EndRecord):
            if record.fault and self._running:  # the robot knows nothing of it: a solver's, for example
                self(record.fault)
            self._ended = True
        elif isinstance(record, StartRecord | StepRecord | FaultRecord):
            self._running = not isinstance(record, FaultRecord)
        for listener in self._listeners:
            listener(record)

    def break_off(self, error: BaseException) -> None:
        """End the run because of this error, unless it has ended. A closed pipe raises SystemExit."""
        if not self._ended:
            self(end_record("Stopped.", KeyboardInterrupt() if isinstance(error, SystemExit) else error))


@contextmanager
def recording(outputs: Outputs, header: LogHeader) -> Iterator[Journal]:
    """Give a journal that feeds these outputs, and finish them however the block ends.

    A simulation that is watched is slowed to real time.
    """
    real = header.level == "real"
    listeners: list[Journal] = []
    with ExitStack() as stack:
        if outputs.html or outputs.watch or outputs.live_map:
            timeline = Timeline(header)
            if outputs.html:
                stack.callback(_write_page, timeline, outputs.html)
            listeners.append(stack.enter_context(_relayed(timeline)) if real else timeline)
        if outputs.watch:
            outputs.watch.show(timeline)
            err.print(f"Watch at {outputs.watch.url}")
            if not real:
                listeners.append(_real_time_brake(timeline))
        if writer := _open_log(outputs, header, real):
            listeners.append(writer)
            stack.callback(_close_log, writer, announce=outputs.default_log)
        if outputs.live_map:
            stack.enter_context(showing_map(timeline, REDRAWS))
        journal = Broadcast(listeners, writer.path if writer else None)
        try:
            yield journal
        except BaseException as error:
            journal.break_off(error)
            raise


def end_record(outcome: str, fault: BaseException | None, runs: Sequence[SpeedRun] = ()) -> EndRecord:
    """Make the last record of a run, which says how it has turned out."""
    message = describe_fault(fault)
    if not message:
        return EndRecord(outcome, tuple(runs))
    causes = fault.causes if isinstance(fault, RobotFault) else []
    return EndRecord(f"{outcome} {message}".strip(), tuple(runs), FaultRecord(message, causes))


def write_page_of_log(path: Path, html: Path, explanation: Explanation | None = None) -> None:
    """Write the page that plays a recorded run."""
    log = LogReader(path)
    with log.blamed():
        timeline = Timeline(log.header)
        for record in log.records:
            timeline(record)
    if log.gap:
        timeline.cut_off(log.gap)
    timeline.explanation = explanation
    write_atomically(html, page(timeline))


def _write_page(timeline: Timeline, path: Path) -> None:
    if not timeline.frames:
        err.print(f"The robot made no step, so {path} is not written.", style="yellow")
        return
    try:
        write_atomically(path, page(timeline))
    except OSError as error:  # a full disk must not cost the run's result
        err.print(f"The page was not written: {path}: {error.strerror}", style="yellow")


def _real_time_brake(timeline: Timeline) -> Journal:
    """Make a journal that holds a simulation back to real time."""
    began = time.monotonic()

    def keep_pace(record: Record) -> None:
        if timeline.frames:
            time.sleep(max(began + timeline.frames[-1].time - time.monotonic(), 0))

    return keep_pace


def _open_log(outputs: Outputs, header: LogHeader, real: bool) -> logfile.LogWriter | None:
    if outputs.log:
        return logfile.LogWriter(outputs.log, header, blocking=not real)
    if not outputs.default_log:
        return None
    try:
        return logfile.LogWriter(
            logfile.new_default_path(), header, blocking=False, most_bytes=logfile.FILE_BYTES
        )
    except OSError as error:
        err.print(f"This run is not logged: {error.filename}: {error.strerror}", style="yellow")
        return None


def _close_log(writer: logfile.LogWriter, announce: bool) -> None:
    writer.close()
    if writer.trouble:
        kept = f" The earlier {writer.earlier_kept} has been kept." if writer.earlier_kept else ""
        err.print(f"The log {writer.path} ends early: {writer.trouble}.{kept}", style="yellow")
    elif not writer.begun:
        if not announce:
            err.print(f"The robot was not switched on, so {writer.path} is not written.", style="yellow")
        if writer.path.is_file() and writer.path.stat().st_size == 0:
            writer.path.unlink()
    elif announce:
        err.print(f"Logged to {writer.path}")
