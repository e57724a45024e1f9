import pytest

from hal.drivers.link.frames import Frame, FrameKind, FrameReader

pytestmark = pytest.mark.usefixtures("one_process")


def test_neither_parser_takes_a_damaged_frame(cli):
    result = cli("bench", "frames", "--count", 200, "--json")
    assert result.status == 0
    assert result.json.items() >= {"taken_by_firmware": 0, "taken_by_host": 0, "sound_frames_lost": 0}.items()


def test_a_parser_that_takes_wrong_frames_fails(cli, mocker):
    mocker.patch.object(FrameReader, "feed", return_value=[Frame(FrameKind.POLL, 0, b"wrong")])
    result = cli("bench", "frames", "--count", 200, "--json")
    assert result.status == 1
    assert (
        result.json.items()
        >= {"taken_by_firmware": 0, "taken_by_host": 200, "sound_frames_lost": 200}.items()
    )
