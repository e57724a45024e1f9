"""Reading a file of a link's measured delays."""

import pytest

from simulator.conditionsfile import ConditionsError, load_conditions


def with_delays(folder, text):
    (folder / "delays.csv").write_bytes(text.encode())
    (folder / "radio.toml").write_text('link_delays = "delays.csv"')
    return load_conditions(str(folder / "radio.toml"))


@pytest.mark.parametrize(
    "text", ["4,8\n2.5,\n", '\ufeff1024B,12B\r\n"4", 8\r\n2.5,\r\n\r\n', "ms\n4\n8\n2.5"]
)
def test_link_delays_are_milliseconds_in_a_file_beside_the_conditions(tmp_path, text):
    assert with_delays(tmp_path, text).link_delays == (0.004, 0.008, 0.0025)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("ms\n", "no delay"),
        ("4\nslow", "line 2"),
        ("a,4\nb,5\nc,lost", "line 3 must hold numbers"),
        ("host,ms\na,n/a\nb,5", "line 2 must hold numbers"),
        ("a,4\nb,5\nTotal,9", "line 3 sums up"),
        ("-1", "line 1"),
        ("ms\n4,5", "a point"),
    ],
)
def test_link_delays_that_cannot_be_read(tmp_path, text, said):
    with pytest.raises(ConditionsError, match=said):
        with_delays(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "host,ms\npico,4\npico,8\npico,2.5\npico,3",
        "4,ok\n8,ok\n2.5,\n3,late",
        "Pings\n\nat;ms\n12:00:01;4\n12:00:02;8\n12:00:03;2,5\n12:00:04;3\n",
        ",ms\n0,4\n1,8\n2,2.5\n3,3",
    ],
)
def test_link_delays_among_other_columns(tmp_path, text):
    assert with_delays(tmp_path, text).link_delays == (0.004, 0.008, 0.0025, 0.003)
