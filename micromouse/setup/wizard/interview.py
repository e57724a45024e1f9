"""Asking what a robot is made of. The answers are kept, so that one topic can be asked again."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from hal.config.sections import Wheels
from hal.model.body import Body, MazeSection, Outline, RoundBody
from micromouse.setup.wizard import answers, catalogue
from micromouse.setup.wizard.answers import Labelled, Quantity
from micromouse.setup.wizard.catalogue import BoardPart, BridgePart, EncoderPart, GearMotor, Offer, Parts

_Understood = TypeVar("_Understood")

TOPICS = {
    "board": Offer("what drives the motors"),
    "maze": Offer("its cells and walls", ("cells",)),
    "body": Offer("its shape and size"),
    "motors": Offer("their kind"),
    "wheels": Offer("their size and track"),
    "bridge": Offer("the motor driver"),
    "encoders": Offer("what counts the wheels' turns"),
    "battery": Offer("its volts"),
    "sensors": Offer("the wall sensors' kinds and layout"),
    "extras": Offer("the gyro, floor sensor, button and LED", ("gyro", "floor sensor", "button", "led")),
}
_VOLTS = Quantity("V", 3, 15)


class Interview:
    """Asks questions until each has an answer that makes sense. Enter takes the one in brackets."""

    def __init__(self, ask: Callable[[str], str], say: Callable[[str], None]) -> None:
        """`ask` returns the line that is typed. Whatever it raises ends the interview."""
        self._ask, self._say = ask, say
        self._typed: dict[str, str] = {}  # by question; Enter is "", so that a default follows other answers
        self._revising: str | None = None

    def parts(self) -> Parts:
        """Ask whatever has no answer yet, or is to be revised, and return all that has been said."""
        board = self._choose("board", "What drives the motors?", catalogue.BOARDS)
        electronics = catalogue.BOARDS[board]
        port = electronics.usual_port and self._read(
            "board", "Its serial port?", answers.port, electronics.usual_port
        )
        maze = self._maze()
        body = self._body()
        motor = self._motor()
        diameter, track = self._wheel_sizes(body, motor)
        bridge = self._bridge() if board == "gpio" else None
        encoders, counts_per_turn = self._encoders(electronics, motor)
        volts = self._read(
            "battery", "The battery's nominal volts? (Or 1S, 2S, 3S, 4AA, 6AA.)", _battery, "7.4"
        )
        by_itself = board == "ukmarsey"  # that board measures its battery, and has a button
        measured = by_itself or self._confirm("battery", "Is it measured, on an analogue input?", "n")
        return Parts(
            board=board,
            port=port,
            maze=maze,
            body=body,
            wheels=Wheels(diameter, track, counts_per_turn),
            motor=motor,
            bridge=bridge,
            encoders=encoders,
            battery_volts=volts,
            battery_measured=measured,
            sensors=self._sensors(electronics.usual_sensor),
            gyro=self._choose("extras", "Which gyro?", catalogue.GYROS),
            target=self._confirm(
                "extras", "Is there a floor sensor (TCRT5000), to see the cheese's card?", "y"
            ),
            button=by_itself or self._confirm("extras", "Is there a start button?", "y"),
            led=self._confirm("extras", "Is there an LED on one of the Pi's pins?", "y"),
        )

    def revise(self, likeliest: str) -> None:
        """Ask which topic to change. The next `parts` asks its questions again."""
        self._show_list(TOPICS)
        question = "Your answers are kept. Which would you change?"
        _, self._revising = self._insist(question, partial(answers.one_of, TOPICS), likeliest)

    # The topics

    def _maze(self) -> MazeSection:
        cell = self._size("maze", "The maze's cells, from post to post?", 60, 1000, 180)
        return MazeSection(cell, self._size("maze", "Its walls' thickness?", 2, 400, 12 if cell > 120 else 6))

    def _body(self) -> Outline:
        if self._choose("body", "The robot's shape, seen from above?", catalogue.SHAPES) == "round":
            return RoundBody(self._size("body", "Its diameter, with wheels and sensors?", 30, 500, 120))
        width = self._size("body", "Its width, with wheels and sensors?", 30, 500, 84)
        front = self._size("body", "How far does it reach ahead of the axle?", 10, 300, round(0.65 * width))
        return Body(width, front, self._size("body", "And behind the axle?", 10, 300, round(0.43 * width)))

    def _motor(self) -> GearMotor:
        offers: dict[str, Labelled] = {**catalogue.MOTORS, "other": Offer("give its speed and its volts")}
        name = self._choose("motors", "Which motors?", offers)
        if name in catalogue.MOTORS:
            return catalogue.MOTORS[name]
        rpm = self._read("motors", "The wheel's rpm, with no load?", Quantity("rpm", 20, 10_000), "300")
        volts = self._read("motors", "At how many volts?", Quantity("V", 1.5, 24), "6")
        return GearMotor(f"{rpm:g} rpm at {volts:g} V", rpm, volts)

    def _wheel_sizes(self, body: Outline, motor: GearMotor) -> tuple[float, float]:
        is_yellow = motor == catalogue.MOTORS["tt"]
        diameter = self._size("wheels", "The wheels' diameter?", 10, 200, 65 if is_yellow else 32)
        usual = round(body.width * (0.77 if is_yellow else 0.9))
        return diameter, self._size("wheels", "The track, between the tyres' middles?", 10, body.width, usual)

    def _bridge(self) -> BridgePart:
        return catalogue.BRIDGES[self._choose("bridge", "Which motor driver?", catalogue.BRIDGES)]

    def _encoders(self, board: BoardPart, motor: GearMotor) -> tuple[EncoderPart, float | None]:
        offers = {name: catalogue.ENCODERS[name] for name in board.encoders}
        name = self._choose("encoders", "Which encoders?", offers) if len(offers) > 1 else board.encoders[0]
        encoders = offers[name]
        if not (question := encoders.question):
            return encoders, None
        usual = f"{question.usual or motor.counts_per_turn:g}"
        return encoders, question.counts_each * self._read("encoders", question.text, question.read, usual)

    def _sensors(self, usual: str) -> list[tuple[str, float]]:
        offers: dict[str, Labelled] = {**catalogue.SENSORS, "mixed": Offer("say for each one")}
        kind = self._choose("sensors", "Which wall sensors?", offers, usual)
        question = "Which way does each look, in degrees? Ahead is 0, left 90, right -90."
        layout = "90 0 -90" if kind == "mixed" else catalogue.SENSORS[kind].usual_angles
        angles = self._read("sensors", question, answers.angles, layout)
        if kind != "mixed":
            return [(kind, angle) for angle in angles]
        read_kind = partial(answers.one_of, catalogue.SENSORS)
        return [
            (self._read("sensors", f"The kind of sensor {number}, at {angle:g}°?", read_kind, usual), angle)
            for number, angle in enumerate(angles, start=1)
        ]

    # The kinds of question

    def _size(self, topic: str, question: str, low: float, high: float, usual: float) -> float:
        return self._read(topic, question, Quantity("mm", low, high), f"{usual:g} mm")

    def _confirm(self, topic: str, question: str, usual: str) -> bool:
        return self._read(topic, f"{question} (y/n)", answers.yes_or_no, usual)

    def _choose(self, topic: str, question: str, offers: Mapping[str, Labelled], usual: str = "") -> str:
        read = partial(answers.one_of, offers)
        return self._read(topic, question, read, usual or next(iter(offers)), offers)

    def _read(
        self,
        topic: str,
        question: str,
        read: Callable[[str], _Understood],
        usual: str,
        offers: Mapping[str, Labelled] | None = None,
    ) -> _Understood:
        """Get an answer: the one that was given, if it still holds and its topic is not being revised."""
        earlier = self._typed.get(question)
        if earlier is not None:
            try:
                understood = read(earlier or usual)
            except ValueError:
                earlier = None  # another answer has ruled it out
            else:
                if topic != self._revising:
                    return understood
        if offers:
            self._show_list(offers)
        typed, understood = self._insist(question, read, earlier or usual)
        is_a_number = offers and typed.rstrip(".)").isdigit()  # in another list it would mean something else
        self._typed[question] = str(understood) if is_a_number else typed or earlier or ""
        return understood

    def _insist(
        self, question: str, read: Callable[[str], _Understood], usual: str
    ) -> tuple[str, _Understood]:
        """Ask until the answer can be read. Return it as it was typed, and as it is understood."""
        while True:
            typed = self._ask(f"{question} [{usual}]").strip()
            try:
                return typed, read(typed or usual)
            except ValueError as reason:
                self._say(f"  Once more: {reason}.")

    def _show_list(self, offers: Mapping[str, Labelled]) -> None:
        self._say("")
        for number, (name, offer) in enumerate(offers.items(), start=1):
            self._say(f"  {number:>2}  {name:<15} {offer.label}")


def _battery(text: str) -> float:
    """Read a battery's volts, or the name of a pack: "7,4V", "2S LiPo", "4 x AA"."""
    pack = re.sub(r"[\sx]|lipo|li-?ion", "", text.lower())
    return catalogue.BATTERIES.get(pack) or _VOLTS(text)
