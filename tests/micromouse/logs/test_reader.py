"""Logs that are damaged or cut off."""

import csv

import pytest

from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "log-format-1.jsonl"


@pytest.mark.parametrize(
    "damage", ["[0.0,0.0],", '[0,0,0,0,0,"luck"],', "[0,NaN,0,0,0,null],", "[0,0,0,0,0,null],"]
)
def test_a_damaged_line_is_named(cli, tmp_path, damage):
    text = (SAMPLES / "log-format-2.jsonl").read_text().replace('"line":[', f'"line":[{damage}')
    (log := tmp_path / "bad.jsonl").write_text(text)
    status, _, err = cli("replay", log)
    assert status == 2
    assert "a record is damaged" in err


@pytest.mark.parametrize("tail", [b"", b"\0" * 300])
def test_a_log_cut_off_by_a_power_loss_opens_up_to_its_last_whole_line(cli, tmp_path, tail):
    (log := tmp_path / "cut.jsonl").write_bytes((kept := SAMPLE.read_bytes()[:12_000]) + tail)
    assert cli("replay", log, "--csv", tmp_path / "signals.csv", "--html", tmp_path / "page.html").status == 0
    rows = list(csv.DictReader((tmp_path / "signals.csv").read_text().splitlines()))
    assert len(rows) == kept.rpartition(b"\n")[0].count(b'"kind":"step"') > 10
    assert float(rows[-1]["true_heading"]) == pytest.approx(1.57, abs=0.1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format":1', '"format":3', "format 3"),
        ('{"kind":"header"', "hello", "no micromouse log"),
        ('{"kind":"start"', "x", "line 2 is damaged"),
        ('"pose":[', '"pose":["x",', "line 5: a record is damaged"),
        ('"kind":"resume"', '"kind":"resum"', "line 4: a record is damaged"),
        ('"name":"hasCheese"', '"name":"close"', "no call is named 'close'"),
        ('"start":[0,0]', '"start":"x"', "line 1: a record is damaged"),
        ('"done":true', '"done":"yes"', "'yes' is no bool"),
        ('"t":', '"t":NaN,"x":', "line 2: a record is damaged (nan is no finite number)"),
        ('"pose":', '"place":', "line 5: a record is damaged (it lacks 'pose')"),
        ('"message":"Found', '"message":[],"x":"', "is no str"),
        ('{"kind":"resume"', "\0" * 99 + '\n{"kind":"resume"', "line 4 is damaged"),
    ],
)
def test_a_bad_log_is_named(cli, tmp_path, old, new, cause):
    (log := tmp_path / "bad.jsonl").write_text(SAMPLE.read_text().replace(old, new, 1))
    status, _, err = cli("replay", log)
    assert status == 2
    assert cause in err


def test_check_passes_over_no_damage_in_silence(cli, tmp_path):
    lines = SAMPLE.read_text().splitlines()

    def check(kept):
        (log := tmp_path / "run.jsonl").write_text("\n".join(kept))
        return cli("replay", log, "--check")

    assert "incomplete" not in check(lines).err
    assert "incomplete: it stops after line 9," in check(lines[:9]).err
    assert "incomplete: its last line, 10, is cut off" in check([*lines[:9], lines[9][:20]]).err
    assert f"its last line, {len(lines) + 1}, is cut off or damaged" in check([*lines, "junk"]).err
    assert f"line {len(lines) - 1} is damaged" in check([*lines[:-2], "junk", lines[-1]]).err
    assert "line 4: a record is damaged (this step belongs to no robot" in check([lines[0], *lines[2:]]).err


@pytest.mark.linux  # Windows would fill the hole, and with it the disk
@pytest.mark.parametrize("beginning", [b"", SAMPLE.read_bytes()[:12_000], b"\n" * 2000], ids=len)
def test_a_huge_file_is_refused_without_being_read(cli, tmp_path, beginning):
    with (log := tmp_path / "huge.jsonl").open("wb") as file:
        file.write(beginning)
        file.truncate(10**12)  # a hole; reading it would take hours
    status, _, err = cli("replay", log)
    assert status == 2
    assert "no micromouse log" in err
