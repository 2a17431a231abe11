"""The default estimator's time on the real tables, in yardsticks of CPU time."""

import argparse
import time
from functools import partial
from pathlib import Path

import stsrgl
from benchmarks.cases import reference_cases
from benchmarks.printing import header, row
from benchmarks.timing import best_seconds
from benchmarks.yardstick import yardstick_seconds

_MANY_SENSORS, _YARDSTICK_ITERATIONS = 90, 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of tables, each with a hidden.npz")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables")
    arguments = parser.parse_args()
    header("Data", "Hidden", "n × T", "Yardstick, s", "One EM fit", "In full", "Corrected", "apply")
    for case in reference_cases(arguments.data, arguments.only):
        table = case.damaged.table
        if table.shape[1] < _MANY_SENSORS and not arguments.only:
            continue
        started = time.process_time()
        fit = stsrgl.fit(table)
        fit.interval()
        whole = time.process_time() - started
        # Without the trees of mostly-zero sensors too, which no setting turns off.
        piled = fit.quantities.query("kind in ('intermittent', 'count')").index
        plain = dict.fromkeys(piled, "nonnegative")
        one, applied = (
            best_seconds(job, clock=time.process_time)
            for job in (
                partial(
                    stsrgl.fit, table, settings=fit.settings, correction=False, quantities=plain
                ),
                partial(fit.apply, table.iloc[1:]),
            )
        )
        unit = min(
            yardstick_seconds(table.to_numpy(), _YARDSTICK_ITERATIONS, time.process_time)
            for _ in range(3)
        )
        cells = (
            f"{unit:.2f}",
            f"{one / unit:.2f}",
            f"{whole / unit:.2f}",
            "yes" if fit.settings.to_dict()["correction"] else "no",
            f"{applied / unit:.2f}",
        )
        row(case.name, case.kind, "{1} × {0}".format(*table.shape), *cells)


if __name__ == "__main__":
    main()
