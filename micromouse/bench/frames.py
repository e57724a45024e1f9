"""Whether either end of the link to our firmware ever acts on a damaged frame."""

from collections.abc import Callable
from functools import partial
from random import Random

from hal.drivers.link.frames import Frame, FrameKind, FrameReader
from micromouse.bench.harness import Report
from micromouse.run.pool import run_all
from simulator.wire.mcu.runtime import Runtime

_BATCH = 10_000
_LONGEST_PAYLOAD = 80  # bytes: that of a plan in a fast curve
_MOST_HITS = 8  # in one frame. At one bad byte in a thousand most have one, which any CRC finds.


def firmware_reader() -> Callable[[bytes], list[Frame]]:
    """Make the firmware's own parser into a function like `FrameReader.feed`."""
    parser = Runtime({}, {}).load("protocol").Parser()

    def feed(data: bytes) -> list[Frame]:
        frame = parser.frame
        return [Frame(frame[0], frame[1], bytes(frame[2:size])) for size in map(parser.take, data) if size]

    return feed


def damaged(line: bytes, random: Random) -> bytes:
    """Spoil a frame between its flags: lose a few bytes, flip a bit of them, or replace them."""
    body = bytearray(line[1:-1])
    while body == line[1:-1]:
        for _ in range(min(random.randint(1, _MOST_HITS), len(body))):
            place = random.randrange(len(body))
            flipped, other = body[place] ^ 1 << random.randrange(8), random.randrange(256)
            body[place : place + 1] = random.choice([b"", bytes([flipped]), bytes([other])])
    return line[:1] + body + line[-1:]


def _try(seed: int, job: tuple[int, int]) -> tuple[int, int, int]:
    """Give both ends so many damaged frames, each followed by a sound one.

    Returns how many wrong frames the firmware and the host have taken, and how many sound ones they lost.
    """
    batch, frames = job
    random = Random(f"{seed} {batch}")
    readers = firmware_reader(), FrameReader().feed
    wrong, lost = [0, 0], 0
    for number in range(frames):
        payload = random.randbytes(random.randrange(_LONGEST_PAYLOAD))
        victim = Frame(random.choice(list(FrameKind)), number % 256, payload)
        sound = Frame(FrameKind.POLL, (number + 1) % 256)
        line = damaged(victim.encoded(), random) + sound.encoded()
        for end, feed in enumerate(readers):
            taken = feed(line)
            wrong[end] += sum(frame not in (victim, sound) for frame in taken)
            lost += sound not in taken
    return wrong[0], wrong[1], lost


def measure(frames: int, seed: int) -> Report:
    """Try so many damaged frames on each end."""
    jobs = [(first, min(_BATCH, frames - first)) for first in range(0, frames, _BATCH)]
    firmware, host, lost = map(sum, zip(*run_all(partial(_try, seed), jobs, "frames"), strict=True))
    report = Report()
    report.add("frames", "Damaged frames, to each end", frames, "{:,}")
    report.add("taken_by_firmware", "Wrong frames that the firmware took", firmware)
    report.add("taken_by_host", "Wrong frames that the host took", host)
    report.add("sound_frames_lost", "Sound frames lost behind a damaged one", lost)
    if firmware or host or lost:
        report.fail("frames", "a damaged one was taken, or a sound one lost")
    return report
