"""Asking which kit a robot is, or else what it is made of and how it is wired."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from hal import RobotFileError
from hal.config.sections import Wheels
from hal.drivers.boards.chips import CHIPS
from hal.model.body import Body, MazeSection, Outline, RoundBody
from micromouse.setup.wizard import answers, boards, catalogue
from micromouse.setup.wizard.answers import Labelled, Quantity
from micromouse.setup.wizard.catalogue import BridgePart, EncoderPart, GearMotor, Offer
from micromouse.setup.wizard.dialogue import Dialogue, GoBack
from micromouse.setup.wizard.draft import Draft, draft
from micromouse.setup.wizard.kits import KITS, Kit
from micromouse.setup.wizard.parts import BoardPart, Divider, Parts
from micromouse.setup.wizard.pins import OutOfPins
from micromouse.setup.wizard.ports import UsbPort, usual_port

TOPICS = {
    "board": Offer("the kit, or what drives the motors", ("kit", "chip", "port")),
    "maze": Offer("its cells and walls", ("cells",)),
    "body": Offer("its shape and size"),
    "motors": Offer("their kind"),
    "wheels": Offer("their size and track"),
    "bridge": Offer("the motor driver"),
    "encoders": Offer("what counts the wheels' turns"),
    "battery": Offer("its volts"),
    "sensors": Offer("the wall sensors' kinds and layout"),
    "extras": Offer("the gyro, floor sensor, button and LED", ("gyro", "floor sensor", "button", "led")),
    "wiring": Offer("which pin goes where", ("pins",)),
}
_VOLTS = Quantity("V", 3, 15)
_DIVIDERS = [Divider(upper, 10) for upper in (10, 20, 33, 47, 68)]
_FULL = 1.2  # of a battery's nominal volts; a judgement


class Interview:
    """The questions, in their order."""

    def __init__(self, dialogue: Dialogue, plugged_in: Sequence[UsbPort]) -> None:
        self._ask, self._plugged_in = dialogue, plugged_in

    def robot(self, name: str) -> Kit | Draft:
        """Ask until the answers name a kit, or describe a robot that can work."""
        while True:
            try:
                choice = self._kit_or_board()
                return KITS[choice] if choice in KITS else self._wire(self.parts(choice), name)
            except GoBack:
                self._ask.revise(TOPICS, self._ask.last_topic)
            except RobotFileError as refusal:
                self._ask.say(f"\nThis robot cannot work yet.\n{refusal}")
                self._ask.revise(TOPICS, _topic_of(str(refusal)))

    def parts(self, board_name: str) -> Parts:
        """Ask whatever has no answer yet, or is to be revised, and return all that has been said."""
        board = self._board(board_name)
        maze = self._maze()
        body = self._body()
        motor = self._motor()
        diameter, track = self._wheel_sizes(body, motor)
        bridge = self._bridge() if board.takes_any_bridge else None
        encoders, counts_per_turn = self._encoders(board, motor)
        volts = self._ask.read(
            "battery", "The battery's nominal volts? (Or 1S, 2S, 3S, 4AA, 6AA.)", _battery, "7.4"
        )
        return Parts(
            board=board,
            maze=maze,
            body=body,
            wheels=Wheels(diameter, track, counts_per_turn),
            motor=motor,
            bridge=bridge,
            encoders=encoders,
            battery_volts=volts,
            divider=self._chosen_divider(board, volts),
            sensors=self._sensors(board.usual_sensor),
            gyro=self._ask.choose("extras", "Which gyro?", catalogue.GYROS),
            target=self._ask.confirm(
                "extras", "Is there a floor sensor (TCRT5000), to see the cheese's card?", "y"
            ),
            button=bool(board.own_button) or self._ask.confirm("extras", "Is there a start button?", "y"),
            led=self._ask.confirm("extras", f"Is there an LED on one of {board.pins.owner}'s pins?", "y"),
        )

    def _wire(self, parts: Parts, name: str) -> Draft:
        """Draw the robot up, with the pins that it has or with pins that are chosen for it."""
        with suppress(OutOfPins):  # its builder may have found others
            draft(parts, name)  # so that nobody types the pins of a robot that cannot work
        if not self._is_wired():
            return draft(parts, name)
        if parts.divider:
            parts = replace(parts, divider=self._wired_divider(parts, parts.divider))
        return draft(parts, name, partial(self._ask.pins, "wiring"))

    # The topics

    def _kit_or_board(self) -> str:
        usual = "xrp" if any(port.is_xrp for port in self._plugged_in) else "gpio"
        question = "Which kit is it? If it is your own design, what drives the motors?"
        return self._ask.choose("board", question, {**KITS, **catalogue.BOARDS}, usual)

    def _board(self, name: str) -> BoardPart:
        if name == "gpio":
            return boards.Pi()
        if name == "arduino-bridge":
            return boards.ArduinoBridge(self._port("/dev/ttyUSB0"))
        if name == "ukmarsey":
            return boards.Ukmarsbot(self._port("/dev/serial0"))
        platform = "rp2" if name == "pico" else "esp32"
        offers: dict[str, Labelled] = {
            chip.name: Offer(chip.title, catalogue.CHIP_ALIASES.get(chip.name, ()))
            for chip in CHIPS.values()
            if chip.platform == platform
        }
        chosen = self._ask.choose("board", "Which one?", offers)
        chip = next(chip for chip in CHIPS.values() if chip.name == chosen)
        # The first ESP32 has no USB of its own, so its boards have an adapter chip.
        return boards.Microcontroller(
            chip, self._port("/dev/ttyUSB0" if chip.name == "esp32" else "/dev/ttyACM0")
        )

    def _port(self, usual: str) -> str:
        paths = [port.path for port in self._plugged_in]
        menu = "\n  ".join(["\nThese are plugged into USB:", *paths]) if paths else ""
        usual = paths[0] if len(paths) == 1 else usual_port(usual)
        return self._ask.read("board", "Its serial port? If unsure, press Enter.", answers.port, usual, menu)

    def _is_wired(self) -> bool:
        try:
            return self._ask.confirm(
                "wiring", "Is it wired already? If not, its pins are chosen for you.", "n"
            )
        except EOFError:  # the robot has been described, so that is not thrown away
            return False

    def _maze(self) -> MazeSection:
        cell = self._ask.size("maze", "The maze's cells, from post to post?", 60, 1000, 180)
        return MazeSection(
            cell, self._ask.size("maze", "Its walls' thickness?", 2, 400, 12 if cell > 120 else 6)
        )

    def _body(self) -> Outline:
        if self._ask.choose("body", "The robot's shape, seen from above?", catalogue.SHAPES) == "round":
            return RoundBody(self._ask.size("body", "Its diameter, with wheels and sensors?", 30, 500, 120))
        width = self._ask.size("body", "Its width, with wheels and sensors?", 30, 500, 84)
        front = self._ask.size(
            "body", "How far does it reach ahead of the axle?", 10, 300, round(0.65 * width)
        )
        return Body(
            width, front, self._ask.size("body", "And behind the axle?", 10, 300, round(0.43 * width))
        )

    def _motor(self) -> GearMotor:
        offers: dict[str, Labelled] = {**catalogue.MOTORS, "other": Offer("give its speed and its volts")}
        name = self._ask.choose("motors", "Which motors?", offers)
        if name in catalogue.MOTORS:
            return catalogue.MOTORS[name]
        rpm = self._ask.read("motors", "The wheel's rpm, with no load?", Quantity("rpm", 20, 10_000), "300")
        volts = self._ask.read("motors", "At how many volts?", Quantity("V", 1.5, 24), "6")
        return GearMotor(f"{rpm:g} rpm at {volts:g} V", rpm, volts)

    def _wheel_sizes(self, body: Outline, motor: GearMotor) -> tuple[float, float]:
        is_yellow = motor == catalogue.MOTORS["tt"]
        diameter = self._ask.size("wheels", "The wheels' diameter?", 10, 200, 65 if is_yellow else 32)
        usual = round(body.width * (0.77 if is_yellow else 0.9))
        return diameter, self._ask.size(
            "wheels", "The track, between the tyres' middles?", 10, body.width, usual
        )

    def _bridge(self) -> BridgePart:
        return catalogue.BRIDGES[self._ask.choose("bridge", "Which motor driver?", catalogue.BRIDGES)]

    def _encoders(self, board: BoardPart, motor: GearMotor) -> tuple[EncoderPart, float | None]:
        offers = {name: catalogue.ENCODERS[name] for name in board.encoders}
        name = (
            self._ask.choose("encoders", "Which encoders?", offers) if len(offers) > 1 else board.encoders[0]
        )
        encoders = offers[name]
        if not (question := encoders.question):
            return encoders, None
        usual = f"{question.usual or motor.counts_per_turn:g}"
        return encoders, question.counts_each * self._ask.read(
            "encoders", question.text, question.read, usual
        )

    def _sensors(self, usual: str) -> list[tuple[str, float]]:
        offers: dict[str, Labelled] = {**catalogue.SENSORS, "mixed": Offer("say for each one")}
        kind = self._ask.choose("sensors", "Which wall sensors?", offers, usual)
        question = (
            "Which way does each look, in degrees? Ahead is 0, left 90, right -90. For only one, type 0."
        )
        layout = "90 0 -90" if kind == "mixed" else catalogue.SENSORS[kind].usual_angles
        angles = self._ask.read("sensors", question, answers.angles, layout)
        if kind != "mixed":
            return [(kind, angle) for angle in angles]
        read_kind = partial(answers.one_of, catalogue.SENSORS)
        return [
            (
                self._ask.read("sensors", f"The kind of sensor {number}, at {angle:g}°?", read_kind, usual),
                angle,
            )
            for number, angle in enumerate(angles, start=1)
        ]

    def _chosen_divider(self, board: BoardPart, volts: float) -> Divider | None:
        if board.own_battery or not self._ask.confirm(
            "battery", "Is it measured, on an analogue input?", "n"
        ):
            return None
        return next(each for each in _DIVIDERS if _FULL * volts / each.ratio <= board.most_measured_volts)

    def _wired_divider(self, parts: Parts, usual: Divider) -> Divider:
        ohms = Quantity("kΩ", 1, 1000)
        question = "The resistor from the battery's analogue input to ground, in kΩ?"
        lower = self._ask.read("wiring", question, ohms, f"{usual.lower:g}")
        least = (_FULL * parts.battery_volts / parts.board.analogue_volts - 1) * lower

        def read_upper(text: str) -> float:
            if ohms(text) < least:
                harm = f"a full battery would put more than {parts.board.analogue_volts:g} V on the input"
                raise ValueError(f"{harm}. Fit {math.ceil(least)} kΩ or more")
            return ohms(text)

        question = "And the one from that input to the battery?"
        return Divider(self._ask.read("wiring", question, read_upper, f"{usual.upper:g}"), lower)


def _topic_of(refusal: str) -> str:
    """Choose the topic that is likeliest to mend a refusal, by the key with which that begins."""
    if refusal.startswith("wheels.counts_per_turn"):
        return "encoders"
    return next((topic for topic in TOPICS if refusal.startswith(topic)), "motors")


def _battery(text: str) -> float:
    """Read a battery's volts, or the name of a pack: "7,4V", "2S LiPo", "4 x AA"."""
    pack = re.sub(r"[\sx]|lipo|li-?ion", "", text.lower())
    return catalogue.BATTERIES.get(pack) or _VOLTS(text)
