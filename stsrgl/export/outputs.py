"""The list of outputs. The command's flags and the page's buttons are both made from it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Literal

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.export import formats, tables
from stsrgl.export.graphml import write_graphml
from stsrgl.export.results import ExportOptions, Results
from stsrgl.export.snippet import snippet
from stsrgl.problem import Array, Method
from stsrgl.storage import SUFFIX, write_run

Check = Literal["trust", "diagnostics", "means", "suspects"]
TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
_TASKS = {
    "signal": "fill gaps",
    "uncertainty": "give uncertainty",
    "laplacian": "learn an undirected graph",
    "transition": "learn a directed graph",
}


@dataclass(frozen=True)
class Output:
    """One file. It is either a `table`, in any table format, or a `document` of its own kind."""

    name: str
    title: str
    meaning: str
    suffixes: tuple[str, ...] = TABLE_SUFFIXES
    table: Callable[[Results], pd.DataFrame] | None = None
    document: Callable[[Results, IO[bytes]], object] | None = None
    estimate: str | None = None  # what the method must give: a key of _TASKS
    checks: tuple[Check, ...] = ()  # the parts of Results that must be there
    rows: Callable[[pd.DataFrame, ExportOptions], int] | None = None  # if known before the fit
    fills: Callable[[Results], Array] | None = None  # the marks for Excel to set cells off by

    def offered_by(self, method: Method) -> bool:
        uncertainty = ("uncertainty",) if method.posterior else ()
        return self.estimate in (None, *method.outputs, *uncertainty)

    def check_method(self, method: Method) -> None:
        if self.estimate and not self.offered_by(method):
            raise method.refusal(_TASKS[self.estimate])

    def check_size(self, table: pd.DataFrame, options: ExportOptions, suffix: str) -> None:
        if suffix == ".xlsx" and self.rows:
            formats.check_excel_rows(self.rows(table, options))

    def check_ready(self, results: Results, suffix: str) -> None:
        """Raise what `write` would, without building a table as large as the data."""
        self.check_size(results.run.fit.table, results.options, suffix)
        if self.table and not self.rows:
            rows = len(self.table(results))
            if suffix == ".xlsx":
                formats.check_excel_rows(rows)

    def write(self, results: Results, suffix: str, file: IO[bytes]) -> None:
        if self.document:
            self.document(results, file)
            return
        assert self.table
        table = self.table(results)
        if suffix == ".graphml":
            write_graphml(table, results.run.dataset.nodes, file)
        else:
            marked = self.fills(results) if self.fills and suffix == ".xlsx" else None
            formats.write_table(table, suffix, file, marked=marked, properties=results.options.used)


def _fills(results: Results) -> Array:
    return tables.fillable(results.run.fit, results.options.max_gap)


def _marks(results: Results) -> Array:
    refilled = tables.refilled(results.run.fit, results.options.max_gap)
    return np.where(refilled, np.int8(formats.FAULT), _fills(results) * np.int8(formats.GAP))


def _filled(results: Results) -> pd.DataFrame:
    filled = tables.filled_table(results.run.fit, results.options.max_gap)
    if results.options.long:
        faults = tables.fault_columns(results.run.fit)
        return tables.long(filled, value=filled.to_numpy(), filled=_fills(results), **faults)
    return tables.wide(filled)


def _fills_as_written(results: Results) -> Array:
    if results.options.long:
        further = len(tables.fault_columns(results.run.fit))
        return np.pad(_marks(results).reshape(-1, 1), ((0, 0), (2, 1 + further)))
    return np.pad(_marks(results), ((0, 0), (1, 0)))


def _filled_cells(results: Results) -> pd.DataFrame:
    table, flags = results.run.fit.table, _marks(results)
    if results.options.long:
        return tables.long(table, filled=flags)
    return tables.wide(pd.DataFrame(flags, table.index, table.columns))


def _table_rows(table: pd.DataFrame, options: ExportOptions) -> int:
    return table.size if options.long else len(table)


def _intervals(results: Results) -> pd.DataFrame:
    fit = results.run.fit
    lower, upper = (bound.to_numpy() for bound in fit.interval(results.options.level))
    values = fit.filled.to_numpy()
    gaps = _fills(results)
    rows = tables.long(fit.table, gaps, value=values, lower=lower, upper=upper)
    faults = {name: cells[gaps] for name, cells in tables.fault_columns(fit).items()}
    return rows.assign(level=results.options.level, **faults)


def _links(results: Results, name: str) -> pd.DataFrame:
    return getattr(results.stability or results.run.fit, name)


def _errors(results: Results) -> pd.DataFrame:
    if isinstance(results.trust, str):
        raise InputError(results.trust)
    assert results.trust
    rows = results.trust.by_sensor.reset_index()
    return rows.assign(level=results.trust.level) if "coverage" in rows else rows


def _suspicious(results: Results) -> pd.DataFrame:
    assert results.diagnostics
    return results.diagnostics.suspicious


def _settings(results: Results, file: IO[bytes]) -> None:
    file.write(json.dumps(results.run.fit.settings.to_dict(), indent=2).encode() + b"\n")


def _report(results: Results, file: IO[bytes]) -> None:
    from stsrgl.export.report import report  # Plotly is slow to import

    file.write(report(results).encode())


_GRAPH_SUFFIXES = (*TABLE_SUFFIXES, ".graphml")
_LISTED = (
    Output(
        "filled",
        "Filled table",
        "The readings, digit for digit, with the gaps filled.",
        table=_filled,
        estimate="signal",
        rows=_table_rows,
        fills=_fills_as_written,
    ),
    Output(
        "report",
        "Report",
        "The checks, charts and tables as one web page that needs no network.",
        (".html",),
        document=_report,
        checks=("trust", "diagnostics", "means", "suspects"),
    ),
    Output(
        "filled-cells",
        "Which cells were filled",
        "The table's shape, with 1 in a filled gap, 2 in a refilled fault and 0 elsewhere.",
        table=_filled_cells,
        estimate="signal",
        rows=_table_rows,
    ),
    Output(
        "intervals",
        "Intervals",
        "A row for each fill, with its lower and upper bound.",
        table=_intervals,
        estimate="uncertainty",
        rows=lambda table, options: int(tables.short_gaps(table, options.max_gap).sum()),
    ),
    Output(
        "means",
        "Means and days over the limit",
        "Each sensor's monthly and yearly means and totals, with intervals.",
        table=lambda results: results.means,
        estimate="signal",
        checks=("means",),
    ),
    Output(
        "errors",
        "Error per sensor",
        "The error on hidden readings, beside interpolation's.",
        table=_errors,
        estimate="signal",
        checks=("trust",),
    ),
    Output(
        "suspicious",
        "Suspicious readings",
        "The readings that the other readings contradict.",
        table=_suspicious,
        estimate="uncertainty",
        checks=("diagnostics",),
    ),
    Output(
        "faults",
        "Faults",
        "The stretches in which a sensor spikes, sticks, steps or drifts.",
        table=lambda results: results.faults,
        checks=("suspects",),
    ),
    Output(
        "edges",
        "Edges",
        "The undirected graph: which sensors move together.",
        _GRAPH_SUFFIXES,
        table=lambda results: _links(results, "edges"),
        estimate="laplacian",
    ),
    Output(
        "arrows",
        "Arrows",
        "The directed graph: which sensor leads which.",
        _GRAPH_SUFFIXES,
        table=lambda results: _links(results, "arrows"),
        estimate="transition",
    ),
    Output(
        "settings",
        "Settings",
        "Every setting that was used, the chosen ones included.",
        (".json",),
        document=_settings,
    ),
    Output(
        "snippet",
        "Python snippet",
        "A few lines that repeat this run.",
        (".py",),
        document=lambda results, file: file.write(snippet(results).encode()),
    ),
    Output(
        "run",
        "Saved run",
        "The table and the model, to open again or to fill new rows with.",
        (SUFFIX,),
        document=lambda results, file: write_run(results.to_save(), file),
    ),
)
OUTPUTS = {output.name: output for output in _LISTED}


def full_set(method: Method, suffix: str = ".csv") -> list[tuple[Output, str]]:
    """Every output that a method gives, with its suffix: the tables in one format, and GraphML."""
    return [
        (output, each)
        for output in OUTPUTS.values()
        if output.offered_by(method)
        for each in output.suffixes
        if each == suffix or each not in TABLE_SUFFIXES
    ]
