"""Every feature's CPU time, from Python and as a command, beside a default fit of the same file."""

import argparse
import io
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path

import stsrgl
from benchmarks.printing import header, row
from benchmarks.timing import cpu_seconds
from stsrgl.data.damage import Damage
from stsrgl.experiments.comparison import Experiment, Scenario
from stsrgl.export.outputs import OUTPUTS
from stsrgl.export.results import Origin, Results
from stsrgl.storage import SavedRun

Feature = Callable[[stsrgl.Fit], object]
_RUN = "run.stsrgl"


def with_one_fit(file: Path, checked: Results) -> dict[str, Feature]:
    """What needs no further fit."""
    table = checked.run.fit.table
    outputs = [
        (name, suffix)
        for name, output in OUTPUTS.items()
        for suffix in output.suffixes
        if name == "filled" or suffix not in (".xlsx", ".parquet", ".stsrgl")
    ]
    return {
        "read": lambda _: stsrgl.read(file),
        "save": lambda fit: stsrgl.save(fit, "again.stsrgl"),
        "load": lambda _: stsrgl.load(_RUN),
        "notebook summary": lambda fit: fit._repr_html_(),
        "plot": lambda fit: fit.plot().to_json(),
        "interval": lambda fit: fit.interval(),
        "5 draws": lambda fit: fit.draws(5),
        "forecast, 7 steps": lambda fit: fit.forecast(7),
        "influence": lambda fit: fit.influence(len(table) // 2, table.count().idxmax()),
        "apply to 7 rows": lambda fit: fit.apply(table.iloc[-7:]).filled,
        "apply to all rows": lambda fit: fit.apply(table.iloc[1:]).filled,
        "find_faults": lambda _: stsrgl.find_faults(table),
        "diagnose": stsrgl.diagnose,
        "summarize": lambda fit: stsrgl.summarize(fit, _limit(fit)),
        **{f"write {''.join(each)}": partial(_write, checked, *each) for each in outputs},
        "stsrgl --help": partial(_command, ["--help"]),
        "stsrgl fill --help": partial(_command, ["fill", "--help"]),
        "stsrgl fill --faults": _fill(file, "--faults faults.csv"),
        "stsrgl fill --model": _fill(file, f"--model {_RUN} -o out.csv"),
    }


def with_refits(file: Path) -> dict[str, Feature]:
    dataset = stsrgl.read(file).dataset
    table, methods = dataset.values, ["em", "interpolation", "softimpute"]
    helped = {"fit with companions": lambda _: stsrgl.fit(table, companions=dataset.companions)}
    return {
        "check_trust": lambda _: stsrgl.check_trust(table),
        "edge_stability, 4 refits": lambda fit: deque(stsrgl.edge_stability(fit, 4), maxlen=1),
        "graphs_over_time": lambda fit: stsrgl.graphs_over_time(fit).edges,
        "rank_sensors": stsrgl.rank_sensors,
        **(helped if dataset.companions else {}),
        "compare 3 methods": lambda _: Experiment(Scenario(table, Damage(0.9, 0)), methods).run(),
        "stsrgl fill": _fill(file, "-o out.csv"),
        "stsrgl fill --all": _fill(file, "--all all"),
    }


def _limit(fit: stsrgl.Fit) -> dict[str, float]:
    return fit.table.quantile(0.9).dropna().to_dict()


def _checked(fit: stsrgl.Fit) -> Results:
    """All that the files need, so that writing them is timed apart from the checks."""
    return Results(
        SavedRun.of(fit),
        Origin(""),
        trust=stsrgl.check_trust(fit.table, fit.settings.replace(correction=False)),
        diagnostics=stsrgl.diagnose(fit),
        means=stsrgl.summarize(fit, _limit(fit)),
        suspects=stsrgl.find_faults(fit.table),
    )


def _write(checked: Results, name: str, suffix: str, fit: stsrgl.Fit) -> None:
    OUTPUTS[name].write(replace(checked, run=SavedRun.of(fit)), suffix, io.BytesIO())


def _fill(file: Path, flags: str) -> Feature:
    return partial(_command, ["fill", str(file), "--alone", "--workers", "1", *flags.split()])


def _command(words: list[str], _: object = None) -> None:
    compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package is
    command = [sys.executable, "-m", "stsrgl", *words]
    subprocess.run(command, check=True, capture_output=True, env=compiled)


def _warm_up() -> None:
    """So that no feature pays for importing a library, or for compiling the package."""
    fit = stsrgl.fit(stsrgl.sample().values.iloc[:60, :5])
    stsrgl.graphs_over_time(fit)
    _write(_checked(fit), "report", ".html", fit)
    _command(["fill", "--help"])


def time_features(file: Path, quick: bool, only: list[str]) -> None:
    table = stsrgl.read(file).values
    unit = cpu_seconds(lambda: stsrgl.save(stsrgl.fit(table), _RUN))
    header(f"{file.name}, {table.shape[1]} × {len(table):,}", "CPU seconds", "Fits")
    row("fit", f"{unit:.2f}", "1")
    features = with_one_fit(file, _checked(stsrgl.load(_RUN)))
    for name, feature in (features if quick else features | with_refits(file)).items():
        if not only or any(each in name for each in only):
            # Opened afresh, so that no feature finds another's work done.
            seconds = cpu_seconds(partial(feature, stsrgl.load(_RUN)))
            row(name, f"{seconds:.2f}", f"{seconds / unit:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="tables of readings")
    parser.add_argument("--quick", action="store_true", help="skip the features that fit again")
    parser.add_argument("--only", nargs="+", default=[], help="parts of the features' names")
    arguments = parser.parse_args()
    _warm_up()
    for file in [each.resolve() for each in arguments.files]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), stsrgl.workers(1):
            time_features(file, arguments.quick, arguments.only)


if __name__ == "__main__":
    main()
