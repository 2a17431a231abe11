"""Headings, captions and readable tables, shared by the Results page and the report."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from stsrgl.experiments.summaries import rounded_means
from stsrgl.experiments.trust import Trust
from stsrgl.export.tables import label_text
from stsrgl.figures import trust as figures
from stsrgl.phrases import in_full, to_digits

HOW_CHECKED = (
    "About a tenth of the readings were hidden, in the shape of the table's own gaps. The model "
    "was then chosen and fitted again without them. Gaps that arise because a value was unusual "
    "are harder than these."
)
HOW_MODEL_CHECKED = (
    "About a tenth of the readings were hidden, in the shape of the table's own gaps, and filled "
    "by the saved model. Readings that it had learned from were not scored."
)
HOW_RESAMPLED = (
    "A block bootstrap: each refit has the same settings and a random half of the time blocks. "
    "Stability is the share of refits in which a link keeps its sign and a quarter of its weight."
)
HOW_FAULTS_FOUND = (
    "Each sensor is compared with its closest neighbours. A real event at one sensor alone looks "
    "like a fault, so no reading is replaced until its stretch is accepted."
)
HOW_QUANTITIES_FOUND = (
    "Each sensor's quantity is inferred from its readings, name and unit. Fills, intervals and "
    "means all keep to it."
)


def fault_title(fault: pd.Series, unit: str) -> tuple[str, str]:
    """One row of faults: what it is, and when."""
    start, end = pd.Index([fault["start"], fault["end"]], tupleize_cols=False).astype(str)
    when = f"at {start}" if start == end else f"from {start} to {end}"
    what = fault["kind"] or "fault"
    if what != "stuck" and pd.notna(fault["size"]):
        what += f" of {to_digits(fault['size'], 3):+g} {unit}".rstrip()
    return f"{label_text(fault['sensor'])}: {what}", when


def trust_figures(trust: Trust, unit: str) -> Iterator[tuple[str, str, go.Figure]]:
    """Each chart of the trust check, with its heading and how to read it."""
    yield "Error per sensor", "Lower is better.", figures.sensor_error_figure(trust, unit)
    yield (
        "Error by gap length",
        "Use this to choose the longest gap to fill.",
        figures.gap_error_figure(trust, unit),
    )
    yield (
        "Fills against truth",
        "A perfect fill lies on the dotted line.",
        figures.fill_truth_figure(trust, unit),
    )
    if trust.bounds:
        yield (
            "Do the intervals hold?",
            "Under the dotted line, they are too narrow.",
            figures.coverage_figure(trust),
        )


def how_summarized(means: pd.DataFrame, level: float) -> str:
    """How the figures were made, and why they may differ from those of the filled table."""
    drawn, filled = "mean_lower" in means, means["fills"].any()
    sentences = {
        "Each figure is worked out on many plausible complete tables, and its interval holds "
        f"{100 * level:g}% of them.": drawn,
        "Each figure comes from the filled table, since this method gives no intervals.": not drawn,
        "So where there are fills, a mean or total differs from that of the downloaded table: a "
        "fill is one best guess, mostly the median, while a sum also counts the rare extremes.": (
            drawn and filled
        ),
        "Readings that were set aside as codes or glitches count as gaps here, while the "
        "downloaded table keeps them.": "set_aside" in means,
        "An angle has a circular mean and no total, and its interval passes north where the lower "
        "bound is the higher.": "turn" in means,
        "A meter's total is its rise. A period is partial if the table begins or ends inside it, "
        "or if a gap in it stays empty.": True,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def over_limit(means: pd.DataFrame) -> tuple[str, str] | None:
    """The column of a summary that counts against a limit, and its title; None with no limit."""
    if "limit" not in means or means["limit"].isna().all():
        return None
    counting, limits = "days" if "days_over" in means else "steps", means["limit"].dropna().unique()
    limit = in_full(limits[0]) if len(limits) == 1 else "the limit"
    return f"{counting}_over", f"{counting} over {limit}"


def periods_in(means: pd.DataFrame) -> dict[str, str]:
    """The title of each kind of period in a summary, the shortest first."""
    titles = {"month": "Months", "year": "Years", "all": "Whole table"}
    return {kind: titles[kind] for kind in means["kind"].unique()}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """A table to show: headings in words, labels and times as text, and estimates rounded."""
    shown = table.reset_index(drop=True)
    if "mean" in shown:  # the captions say which choices were made
        one_limit = "limit" in shown and shown["limit"].nunique() < 2
        stated = ["turn", "max_gap", "level", *["limit"] * one_limit]
        shown = rounded_means(shown).drop(columns=stated, errors="ignore")
    else:
        for name in shown.select_dtypes("float").columns.difference(
            ["reading", "time", "start", "end"]
        ):
            shown[name] = shown[name].map(lambda value: to_digits(value, 4))
    for name in shown.columns.intersection(["sensor", "source", "target"]):
        shown[name] = shown[name].astype(object).map(label_text)
    for name in shown.columns.intersection(["time", "start", "end"]):
        shown[name] = shown[name].astype(str)
    return shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
