import json
from typing import NamedTuple

import pytest

from micromouse.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Result(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def mine(cli, tmp_path):
    assert cli("robot", "init", tmp_path / "mine.toml").status == 0
    return tmp_path / "mine.toml"
