"""What an explanation of a run is made of. Times are seconds on the run's stopwatch."""

from collections.abc import Sequence
from typing import NamedTuple


class Finding(NamedTuple):
    """One thing to mend."""

    cause: str
    """Its short name, as in a fault's `causes`."""
    text: str
    """What was seen, and what to do."""
    time: float
    """The moment at which it shows best."""
    plot: str | None = None
    """The name of the plot that shows it, if one does."""


class Scatter(NamedTuple):
    """A plot of what one part has done, against what its file says."""

    name: str
    """The part, such as "left sensor" or "right wheel"."""
    x_label: str
    y_label: str
    points: Sequence[tuple[float, float, float]]
    """Each is x, y and its time."""
    slope: float
    """That of the line through the origin on which the points lie if the file is right."""


class Explanation(NamedTuple):
    """All that hindsight makes of a run."""

    findings: Sequence[Finding]
    """The most important comes first."""
    plots: Sequence[Scatter]
    """With plots and no findings there is nothing to mend. With neither, the log shows too little."""
    unchecked: Sequence[str]
    """A sentence for each thing that the log cannot show."""
