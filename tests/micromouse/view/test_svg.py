"""Mazes as SVG."""

import os
from xml.etree import ElementTree

import pytest


@pytest.mark.linux
def test_a_pipe_is_written_to_and_stays_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert cli("maze", "show", "practice", "--svg", pipe).status == 0
    assert os.read(reader, 4) == b"<svg"
    assert pipe.is_fifo()
    os.close(reader)


@pytest.mark.parametrize(("command", "lines"), [(["maze", "show"], 0), (["compass"], 1)])
def test_svg(cli, tmp_path, command, lines):
    assert cli(*command, "contest", "--svg", path := tmp_path / "maze.svg").status == 0
    assert len(ElementTree.parse(path).findall("{*}polyline")) == lines
