"""Reading the inputs that are wired to the Pi, without ever holding up the control loop."""

import threading

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host, failing_as
from hal.hardware.realtime import ask_for_priority

_POLL_SECONDS = 0.004
_FRESH_SECONDS = 0.03


class PiInputs:
    def __init__(self, config: RobotConfig, host: Host) -> None:
        self._clock = host.clock
        periods = {name: sensor.period for name, sensor in config.sensors.named().items()}
        inputs: dict[str, Input] = {}
        for name, wiring in config.inputs().items():
            if isinstance(wiring, InputWiring):
                with failing_as(f"Cannot open the {name} input", "Check that no other program has its pins."):
                    inputs[name] = wiring.open(host, periods.get(name, 0.0))
        for name, device in inputs.items():
            with failing_as(f"The {name} sensor does not start", "Check its cable, and its input's keys."):
                device.start()

        in_thread = host.clock.runs_by_itself
        self._polled = {name: device for name, device in inputs.items() if device.slow and in_thread}
        self._direct = {name: device for name, device in inputs.items() if name not in self._polled}
        self._samples: dict[str, tuple[float, float]] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._poll, name="sensors", daemon=True)
        if self._polled:
            self._thread.start()
            host.on_close(self._close)

    def read(self) -> dict[str, float | None]:
        values = {name: _read(device) for name, device in self._direct.items()}
        for name in self._polled:
            if (sample := self._samples.pop(name, None)) and self._clock.now() - sample[0] < _FRESH_SECONDS:
                values[name] = sample[1]
        if self._polled and not self._thread.is_alive():
            raise RobotFault("The thread that reads the sensors has ended. This is a bug: please report it.")
        return values

    def _poll(self) -> None:
        ask_for_priority()
        while not self._closing.wait(_POLL_SECONDS):
            for name, device in self._polled.items():
                asked = self._clock.now()
                if (value := _read(device)) is not None:
                    self._samples[name] = asked, value

    def _close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=0.2)


def _read(device: Input) -> float | None:
    try:
        return device.read()
    except OSError:
        return None
