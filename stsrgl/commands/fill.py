"""`stsrgl fill`: read files, fit or apply a model, and write what was asked for."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from stsrgl import api
from stsrgl.commands import fill_flags as flags
from stsrgl.commands.console import Console
from stsrgl.commands.fill_flags import add_arguments
from stsrgl.data.reading import Ambiguous, Reading, ReadOptions, read
from stsrgl.errors import InputError
from stsrgl.experiments.bootstrap import check_testable, edge_stability
from stsrgl.experiments.diagnostics import diagnose
from stsrgl.experiments.limits import limits_for
from stsrgl.experiments.summaries import stream_summary
from stsrgl.experiments.trust import Trust, check_model, stream_trust
from stsrgl.export.destinations import Destination, check_destinations, write_files
from stsrgl.export.fault_file import read_faults
from stsrgl.export.outputs import OUTPUTS
from stsrgl.export.results import Origin, Results
from stsrgl.export.snippet import reading_code
from stsrgl.export.tables import extent, fill_counts
from stsrgl.faults.finding import stream_faults
from stsrgl.methods.registry import find_method
from stsrgl.parallel import workers
from stsrgl.sensor_kinds import in_words
from stsrgl.settings import Settings
from stsrgl.storage import SavedRun, load_run

__all__ = ["add_arguments", "run"]

_MOST_QUANTITIES = 12  # lines


def run(arguments: argparse.Namespace) -> None:
    console, options = Console(arguments.quiet), flags.export_options(arguments)
    refits = flags.parse_flag(flags.REFITS, arguments.bootstrap)
    model = _saved_model(arguments)
    requested = model.fit.requested if model else flags.requested_settings(arguments)
    method = find_method(requested.method)
    destinations = flags.destinations(arguments, method)
    for output in [each.output for each in destinations] + [OUTPUTS["errors"]] * arguments.check:
        output.check_method(method)

    with _folder(arguments.all), workers(arguments.workers, arguments.scheduler):
        check_destinations(destinations, _sources(arguments))
        reading = _read(arguments, model, console)
        for each in destinations:
            each.output.check_size(reading.values, options, each.suffix)
        if refits:
            check_testable(method, len(reading.values))
        limits_for(reading.values, options.limit)
        quantities = flags.quantities(arguments, reading.values)
        accepted = arguments.accept_faults
        faults = read_faults(accepted, reading.values) if accepted else None

        run = _fitted(reading, requested, model, faults, quantities, console)
        results = Results(run, _origin(arguments, reading, run), options)
        results = _checked(results, _checks_for(destinations, arguments.check), model, console)
        if refits:
            resampled = edge_stability(run.fit, refits)
            results = replace(results, stability=console.finish("Bootstrap", resampled))
        if isinstance(results.trust, str) and "errors" not in flags.given(arguments, "output"):
            # A table too small to check must not cost --all its other files.
            destinations = [each for each in destinations if each.output.name != "errors"]
        with console.busy("Writing", wanted=all(each.path for each in destinations)):
            write_files(results, destinations)

    for line in _summary(results, destinations):
        console.say(line)
    if arguments.check and console.quiet:
        Console(quiet=False).say(" ".join(_trust_lines(results)))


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
    declared = ReadOptions.declarations()
    console.say(f"Read {extent(reading.values)}.")
    for decision in reading.decisions:
        override = f" [{declared[decision.option].flag}]" if decision.option else ""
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
        )
        return SavedRun.of(console.finish("Fitting", fitting), reading.dataset)
    with console.busy("Filling with the saved model"):
        return model.applied_to(reading.dataset, faults)


def _origin(arguments: argparse.Namespace, reading: Reading, run: SavedRun) -> Origin:
    helped = run.fit.companions is not None
    code = reading_code(arguments.inputs, arguments.coordinates, reading.options.given(), helped)
    return Origin(code, tuple(map(str, reading.decisions)), arguments.model, _sources(arguments))


def _checks_for(destinations: Sequence[Destination], trust: bool) -> set[str]:
    checks: set[str] = {check for each in destinations for check in each.output.checks}
    return checks | {"trust"} if trust else checks


def _checked(
    results: Results, checks: set[str], model: SavedRun | None, console: Console
) -> Results:
    fit, options = results.run.fit, results.options
    if "diagnostics" in checks:
        with console.busy("Checking the model"):
            results = replace(results, diagnostics=diagnose(fit))
    if "suspects" in checks:
        suspects = console.finish("Looking for faulty sensors", stream_faults(fit.table))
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


def _summary(results: Results, destinations: Sequence[Destination]) -> Iterator[str]:
    fit = results.run.fit
    if "signal" in fit.method.outputs:
        yield fill_counts(fit, results.options.max_gap)
    yield from fit.notes
    if fit.method.scales_itself:
        yield "What the sensors measure: [--quantity]"
        yield from (f"  {line}" for line in in_words(fit.quantities, _MOST_QUANTITIES))
    if {"faults", "report"} & {each.output.name for each in destinations}:
        yield results.faults_verdict()
    yield from _trust_lines(results)
    if results.stability:
        yield results.stability.verdict()
    if written := [str(each.path) for each in destinations if each.path]:
        yield f"Wrote {', '.join(written)}."


def _trust_lines(results: Results) -> list[str]:
    trust = results.trust
    if isinstance(trust, Trust):
        verdict = trust.verdict(results.run.dataset.unit)
        return [verdict, *trust.variable_verdicts(), trust.coverage_verdict()]
    return [f"Not checked: {trust}"] if trust else []
