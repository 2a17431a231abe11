"""A fit's summary as HTML, for a notebook. It solves nothing, so it appears at once."""

from collections.abc import Hashable
from html import escape

import pandas as pd

from stsrgl.carried import labels_of
from stsrgl.phrases import counted, extent
from stsrgl.result import Fit

_STRONGEST = 3
_LONGEST_NOTE = 300
_CELL = 'style="text-align: left; vertical-align: top"'


def fit_card(fit: Fit) -> str:
    rows = "".join(
        f"<tr><th {_CELL}>{heading}</th><td {_CELL}>{escape(text)}</td></tr>"
        for heading, text in _facts(fit)
    )
    # The classes keep a notebook from reading a name such as $x$ as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>stsrgl fit: {escape(fit.method.title)}</strong></p><table>{rows}</table>"
        "<p><code>.plot()</code> draws it.</p></div>"
    )


def _facts(fit: Fit) -> list[tuple[str, str]]:
    table, outputs = fit.on_grid.table, fit.method.outputs
    gaps = int(table.isna().to_numpy().sum())
    facts = [
        ("Table", extent(table)),
        ("Gaps", f"{counted(gaps, 'cell')} ({gaps / table.size:.1%})"),
    ]
    labels = dict(zip(table.columns, labels_of(table), strict=True))
    if not fit.faults.empty:
        facts.append(("Faults", f"{len(fit.faults):,} accepted, and counted among the gaps"))
    if "laplacian" in outputs:
        facts.append(("Move together", _links(fit.edges, "edge", "and", labels)))
    if "transition" in outputs:
        facts.append(("Lead", _links(fit.arrows, "arrow", "→", labels)))
    if fit.trace:
        ending = "converged" if fit.converged else "stopped short of its tolerance"
        facts.append(("Run", f"{counted(len(fit.trace), 'iteration')}, {ending}"))
    notes = [n if len(n) <= _LONGEST_NOTE else n[:_LONGEST_NOTE] + "…" for n in fit.notes]
    return facts + [("Note", note) for note in notes]


def _links(links: pd.DataFrame, noun: str, joint: str, labels: dict[Hashable, str]) -> str:
    between = links[links["source"] != links["target"]]
    strongest = between.sort_values("weight", key=abs, ascending=False).head(_STRONGEST)
    pairs = zip(strongest["source"], strongest["target"], strict=True)
    named = "; ".join(f"{labels[source]} {joint} {labels[target]}" for source, target in pairs)
    return counted(len(between), noun) + (f". Strongest: {named}" if named else "")
