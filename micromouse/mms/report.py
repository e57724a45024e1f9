"""Printing the results of judged games."""

import statistics
import textwrap

from hal import RobotFault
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
    """Sum up a game for its page. Unless the algorithm has exited, `fault_of` says how the game ended."""
    score = "Reached the goal" if result["reached_goal"] else "The goal was not reached"
    if result["reached_goal"] and result["score"] is not None:
        score += f", for a score of {_statistic(result['score'])}"
    mishaps = ((result["crashes"], "crash"), (result["contacts"], "contact"))
    tally = " and ".join(count(number, noun) for number, noun in mishaps if number)
    return f"{score}, with {tally}." if tally else f"{score}."


def fault_of(result: Result) -> RobotFault | None:
    """Give what has ended a game, for its page; None if the algorithm has exited in good order."""
    if result["ending"] == "exited":
        return None
    return RobotFault(result["fault"] or f"Ending: {result['ending']}")


def print_results(results: list[Result], folder: bool, json: bool) -> None:
    """Print the games of a folder, or the one game of a maze, as a table or as JSON."""
    solved = [result["score"] for result in results if result["reached_goal"]]
    timed_out = sum(result["score"] is None for result in results)
    mean = round(statistics.fmean(solved), 3) if solved and not timed_out else None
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
        scores = "" if mean is None else f"; their mean score is {mean:.1f}"
        if timed_out:
            scores = f"; there is no mean score, since {count(timed_out, 'game')} timed out"
        out.print(f"Reached the goal in {len(solved)} of {len(results)}{scores}.")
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


def _statistic(value: float | None) -> str:
    """Show one of mms's statistics, which are -1 until they are known. A game may have no score."""
    return "-" if value is None or value < 0 else f"{value:.10g}"
