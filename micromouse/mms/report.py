"""Printing the results of judged games."""

import statistics
import textwrap

from micromouse.mms.judge import Result
from micromouse.terminal import count, err, out, print_json, print_table

_SHOWN_LINES = 8  # of the stderr of an algorithm that has failed in a folder
_COLUMNS = {
    "score": "score",
    "best-run-distance": "best: distance",
    "best-run-effective-distance": "effective",
    "best-run-turns": "turns",
    "total-distance": "total: distance",
    "total-effective-distance": "effective",
    "total-turns": "turns",
}
"""The statistics in the table, and their headings."""


def headline(result: Result) -> str:
    """Sum up a game for its page."""
    score = "The goal was not reached"
    if result["reached_goal"]:
        score = f"Reached the goal, for a score of {_statistic(result['score'])}"
    crashes = f", with {count(result['crashes'], 'crash')}" if result["crashes"] else ""
    return f"{score}{crashes}. Ending: {result['fault'] or result['ending']}"


def print_results(results: list[Result], folder: bool, json: bool) -> None:
    """Print the games of a folder, or the one game of a maze, as a table or as JSON."""
    solved = [result["score"] for result in results if result["reached_goal"]]
    mean = round(statistics.fmean(solved), 3) if solved else None
    if json:
        whole = {"mazes": len(results), "solved": len(solved), "mean_score": mean, "results": results}
        print_json(whole if folder else results[0])
        return
    if folder:
        _print_stderr(results)
    rows = [
        [result["maze"], *(_statistic(result["stats"][name]) for name in _COLUMNS), str(result["crashes"])]
        for result in results
    ]
    print_table(
        ["", *_COLUMNS.values(), "crashes"],
        rows,
        remarks=["ending", *(result["ending"] for result in results)],
        styles=["" if result["reached_goal"] else "red" for result in results],
    )
    if folder:
        out.print(
            f"Reached the goal in {len(solved)} of {len(results)}"
            + (f"; their mean score is {mean:.1f}." if solved else ".")
        )
    elif results[0]["contacts"] is not None:
        out.print(
            f"The robot took {results[0]['robot_seconds']:.1f} s, with "
            f"{count(results[0]['contacts'], 'contact')}."
        )


def _print_stderr(results: list[Result]) -> None:
    """Print the end of the stderr of each algorithm that has not exited in good order; the same, once."""
    mazes_of: dict[str, list[str]] = {}
    for result in results:
        if result["ending"] != "exited" and result["stderr"].strip():
            tail = "\n".join(result["stderr"].splitlines()[-_SHOWN_LINES:])
            mazes_of.setdefault(tail, []).append(result["maze"])
    for tail, (first, *others) in mazes_of.items():
        more = f" and {count(len(others), 'other maze')}" if others else ""
        err.print(f"In {first}{more}, its stderr ended with:", style="yellow")
        err.print(textwrap.indent(tail, "    "))


def _statistic(value: float) -> str:
    """Show one of mms's statistics, which are -1 until they are known."""
    return "-" if value < 0 else f"{value:.10g}"
