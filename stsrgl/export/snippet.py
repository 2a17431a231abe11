"""Python that repeats a run. Every name and value goes through repr, so it stays data."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from stsrgl.export.results import Results
from stsrgl.quantity import QUANTITIES, noted

_LINE_LENGTH = 88
BOTH_FROM_DATA = "table, companions = data.values, data.companions"


def snippet(results: Results) -> str:
    run, origin, options = results.run, results.origin, results.options
    method, filled = run.fit.method, "fit.filled"
    lines = ["import stsrgl"]
    if options.max_gap is not None:
        lines.append("from stsrgl.export.tables import filled_table")
        filled = f"filled_table(fit, max_gap={options.max_gap})"
    lines += ["", origin.table_code] if origin.table_code else [""]
    arguments = ["table"]
    if origin.table_code and not run.fit.faults.empty:
        lines = ["import pandas as pd", *lines, _faults_code(run.fit.faults)]
        arguments.append("faults=faults")
    if run.fit.companions:
        arguments.append("companions=companions")
    if origin.model_file is None:
        # The open settings are chosen again, the same way, which gives the very same fit.
        fixed = {
            key: value for key, value in run.fit.requested.to_dict().items() if value is not None
        }
        if method.scales_itself and (given := noted(run.fit.layout.grid, QUANTITIES)):
            fixed["quantities"] = given
        lines.append(call("fit = stsrgl.fit", arguments, fixed))
    else:
        applied = call(".apply", arguments, {}) if origin.applied else ""
        lines.append(f"fit = stsrgl.load({origin.model_file!r}){applied}")
    lines.append("")
    if "signal" in method.outputs:
        lines.append(f"filled = {filled}")
    if not run.fit.faults.empty:
        lines.append("replaced = fit.replaced  # the readings in the accepted faults")
    if method.posterior:
        lines.append(f"lower, upper = fit.interval({options.level!r})")
    if "laplacian" in method.outputs:
        lines.append("edges = fit.edges")
    if "transition" in method.outputs:
        lines.append("arrows = fit.arrows")
    return "\n".join(lines) + "\n"


def _faults_code(faults: pd.DataFrame) -> str:
    named = faults[["sensor", "start", "end", "kind"]]
    rows = [tuple(map(_literal, row)) for row in named.itertuples(index=False)]
    listed = "".join(f"        {row!r},\n" for row in rows)
    return f"faults = pd.DataFrame(\n    [\n{listed}    ],\n    columns={list(named)!r},\n)"


def _literal(label: Any) -> Any:
    """A time becomes text, which pandas finds in an index just as well."""
    if isinstance(label, tuple):
        return tuple(map(_literal, label))
    return label if type(label) in (int, float) else str(label)


def reading_code(
    files: Sequence[str], coordinates: str | None, options: Mapping[str, Any], helped: bool = False
) -> str:
    """The lines that read these files into `table`, and if it is `helped` into `companions`."""
    named = {"coordinates": coordinates, **options} if coordinates else options
    source = repr(files[0] if len(files) == 1 else list(files))
    if helped:
        return f"{call('data = stsrgl.read', [source], named)}.dataset\n{BOTH_FROM_DATA}"
    return call("table = stsrgl.read", [source], named) + ".values"


def call(function: str, arguments: Sequence[str], keywords: Mapping[str, Any]) -> str:
    """A call on one line, or with a line per argument if that is too long."""
    parts = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{function}({', '.join(parts)})"
    if len(line) <= _LINE_LENGTH:
        return line
    return f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
