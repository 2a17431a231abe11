"""Both graphs on a sliding window."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.errors import InputError
from stsrgl.experiments.linear import only_links, stream_linear
from stsrgl.experiments.link_changes import Shocks
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.settings import Setting, Settings

SHORTEST_WINDOW = 30
_WINDOWS_IN_A_TABLE, _MOVES_PER_WINDOW, _MOST_PERIODS = 4, 4, 45
_SCALE_SLACK = 0.3  # of a typical sensor's spread


@dataclass(frozen=True, eq=False, repr=False)
class GraphsOverTime:
    """`periods` has a row per window, with its `start` and `end` as index labels, both inclusive.

    `edges` and `arrows` are a fit's lists, with the number of the `period` in front.
    """

    periods: pd.DataFrame
    fit: Fit  # of the whole table
    windows: tuple[Fit | None, ...]  # None where there are no readings
    steps: Array  # (periods, 2) each window's first step, and the step after its last
    shocks: Shocks

    def __repr__(self) -> str:
        return f"<Graphs of {len(self.periods)} periods of {np.ptp(self.steps[0]):,} steps>"

    @cached_property
    def edges(self) -> pd.DataFrame:
        return self._links("edges")

    @cached_property
    def arrows(self) -> pd.DataFrame:
        return self._links("arrows")

    def with_false_share(self, share: float) -> "GraphsOverTime":
        """The same periods with more or fewer links and differences. Nothing is refitted."""
        return replace(self, fit=self.fit.with_false_share(share))

    def differences(self, first: int, second: int) -> pd.DataFrame:
        """The links that differ between two periods by more than chance.

        Of the edges listed, and of the arrows, no more than the fit's `false_share` are expected
        to be the same in both.

        Args:
            first, second: Rows of `periods`. Steps that they share say nothing, and are left out.

        Returns:
            A row per link, clearest first: `kind` ("edge" or "arrow"), `source`, `target`, `score`
            (the rise from `first` to `second`, in standard errors), `p_value`, and `q_value`, the
            least `false_share` that lists it.
        """
        tests = self.shocks.tests(self._during(first), self._during(second))
        found = tests[tests["q_value"] <= self._false_share].sort_values(
            "p_value", ignore_index=True
        )
        sensors = self.fit.table.columns
        return found.assign(**{end: sensors[found[end]] for end in ("source", "target")})

    @property
    def _false_share(self) -> float:
        return vars(self.fit.settings)["false_share"]

    def _links(self, kind: str) -> pd.DataFrame:
        fits = [each and each.with_false_share(self._false_share) for each in self.windows]
        none = getattr(self.fit, kind)[:0]
        return _steadied([getattr(each, kind) if each else none for each in fits])

    def _during(self, period: int) -> Array:
        count = len(self.steps)
        Setting("period", 0, "Period", "A window.", int, -count, count - 1).check(period)
        (first, stop), steps = self.steps[int(period)], np.arange(len(self.shocks.errors))
        return (first <= steps) & (steps < stop)


def graphs_over_time(fit: Fit, window: int | None = None) -> GraphsOverTime:
    """Refit both graphs on a window that slides along the table.

    Each refit starts from the one before, until the readings' level or spread has moved on. A
    period shows the links that two of the three nearest windows hold, so that one window's luck
    does not make them flicker.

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
    if fit.snapshot.links is None:
        raise InputError('Graphs over time need links with chances, as a new fit by "em" has.')
    table, steps = fit.table, _windows(len(fit.table), window)
    settings, windows = _for_a_window(fit.settings), []
    earlier: Fit | None = None
    scaled_on = table[:0]
    for done, (first, stop) in enumerate(steps):
        rows, now = table.iloc[first:stop], None
        if earlier is None or not _on_one_scale(rows, scaled_on):
            earlier, scaled_on = None, rows
        if rows.notna().to_numpy().any():
            for now in stream_linear(rows, settings, earlier):
                yield (done + (now.snapshot.progress or 0.0)) / len(steps)
        windows.append(now and only_links(now))
        earlier = now
    ends = {"start": table.index[steps[:, 0]], "end": table.index[steps[:, 1] - 1]}
    periods = pd.DataFrame(ends).rename_axis("period")
    yield GraphsOverTime(periods, fit, tuple(windows), steps, Shocks.of(fit))


def usual_window(steps: int) -> int:
    return max(steps // _WINDOWS_IN_A_TABLE, SHORTEST_WINDOW)


def _windows(steps: int, window: int | None) -> Array:
    if steps < 2 * SHORTEST_WINDOW:
        raise InputError(f"Graphs over time need {2 * SHORTEST_WINDOW} time steps or more.")
    Setting("window", None, "Window", "Steps.", int, SHORTEST_WINDOW, steps // 2).check(window)
    length = int(window or usual_window(steps))
    # However many that makes, no step is left between two windows.
    count = min(round(_MOVES_PER_WINDOW * (steps / length - 1)) + 1, _MOST_PERIODS)
    firsts = np.linspace(0, steps - length, max(count, -(-steps // length))).round().astype(int)
    return np.column_stack([firsts, firsts + length])


def _for_a_window(settings: Settings) -> Settings:
    """A window may see too little of a year for its cycle, which then looks like a trend."""
    values = settings.to_dict()
    return settings.replace(trend=bool(values["trend"] or values["yearly"]))


def _on_one_scale(rows: pd.DataFrame, other: pd.DataFrame) -> bool:
    """A warm start keeps its scale, on which a calm season would drown in a wild one's noise."""
    spread = other.std().where(other.std() > 0)
    stretched = np.log((rows.std() / spread).where(rows.std() > 0))
    moved = (rows.mean() - other.mean()) / spread
    return bool((stretched.abs().fillna(0) + moved.abs().fillna(0)).median() < _SCALE_SLACK)


def _steadied(lists: list[pd.DataFrame]) -> pd.DataFrame:
    """A running median of which links are there, and a running mean of their figures."""
    keys = [name for name in ("source", "target", "lag") if name in lists[0]]
    steadied = {}
    for period in range(len(lists)):
        middle = min(max(period, 1), len(lists) - 2)
        links = pd.concat(lists[middle - 1 : middle + 2]).groupby(keys, sort=False)
        steadied[period] = links.mean()[links.size() >= 2].reset_index()
    return pd.concat(steadied, names=["period", None]).reset_index("period").reset_index(drop=True)
