import operator
import os

from micromouse.run.pool import load_cases, run_all


def test_a_csv_file_is_a_maze_or_is_said_to_be_skipped(tmp_path):
    (tmp_path / "maze.csv").write_text("S,-,O\nO,-,D\n")
    (tmp_path / "results.csv").write_text("file,moves\nmaze.csv,3\n")
    cases, skipped = load_cases(tmp_path, 0, None)
    assert [case.maze.shortest_moves() for case in cases] == [3]
    assert list(skipped) == [tmp_path / "results.csv"]


def test_jobs_run_in_another_process():
    (process,) = run_all(operator.call, [os.getpid], "test")
    assert process != os.getpid()
