"""`stsrgl reproduce`: rerun the paper's table and figures, and write their data and charts."""

import argparse
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from stsrgl.errors import InputError
from stsrgl.experiments.comparison import Outcome, summarise
from stsrgl.experiments.comparison.tasks import TASKS
from stsrgl.experiments.paper import PAPER_RUNS, QUICK_RUNS, STUDIES, Part, Reproduction
from stsrgl.files import atomic_write
from stsrgl.parallel import workers
from stsrgl.phrases import counted

Finished = Mapping[Part, Sequence[Outcome]]

_SAVE_EVERY_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    listed = (f"  {name:8}{study.title}" for name, study in STUDIES.items())
    parser.epilog = "\n".join(["names:", *listed, "  all     Every one of these"])
    add = parser.add_argument
    add("name", metavar="NAME", choices=[*STUDIES, "all"], help="table2, fig1 to fig17, or all")
    add(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        default=Path("reproduced"),
        help="folder for NAME.csv and NAME.html (default: reproduced)",
    )
    add(
        "--runs",
        metavar="N",
        type=int,
        help=f"seeds to average over (default: {PAPER_RUNS}, or {QUICK_RUNS} with --quick)",
    )
    add("--quick", action="store_true", help="small networks and three values per sweep")
    add(
        "--data",
        metavar="DIR",
        type=Path,
        help="folder with us_temperature/values.csv and pm25_california/values.csv, for fig14 to "
        "fig17 (default: the bundled samples)",
    )
    add("--workers", metavar="N", type=int, help="processes to use (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")


def run(arguments: argparse.Namespace) -> None:
    reproduction = Reproduction(arguments.runs, arguments.quick, arguments.data)
    names = list(STUDIES) if arguments.name == "all" else [arguments.name]
    plans = {name: reproduction.parts(STUDIES[name]) for name in names}
    finished: dict[Part, list[Outcome]] = {}  # some figures show the same experiment
    with workers(arguments.workers, arguments.scheduler):
        try:
            arguments.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {arguments.output}: {error.strerror}."
            ) from error
        for name, parts in plans.items():
            data = "; ".join(dict.fromkeys(part.data for part in parts))
            runs = parts[0].experiment.runs
            heading = f"{name}: {STUDIES[name].title}. {data}; {counted(runs, 'run')}."
            print(heading, flush=True)
            results = {part: finished.setdefault(part, []) for part in parts}
            _compute(results, arguments.output / f"{name}.partial.csv")
            _write(name, heading, results, arguments.output)


def _compute(results: dict[Part, list[Outcome]], partial: Path) -> None:
    """Run what is missing. Finished rows go to `partial`, never over an earlier full result."""
    waiting = [part for part, outcomes in results.items() if not outcomes]
    total = sum(part.experiment.total for part in waiting)
    saved = time.monotonic()
    try:
        with tqdm(total=total, unit="fit", leave=False, disable=None) as bar:
            for part in waiting:
                with closing(part.experiment.outcomes()) as outcomes:
                    for outcome in outcomes:
                        results[part].append(outcome)
                        bar.update()
                        if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                            _write_rows(results, partial)
                            saved = time.monotonic()
    except BaseException:
        if count := sum(map(len, results.values())):
            _write_rows(results, partial)
            print(f"Kept {counted(count, 'finished fit')} in {partial}.", file=sys.stderr)
        raise


def _write(name: str, heading: str, results: Finished, folder: Path) -> None:
    from stsrgl.figures import theme  # Plotly is slow to import, and --help has no need of it
    from stsrgl.figures.comparison import Panel, scores_figure

    study = STUDIES[name]
    rows = _write_rows(results, folder / f"{name}.csv")
    (folder / f"{name}.partial.csv").unlink(missing_ok=True)
    panels = []
    for part, outcomes in results.items():
        title = part.data if len(study.sources) > 1 else TASKS[part.experiment.task].title
        table = part.experiment.table(outcomes)
        panels += [Panel(part.experiment, table, measure, title) for measure in study.shown]
    figure = scores_figure(panels)
    title, _, subtitle = theme.escape(heading).partition(". ")
    figure.update_layout(title={"text": title, "subtitle": {"text": subtitle}}, margin={"t": 110})
    with atomic_write(folder / f"{name}.html") as temporary:
        figure.write_html(temporary, config=theme.CONFIG)

    if study.parameter is None and not study.trace:
        means = summarise(rows, ("data", "method")).set_index(["data", "method"])
        print(means[list(study.shown)].to_string(float_format="{:.3f}".format))
    for method, reasons in rows[rows["error"] != ""].groupby("method")["error"]:
        print(f"  {method} failed in {len(reasons)} of its fits: {reasons.iloc[0]}")
    print(f"  Wrote {folder / name}.csv and {folder / name}.html")


def _write_rows(results: Finished, path: Path) -> pd.DataFrame:
    tables = {
        (part.data, part.experiment.task): part.experiment.table(outcomes)
        for part, outcomes in results.items()
    }
    rows = pd.concat(tables, names=["data", "task"]).reset_index(["data", "task"])
    with atomic_write(path) as temporary:
        rows.to_csv(temporary, index=False)
    return rows
