"""`stsrgl fill`: read files, fit or apply a model, and write what was asked for."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from stsrgl import api
from stsrgl.carried import carry, labels_of
from stsrgl.commands import fill_flags as flags
from stsrgl.commands.console import Console
from stsrgl.commands.fill_flags import add_arguments
from stsrgl.data.reading import Ambiguous, Reading, read
from stsrgl.errors import InputError
from stsrgl.experiments.bootstrap import check_testable, edge_stability
from stsrgl.experiments.diagnostics import diagnose
from stsrgl.experiments.limits import limits_for
from stsrgl.experiments.summaries import stream_summary
from stsrgl.experiments.trust import Trust, check_model, stream_trust
from stsrgl.export.destinations import Destination, check_destinations, write_files
from stsrgl.export.fault_file import fault_list, faults_verdict, read_faults
from stsrgl.export.formats import write_table
from stsrgl.export.outputs import OUTPUTS, Check
from stsrgl.export.results import ExportOptions, Origin, Results
from stsrgl.export.snippet import reading_code
from stsrgl.export.tables import fill_counts
from stsrgl.faults.accepting import accept, labelled
from stsrgl.faults.finding import stream_faults
from stsrgl.intake.layout import Layout
from stsrgl.methods.registry import find_method
from stsrgl.parallel import workers
from stsrgl.phrases import extent
from stsrgl.sensor_kinds import in_words
from stsrgl.settings import Settings, flag_of
from stsrgl.storage import SavedRun, load_run

__all__ = ["add_arguments", "run"]

_MOST_QUANTITIES = 12  # lines
_SEARCHING = "Looking for faulty sensors"


def run(arguments: argparse.Namespace) -> None:
    console, model = Console(arguments.quiet), _saved_model(arguments)
    inherited = _inherited(model, arguments)
    options = flags.export_options(arguments, inherited)
    refits = flags.parse_flag(flags.REFITS, arguments.bootstrap)
    requested = model.fit.requested if model else flags.requested_settings(arguments)
    method = find_method(requested.method)
    destinations = flags.destinations(arguments, method)
    outputs = [each.output for each in destinations] + [OUTPUTS["errors"]] * arguments.check
    for output in outputs:
        output.check_method(method)

    with _folder(arguments.all), workers(arguments.workers, arguments.scheduler):
        check_destinations(destinations, _sources(arguments))
        reading = _read(arguments, model, console)
        table, accepted = reading.values, arguments.accept_faults
        quantities = flags.quantities(arguments, table)
        faults = read_faults(accepted, table) if accepted else None
        if not refits and {output.name for output in outputs} == {"faults"}:
            described = reading.dataset.with_quantities(quantities).values
            carry(described, described, model and model.fit.table)
            _list_faults(described, faults, destinations, console)
            return
        for each in destinations:
            each.output.check_size(table, options, each.suffix)
        if refits:
            check_testable(method, len(table))
        limits_for(model.dataset.values if model else table, options.limit)
        if inherited:
            console.say(f"As in the saved run: {flags.as_flags(inherited)}.")

        run = _fitted(reading, requested, model, faults, quantities, console)
        results = Results(run, _origin(arguments, reading, run), options)
        checks = {check for output in outputs for check in output.checks}
        results = _checked(results, checks, model, console)
        if refits:
            resampled = edge_stability(run.fit, refits)
            results = replace(results, stability=console.finish("Bootstrap", resampled))
        if isinstance(results.trust, str) and "errors" not in flags.given(arguments, "output"):
            # A table too small to check must not cost --all its other files.
            destinations = [each for each in destinations if each.output.name != "errors"]
        with console.busy("Writing", wanted=all(each.path for each in destinations)):
            write_files(destinations, lambda to, file: to.output.write(results, to.suffix, file))

    console.say(*_summary(results), *_written(destinations))
    if arguments.check and console.quiet:
        Console(quiet=False).say(" ".join(_trust_lines(results)))


def _list_faults(
    table: pd.DataFrame,
    faults: pd.DataFrame | None,
    destinations: Sequence[Destination],
    console: Console,
) -> None:
    """The one output that needs no fit."""
    layout, accepted = accept(Layout.of(table), faults)
    found = console.finish(_SEARCHING, stream_faults(layout.table))
    rows = fault_list(labelled(layout, accepted.spans), found)
    write_files(destinations, lambda to, file: write_table(rows, to.suffix, file))
    console.say(faults_verdict(rows), *_written(destinations))


def _inherited(model: SavedRun | None, arguments: argparse.Namespace) -> dict[str, Any]:
    """The saved run's choices that bear on the numbers, where no flag overrules them."""
    saved, usual = ExportOptions().replace(**model.options if model else {}), ExportOptions()
    untyped = [name for name in saved.used if name not in flags.given(arguments, "export")]
    return {name: vars(saved)[name] for name in untyped if vars(saved)[name] != vars(usual)[name]}


def _sources(arguments: argparse.Namespace) -> tuple[str, ...]:
    further = arguments.coordinates, arguments.model, arguments.accept_faults
    return tuple(filter(None, [*arguments.inputs, *further]))


def _saved_model(arguments: argparse.Namespace) -> SavedRun | None:
    if arguments.model is None:
        return None
    typed = flags.given(arguments, "setting")
    if arguments.method or typed.keys() - {"false_share"}:
        raise InputError("--model uses the saved settings. Drop it, or --method and the settings.")
    if arguments.quantity:
        raise InputError("--model uses the saved quantities. Drop it, or --quantity.")
    run = load_run(arguments.model)
    if typed:  # it needs no refit
        share = vars(flags.requested_settings(arguments))["false_share"]
        run = replace(run, fit=run.fit.with_false_share(share))
    return run


@contextmanager
def _folder(name: str | None) -> Iterator[None]:
    """Make the folder for --all, and take it away again if it was new and stays empty."""
    new = Path(name) if name and not Path(name).is_dir() else None
    if new:
        new.mkdir()
    try:
        yield
    finally:
        if new:
            with suppress(OSError):
                new.rmdir()


def _read(arguments: argparse.Namespace, model: SavedRun | None, console: Console) -> Reading:
    try:
        with console.busy("Reading"):
            reading = _read_for(model, arguments)
    except Ambiguous as question:
        raise InputError(question.command_message) from question
    console.say(f"Read {extent(reading.values)}.")
    for decision in reading.decisions:
        override = f" [{flag_of(decision.option)}]" if decision.option else ""
        console.say(f"  {decision}{override}")
    if arguments.alone:
        return replace(reading, dataset=replace(reading.dataset, companions=None))
    return reading


def _read_for(model: SavedRun | None, arguments: argparse.Namespace) -> Reading:
    """New rows are of the model's variables, unless a flag says otherwise or the file has none."""
    options = flags.given(arguments, "read")
    reader = partial(read, arguments.inputs, coordinates=arguments.coordinates)
    variables = model.dataset.measurands()["variable"].unique() if model else []
    if any(variables) and "variable" not in options:
        with suppress(InputError):
            return reader(variable=list(filter(None, variables)), **options)
    return reader(**options)


def _fitted(
    reading: Reading,
    requested: Settings,
    model: SavedRun | None,
    faults: pd.DataFrame | None,
    quantities: dict[str, str],
    console: Console,
) -> SavedRun:
    if model is None:
        fitting = api.stream(
            reading.values,
            settings=requested,
            quantities=quantities,
            faults=faults,
            companions=reading.dataset.companions,
            live=False,
        )
        return SavedRun.of(console.finish("Fitting", fitting), reading.dataset)
    with console.busy("Filling with the saved model"):
        return model.applied_to(reading.dataset, faults)


def _origin(arguments: argparse.Namespace, reading: Reading, run: SavedRun) -> Origin:
    helped = run.fit.companions is not None
    code = reading_code(arguments.inputs, arguments.coordinates, reading.options.given(), helped)
    return Origin(code, tuple(map(str, reading.decisions)), arguments.model, _sources(arguments))


def _checked(
    results: Results, checks: set[Check], model: SavedRun | None, console: Console
) -> Results:
    fit, options = results.run.fit, results.options
    if "diagnostics" in checks:
        with console.busy("Checking the model"):
            results = replace(results, diagnostics=diagnose(fit))
    if "suspects" in checks:
        suspects = console.finish(_SEARCHING, stream_faults(fit.table))
        results = replace(results, suspects=suspects)
    if "signal" not in fit.method.outputs:
        return results
    if "means" in checks:
        drawing = stream_summary(fit, options.limit, options.max_gap, options.level)
        results = replace(results, means=console.finish("Working out the means", drawing))
    if "trust" in checks:
        results = replace(results, trust=_trust(results, model, console))
    return results


def _trust(results: Results, model: SavedRun | None, console: Console) -> Trust | str:
    fit, level = results.run.fit, results.options.level
    try:
        if model:
            with console.busy("Checking on hidden readings"):
                return check_model(model.fit, fit.table, level, fit.companions)
        refitting = stream_trust(fit.table, fit.requested, level, fit.companions)
        return console.finish("Checking on hidden readings", refitting)
    except InputError as error:
        return str(error)


def _summary(results: Results) -> Iterator[str]:
    fit = results.run.fit
    if "signal" in fit.method.outputs:
        yield fill_counts(fit, results.options.max_gap)
    yield from fit.notes
    if fit.method.scales_itself:
        yield "What the sensors measure: [--quantity]"
        named = fit.quantities.set_axis(labels_of(fit.table))
        yield from (f"  {line}" for line in in_words(named, _MOST_QUANTITIES))
    if results.suspects is not None:
        yield faults_verdict(results.faults)
    yield from _trust_lines(results)
    if results.stability:
        yield results.stability.verdict()


def _written(destinations: Sequence[Destination]) -> Iterator[str]:
    if written := [str(each.path) for each in destinations if each.path]:
        yield f"Wrote {', '.join(written)}."


def _trust_lines(results: Results) -> list[str]:
    trust = results.trust
    if isinstance(trust, Trust):
        verdict = trust.verdict(results.run.dataset.unit)
        return [verdict, *trust.variable_verdicts(), trust.coverage_verdict()]
    return [f"Not checked: {trust}"] if trust else []
