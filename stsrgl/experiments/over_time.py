"""Both graphs on a sliding window."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.experiments.linear import stream_linear
from stsrgl.experiments.link_changes import Shocks
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.settings import Setting, Settings

SHORTEST_WINDOW = 30
_WINDOWS_IN_A_TABLE, _MOVES_PER_WINDOW, _MOST_PERIODS = 4, 4, 45
_FALSE_SHARE = Setting(
    "false_share", 0.1, "False share", "Of the links said to differ.", float, 0, 1
)


@dataclass(frozen=True, eq=False, repr=False)
class GraphsOverTime:
    """`periods` has a row per window, with its `start` and `end` as index labels, both inclusive.

    `edges` and `arrows` are a fit's lists, with the number of the `period` in front.
    """

    periods: pd.DataFrame
    edges: pd.DataFrame
    arrows: pd.DataFrame
    steps: Array  # (periods, 2) each window's first step, and the step after its last
    sensors: pd.Index
    shocks: Shocks

    def __repr__(self) -> str:
        return f"<Graphs of {len(self.periods)} periods of {np.ptp(self.steps[0]):,} steps>"

    def differences(self, first: int, second: int, false_share: float = 0.1) -> pd.DataFrame:
        """The links that differ between two periods by more than chance.

        Args:
            first, second: Rows of `periods`. Steps that they share say nothing, and are left out.
            false_share: The expected share of the listed edges, and of the listed arrows, that
                did not really change. 1 lists every link that could be tested.

        Returns:
            A row per link, clearest first: `kind` ("edge" or "arrow"), `source`, `target`, `score`
            (the rise from `first` to `second`, in standard errors), `p_value`, and `q_value`, the
            least `false_share` that lists it.
        """
        _FALSE_SHARE.check(false_share)
        tests = self.shocks.tests(self._during(first), self._during(second))
        found = tests[tests["q_value"] <= false_share].sort_values("p_value", ignore_index=True)
        return found.assign(**{end: self.sensors[found[end]] for end in ("source", "target")})

    def _during(self, period: int) -> Array:
        count = len(self.steps)
        number = Setting("period", 0, "Period", "A window.", int, -count, count - 1).check(period)
        (first, stop), steps = self.steps[number], np.arange(len(self.shocks.errors))
        return (first <= steps) & (steps < stop)


def graphs_over_time(fit: Fit, window: int | None = None) -> GraphsOverTime:
    """Refit both graphs on a window that slides along the table.

    Each refit starts from the one before. A period shows the links that two of the three nearest
    windows hold, so that none flickers in or out for a single period.

    Args:
        fit: A finished fit by the default method, whose settings every window uses.
        window: The steps in a window, from 30 to half of the table. None takes a quarter.

    Returns:
        The `periods`, their `edges` and `arrows`, and the `differences` between any two.
    """
    graphs = deque(stream_over_time(fit, window), maxlen=1)[0]
    assert isinstance(graphs, GraphsOverTime)
    return graphs


def stream_over_time(fit: Fit, window: int | None = None) -> Iterator[float | GraphsOverTime]:
    """The share that is done, again and again, and then the result of `graphs_over_time`."""
    fit = fit.on_grid
    if fit.method.posterior is None:
        raise InputError(f'Method "{fit.method.name}" cannot follow its graphs. Method "em" can.')
    table, steps = fit.table, _windows(len(fit.table), window)
    settings, edges, arrows = _for_a_window(fit.settings), [], []
    earlier: Fit | None = None
    for done, (first, stop) in enumerate(steps):
        rows, now = table.iloc[first:stop], None
        if rows.notna().to_numpy().any():
            for now in stream_linear(rows, settings, earlier):
                yield (done + (now.snapshot.progress or 0.0)) / len(steps)
        edges.append(now.edges if now else fit.edges[:0])
        arrows.append(now.arrows if now else fit.arrows[:0])
        earlier = now
    ends = {"start": table.index[steps[:, 0]], "end": table.index[steps[:, 1] - 1]}
    periods = pd.DataFrame(ends).rename_axis("period")
    yield GraphsOverTime(
        periods, _steadied(edges), _steadied(arrows), steps, table.columns, Shocks.of(fit)
    )


def _windows(steps: int, window: int | None) -> Array:
    if steps < 2 * SHORTEST_WINDOW:
        raise InputError(f"Graphs over time need {2 * SHORTEST_WINDOW} time steps or more.")
    Setting("window", None, "Window", "Steps.", int, SHORTEST_WINDOW, steps // 2).check(window)
    length = int(window or max(steps // _WINDOWS_IN_A_TABLE, SHORTEST_WINDOW))
    # However many that makes, no step is left between two windows.
    count = min(round(_MOVES_PER_WINDOW * (steps / length - 1)) + 1, _MOST_PERIODS)
    firsts = np.linspace(0, steps - length, max(count, -(-steps // length))).round().astype(int)
    return np.column_stack([firsts, firsts + length])


def _for_a_window(settings: Settings) -> Settings:
    """A window may see too little of a year for its cycle, which then looks like a trend."""
    values = settings.to_dict()
    return settings.replace(trend=bool(values["trend"] or values["yearly"]))


def _steadied(lists: list[pd.DataFrame]) -> pd.DataFrame:
    """A running median of which links are there, and a running mean of their figures."""
    keys = [name for name in ("source", "target", "lag") if name in lists[0]]
    steadied = {}
    for period in range(len(lists)):
        middle = min(max(period, 1), len(lists) - 2)
        links = pd.concat(lists[middle - 1 : middle + 2]).groupby(keys, sort=False)
        steadied[period] = links.mean()[links.size() >= 2].reset_index()
    return pd.concat(steadied, names=["period", None]).reset_index("period").reset_index(drop=True)
