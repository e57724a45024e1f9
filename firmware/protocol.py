"""The protocol's numbers, and its frames: FLAG, then the kind, a number, a payload and a CRC-32, then FLAG."""

from array import array

VERSION = 1

# From the host. Those before POLL are requests, which draw a reply.
HELLO, OPEN, WHEEL, BUS, INPUT, OUTPUT, TRANSFER, START = range(0x10, 0x18)
POLL, SET_POINTS, VOLTS, STOP = range(0x20, 0x24)
# To the host.
DONE, REFUSED, SAMPLE = range(0x80, 0x83)
# Why a frame is refused.
NO_SESSION, WRONG_VERSION, WRONG_KEY, FAILED, HALTED = range(1, 6)

HEAD = 2
"""The bytes before a frame's payload."""
MOST_PAYLOAD = 200
_CRC = 4
LONGEST = HEAD + MOST_PAYLOAD + _CRC

_FLAG, _ESCAPE, _FLIP = 0x7E, 0x7D, 0x20
CTRL_C, _RETURN = 0x03, 0x0D  # which mean something to MicroPython's REPL, so that no frame has them bare
_IS_ESCAPED = bytes(byte in (_FLAG, _ESCAPE, CTRL_C, _RETURN) for byte in range(256))


def _crc_of_byte(remainder: int) -> int:
    for _ in range(8):
        remainder = remainder >> 1 ^ (0xEDB88320 if remainder & 1 else 0)
    return remainder


# `binascii.crc32` allocates its result, so the CRC is worked out here in halves of 16 bits.
_CRC_LOW = array("H", (_crc_of_byte(byte) & 0xFFFF for byte in range(256)))
_CRC_HIGH = array("H", (_crc_of_byte(byte) >> 16 for byte in range(256)))


def _put_crc(data: bytearray, size: int, result: bytearray, place: int) -> None:
    """Write the CRC-32 of the first `size` bytes of `data` at a place in `result`."""
    lows, highs = _CRC_LOW, _CRC_HIGH
    low = high = 0xFFFF
    for index in range(size):
        entry = (low ^ data[index]) & 0xFF
        low = lows[entry] ^ low >> 8 ^ (high & 0xFF) << 8
        high = highs[entry] ^ high >> 8
    result[place] = ~low & 0xFF
    result[place + 1] = ~low >> 8 & 0xFF
    result[place + 2] = ~high & 0xFF
    result[place + 3] = ~high >> 8 & 0xFF


class Parser:
    """Finds the sound frames in a stream of bytes."""

    def __init__(self) -> None:
        self.frame = bytearray(LONGEST)
        self.interrupted = False
        """Whether Ctrl-C has come straight after a Return or a Ctrl-C, as mpremote and Thonny send it."""
        self._size = 0
        self._last = _FLAG
        self._crc = bytearray(_CRC)

    def take(self, byte: int) -> int:
        """Take the next byte. If it ends a sound frame, return the bytes of `frame` before its CRC; else 0."""
        last, size = self._last, self._size
        self._last = byte
        if not _IS_ESCAPED[byte]:
            if size < LONGEST:
                self.frame[size] = byte ^ _FLIP if last == _ESCAPE else byte
            if size <= LONGEST:
                self._size = size + 1
        elif byte == _FLAG:
            self._size = 0
            if HEAD + _CRC <= size <= LONGEST and self._is_sound(size - _CRC):
                return size - _CRC
        elif byte == CTRL_C and (last == _RETURN or last == CTRL_C):  # noqa: SIM109 (no tuples)
            self.interrupted = True
        return 0

    def _is_sound(self, size: int) -> bool:
        frame, crc = self.frame, self._crc
        _put_crc(frame, size, crc, 0)
        differences = 0
        for index in range(_CRC):
            differences |= crc[index] ^ frame[size + index]
        return not differences


class Sealer:
    """Turns a frame into the bytes that go on the line."""

    def __init__(self) -> None:
        self.frame = bytearray(LONGEST)
        """Put the kind, the number and the payload here."""
        self.line = bytearray(2 * LONGEST + 2)

    def seal(self, size: int) -> int:
        """Add the CRC, the escapes and the flags to so many bytes of `frame`. Returns those of `line`."""
        frame, line, is_escaped = self.frame, self.line, _IS_ESCAPED
        _put_crc(frame, size, frame, size)
        line[0] = _FLAG
        end = 1
        for index in range(size + _CRC):
            byte = frame[index]
            if is_escaped[byte]:
                line[end] = _ESCAPE
                end += 1
                byte ^= _FLIP
            line[end] = byte
            end += 1
        line[end] = _FLAG
        return end + 1
