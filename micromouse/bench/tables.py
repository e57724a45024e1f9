"""The benchmarks' figures in words, as a label and a value for each line."""

from collections.abc import Iterator
from typing import Any


def find_rows(figures: dict[str, Any], setting: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench find`'s table."""
    yield "Right answer on the grid", _share(figures["grid_right"], figures["mazes"])
    yield "Wrong answers or cells without a fault", str(figures["wrong_answers"])
    if "clean" in figures:
        yield f"Clean runs, solvable mazes ({setting})", _share(figures["clean"], figures["solvable"])
        yield "Faults that name a stall", _share(figures["faults_naming_a_stall"], figures["faults"])
        if "within_3_sigma" in figures:
            yield "Steps with the truth within 3 deviations", f"{figures['within_3_sigma']:.1%}"
            yield "Heading error, root mean square", f"{figures['heading_error_degrees']:.2f}°"
        yield "Robot time per move", f"{figures['seconds_per_move']:.3f} s"
        yield "Stops per move", f"{figures['stops_per_move']:.3f}"
        yield "Physics and control, one core", f"{figures['times_real_time']:.0f} times real time"
        yield "One control step", f"{figures['control_step_ms']:.3f} ms"
    for row in figures.get("large", ()):
        yield (
            f"{row['job']}, {row['side']} x {row['side']}",
            f"{row['seconds']:.1f} s, {row['megabytes']:.0f} MB",
        )


def race_rows(figures: dict[str, Any], setting: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench race`'s table."""

    def shown(key: str, style: str) -> str:
        return "none" if figures[key] is None else style.format(figures[key])

    yield "Solvable mazes", _share(figures["solvable"], figures["mazes"])
    for aim in ("shortest", "fastest"):
        yield f"Cells until home, {aim} route proven (grid)", shown(f"cells_{aim}", "{:.1f}")
    for peer, result in figures["peers"].items():
        yield f"    {peer}, in {result['mazes']} of them", f"{result['cells']:.1f}"
    if figures["peers"]:
        yield "    Peers stop by their own time models:", "close work, but not the same"
    loss = f"{shown('explored_loss', '{:.2%}')}; {shown('worst_explored_loss', '{:.2%}')}"
    yield "Slower than a plan in the whole maze: mean; worst", loss
    for aim in ("shortest", "fastest"):
        yield f"One decision, {aim}, 99th percentile", shown(f"decision_ms_{aim}", "{:.2f} ms")
    yield "Longest planning, with three 32 x 32 mazes", shown("planning_seconds", "{:.3f} s")
    if "clean" in figures:
        yield f"A clean speed run in time ({setting})", _share(figures["clean"], figures["solvable"])
        yield (
            "Clean speed runs, of all that were made",
            _share(figures["clean_speed_runs"], figures["speed_runs"]),
        )
        yield "Wrong answers without a fault", str(figures["wrong_answers"])
        yield "No contact in the whole race", _share(figures["without_contact"], figures["solvable"])
        yield "Robot time until home", shown("home_seconds", "{:.1f} s")
        yield "Best run", shown("best_seconds", "{:.2f} s")
        yield "Driven over planned time", shown("driven_over_planned", "{:.3f}")


def fault_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench faults`' table."""
    yield "Runs that ended in a fault", _share(figures["faults"], figures["injected"])
    yield "Wrong answers or cells without a fault", str(figures["wrong_answers"])
    yield "Faults whose first-named cause is the true one", _share(figures["named"], figures["faults"])
    for kind, counts in figures["kinds"].items():
        named = _share(counts["named"], counts["faults"])
        yield f"    {kind}", f"{named}; no contact in {counts['without_contact']} of {counts['runs']}"


def answer_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench answers`' table."""
    yield "Wrong runs", _share(figures["wrong_runs"], figures["runs"])
    for name, counts in figures["groups"].items():
        yield f"Clean runs, {name}", _share(counts["clean"], counts["runs"])
        yield "    Ended in a fault", str(counts["faults"])
        yield "    Touched a wall", str(counts["contact"])


def link_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench link`'s table."""
    if figures["fault"]:
        yield "The run", figures["fault"]
    else:
        yield "The run", f"found: {figures['found']}; {figures['truth']}"
    yield "Control period", f"{figures['loop_period_ms']} ms"
    yield "Worst lateness", f"{figures['worst_lateness_ms']} ms"
    for name, ms in figures["stop_ms"].items():
        yield f"Motors off after {name}, at worst", f"{ms:.0f} ms"


def cable_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench cable`'s table."""
    for key, title in (("search", "Searches"), ("speed_run", "Speed runs")):
        part = figures[key]
        pulls, worst = part["pulls"], part["worst_ms_to_brake"]
        yield f"{title} that carried on after every pull", _share(part["carried_on"], part["runs"])
        yield "    Pulls without a contact", _share(part["without_contact"], pulls)
        yield "    Braking began within 100 ms", _share(part["braking_within_100_ms"], pulls)
        if pulls:
            yield "    At the latest", "not at rest after 1 s" if worst is None else f"{worst:.0f} ms"
        yield "    At rest in braking distance + 100 ms", _share(part["within_distance"], pulls)
        yield "    The same, by the speed at the pull", _share(part["within_distance_from_pull"], pulls)


def frame_rows(figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line of `bench frames`' table."""
    yield "Damaged frames, to each end", f"{figures['frames']:,}"
    yield "Wrong frames that the firmware took", str(figures["taken_by_firmware"])
    yield "Wrong frames that the host took", str(figures["taken_by_host"])
    yield "Sound frames lost behind a damaged one", str(figures["sound_frames_lost"])


def _share(part: int, whole: int) -> str:
    """Write a share as "3 of 4 (75.0%)"."""
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none to try"
