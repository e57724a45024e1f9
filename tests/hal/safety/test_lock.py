"""The lock that gives a robot to one program at a time."""

import os

import pytest

from hal.safety.lock import RobotInUse, exclusive


@pytest.mark.linux
def test_one_program_has_a_robot_by_whatever_name(tmp_path, mocker):
    mocker.patch("tempfile.tempdir", str(tmp_path))
    (port := tmp_path / "ttyUSB0").touch()
    (link := tmp_path / "by-id").symlink_to(port)
    with exclusive(str(port)), exclusive("another"):
        with pytest.raises(RobotInUse, match=f"process {os.getpid()}") as refusal, exclusive(str(link)):
            pass
        assert refusal.value.process == os.getpid()
    with exclusive(str(link)):
        assert {lock.stat().st_mode & 0o777 for lock in tmp_path.glob("*.lock")} == {0o666}
