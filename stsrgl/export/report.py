"""One HTML page with the checks, charts and tables of a run, and nothing to fetch."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from stsrgl.experiments.trust import Trust
from stsrgl.export import wording
from stsrgl.export.fault_file import faults_verdict
from stsrgl.export.naming import named, named_checks, named_columns
from stsrgl.export.results import Results
from stsrgl.export.snippet import snippet
from stsrgl.export.tables import fill_counts, fillable, filled_table
from stsrgl.fault_rows import spans_of
from stsrgl.faults.finding import expected_readings
from stsrgl.figures import checks, theme
from stsrgl.figures.faults import fault_figure, worst_first
from stsrgl.figures.filled import Filled, most_filled
from stsrgl.figures.gaps import gap_map_figure
from stsrgl.figures.overview import graph_figures
from stsrgl.phrases import extent, in_full
from stsrgl.release import __version__
from stsrgl.result import Fit
from stsrgl.sensor_kinds import grouped
from stsrgl.variable_graphs import variables_in

MOST_ROWS = 2000
_EXAMPLES = 3
_WORST_FAULTS = 6
_MOST_VARIABLES = 12  # that get graphs of their own


def report(results: Results) -> str:
    results = named_checks(results)
    fit, dataset, trust = results.run.fit, results.run.dataset, results.trust
    table = named_columns(fit.table, dataset)
    declared, requested = fit.settings.declarations(), fit.requested
    settings = [
        (each.label, name, getattr(fit.settings, name), getattr(requested, name) is None)
        for name, each in declared.items()
    ]
    return _template().render(
        results=results,
        fit=fit,
        dataset=dataset,
        wording=wording,
        extent=extent(fit.table),
        counts=fill_counts(fit, results.options.max_gap) if _fills(fit) else "",
        trust=trust if isinstance(trust, Trust) else None,
        gaps=gap_map_figure(table),
        named=named,
        quantities=fit.quantities.set_axis(table.columns) if fit.method.scales_itself else None,
        grouped=grouped,
        examples=_examples(results),
        faults_verdict=faults_verdict,
        faults=_worst_faults(results),
        graphs={
            title: figure
            for variable in [None, *variables_in(dataset.nodes)[:_MOST_VARIABLES]]
            for title, figure in graph_figures(fit, dataset.nodes, variable).items()
        },
        checks=checks,
        settings=settings,
        snippet=_without_folders(snippet(results), results.origin.paths),
        most_rows=MOST_ROWS,
        config=theme.CONFIG,
        plotly_js=get_plotlyjs(),
        version=__version__,
    )


def _without_folders(code: str, paths: tuple[str, ...]) -> str:
    """A report gets passed on, and a folder can give away a user's or a client's name."""
    for path in paths:
        code = code.replace(repr(path), repr(Path(path).name))
    return code


def _fills(fit: Fit) -> bool:
    return "signal" in fit.method.outputs


def _examples(results: Results) -> go.Figure | None:
    """The series of the sensors with the most fills."""
    fit, options = results.run.fit.on_grid, results.options
    if not (_fills(fit) and fillable(fit, options.max_gap).any()):
        return None
    band = fit.interval(options.level) if fit.method.posterior else None
    suspects = spans_of(fit.table, results.faults[len(fit.faults) :])
    filled = Filled(fit, results.run.dataset, band, options.level, options.max_gap, suspects)
    return filled.figure(most_filled(fit, _EXAMPLES))


def _worst_faults(results: Results) -> list[tuple[str, str, go.Figure]]:
    """A heading, a caption and a figure for the faults that are furthest off in all."""
    fit, faults, dataset = results.run.fit, results.faults, results.run.dataset
    if faults.empty:
        return []
    table, expected = fit.original, expected_readings(fit.original, faults)
    spans, units = spans_of(table, faults), dataset.measurands()["unit"]
    filled = filled_table(fit, results.options.max_gap) if _fills(fit) else None
    drawn = []
    for row in map(spans.index, worst_first(table, expected, spans)[:_WORST_FAULTS]):
        fault, accepted = faults.iloc[[row]], row < len(fit.faults)
        unit = units.iloc[spans[row].column]
        figure = fault_figure(table, expected, fault.iloc[0], unit, filled if accepted else None)
        title = " ".join(wording.fault_title(named(fault, dataset).iloc[0], unit))
        drawn.append((title, "Accepted and refilled." if accepted else "Left as read.", figure))
    return drawn


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Jinja's tojson then escapes whatever could end a script element.
    environment.policies["json.dumps_function"] = lambda value, **_: to_json_plotly(value)
    environment.filters["cell"] = _cell
    return environment.get_template("report.html.jinja")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if np.isnan(value):
        return ""
    return in_full(value)
