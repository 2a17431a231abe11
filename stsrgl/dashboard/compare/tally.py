"""An experiment as a background job, and its scores as a sortable table."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.comparison import Experiment, Outcome
from stsrgl.experiments.comparison.tasks import MEASURES
from stsrgl.export.formats import write_csv
from stsrgl.phrases import counted


@dataclass(frozen=True, eq=False)
class Tally:
    """Everything that has finished so far, so that the newest item is all a page needs."""

    experiment: Experiment
    outcomes: tuple[Outcome, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return self.experiment.table(self.outcomes)

    @property
    def nbytes(self) -> int:
        # A fit holds its table and its signal, and caches two more tables once it is drawn.
        return sum(4 * each.fit.table.to_numpy().nbytes for each in self.outcomes if each.fit)

    def progress(self) -> tuple[float, str]:
        done, total = len(self.outcomes), self.experiment.total
        return done / total, f"Tuning and fitting: {done:,} of {counted(total, 'result')}"

    def csv(self) -> bytes:
        """The table, with the data's name and the damage that a sweep starts from."""
        scenario, file = self.experiment.scenario, io.BytesIO()
        source = scenario.source
        data = source.name if isinstance(source, Dataset) else repr(source)
        shared = self.table.assign(data=data, damage=repr(scenario.damage))
        write_csv(shared[["data", *shared.columns.drop("data")]], file)
        return file.getvalue()


def tallies(experiment: Experiment, known: tuple[Outcome, ...] = ()) -> Iterator[Tally]:
    """Run the methods that have no outcome in `known`, yielding often enough to be stopped."""
    tally = Tally(experiment, known)
    yield tally
    done = {outcome.label for outcome in known}
    if waiting := [entry for entry in experiment.entries if entry.label not in done]:
        for step in replace(experiment, methods=waiting).steps():
            if step is not None:
                tally = Tally(experiment, (*tally.outcomes, step))
            yield tally


def show_scores(table: pd.DataFrame, **columns: Any) -> None:
    """`columns` configures those that are neither the method nor a measure."""
    scores = {
        name: st.column_config.NumberColumn(
            measure.label,
            help=f"{measure.directed_label}. {measure.meaning}",
            format="%.0f" if name == "links" else "%.4g" if name == "mae" else "%.3f",
        )
        for name, measure in MEASURES.items()
        if name in table and table[name].notna().any()
    }
    st.dataframe(
        table[["method", *scores, *columns]],
        column_config={"method": st.column_config.TextColumn("Method"), **scores, **columns},
        hide_index=True,
        placeholder="",
    )


def show_failures(table: pd.DataFrame) -> None:
    for method, reasons in table[table["error"] != ""].groupby("method", sort=False)["error"]:
        times = f" {len(reasons):,} times" * (len(reasons) > 1)
        st.warning(plain(f"{method} failed{times}. {reasons.iloc[0]}"), icon=":material/warning:")


def download(tally: Tally, name: str) -> None:
    st.download_button(
        f"Download {counted(len(tally.outcomes), 'row')} as CSV",
        tally.csv,
        f"{name}.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        key=f"compare.download.{name}",
    )
