"""The verdict at the top of the page, and the tabs that show the checks."""

from itertools import zip_longest

import pandas as pd
import streamlit as st

from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.results import work
from stsrgl.dashboard.results.series import sensor_field
from stsrgl.dashboard.results.work import Checks
from stsrgl.dashboard.text import plain
from stsrgl.experiments.bootstrap import check_testable
from stsrgl.experiments.trust import Trust
from stsrgl.export import wording
from stsrgl.export.naming import named, named_checks
from stsrgl.figures.checks import autocorrelation_figure, stability_figure
from stsrgl.figures.summaries import period_figure
from stsrgl.figures.trust import titled

_MOST_ROWS = 5000
_REFITS = (10, 20, 50, 100, 200)
_NO_FILLS = "This method learns graphs only, so it has no fills."


def headline(checks: Checks) -> None:
    results = checks.results
    trust = results.trust
    if "trust" not in checks.jobs:
        st.info(_NO_FILLS)
        return
    if isinstance(trust, Trust):
        doubtful = trust.interpolation_wins or trust.intervals_too_narrow
        show, icon = (st.warning, "warning") if doubtful else (st.success, "check_circle")
        verdict = f"{trust.verdict(results.run.dataset.unit)} {trust.coverage_verdict()}"
        show(plain(verdict), icon=f":material/{icon}:")
    elif trust:
        st.warning(plain(f"Not checked: {trust}"), icon=":material/warning:")
    else:
        work.follow(checks.jobs["trust"])


def errors(checks: Checks) -> None:
    trust = named_checks(checks.results).trust
    if not isinstance(trust, Trust):
        st.caption("The charts appear here once the fills have been checked on hidden readings.")
        return
    charts = wording.trust_figures(trust, checks.results.run.dataset.unit)
    for pair in zip_longest(charts, charts):
        for column, (title, caption, figure) in zip(
            st.columns(2), filter(None, pair), strict=False
        ):
            with column:
                st.markdown(f"**{title}** :gray[{caption}]")
                chart(figure, key=f"results.{title}")
    st.caption(wording.HOW_CHECKED)
    if trust.by_variable is not None:
        show_table(trust.by_variable.reset_index())
    with st.expander("Error per sensor, as a table"):
        show_table(trust.by_sensor.reset_index())


def means(checks: Checks) -> None:
    results = checks.results
    summary, dataset = results.means, results.run.dataset
    if summary is None:
        if job := checks.jobs.get("means"):
            work.follow(job)
        else:
            st.caption(_NO_FILLS)
        return
    periods = wording.periods_in(summary)
    left, right = st.columns(2)
    with left:
        sensor = dataset.values.columns[sensor_field(results.run)]
    # Kept while the means are worked out again, when this input is not drawn.
    kind = right.radio(
        "Period",
        list(periods),
        format_func=periods.__getitem__,
        horizontal=True,
        key="results.period",
        persist_state="session",
    )
    of_kind = summary[summary["kind"] == kind].drop(columns="kind")
    rows = of_kind[of_kind["sensor"].isin([sensor])]
    unit, over = dataset.measurands().at[sensor, "unit"], wording.over_limit(rows)
    titles = {"mean": "Mean", "total": "Total"} | ({over[0]: over[1].capitalize()} if over else {})
    drawn = [column for column in titles if rows[column].notna().any()]
    for place, column in zip(st.columns(max(len(drawn), 1)), drawn, strict=False):
        with place:
            figure = period_figure(rows, column, titled(titles[column], unit))
            chart(figure, key=f"results.{column}")
    hint = "" if over else " To count the days over a limit, enter it in the sidebar."
    st.caption(wording.how_summarized(summary, results.options.level) + hint)
    show_table(named(of_kind, dataset))


def diagnostics(checks: Checks) -> None:
    found = named_checks(checks.results).diagnostics
    if found is None:
        work.follow(checks.jobs["diagnostics"])
        return
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Is A stable?**  \n" + plain(found.stability_verdict()))
        st.markdown("**Are the residuals white?**  \n" + plain(found.whiteness_verdict()))
        if found.whiteness and not found.whiteness.p_values.empty:
            chart(autocorrelation_figure(found.whiteness), key="results.whiteness")
    with right:
        st.markdown("**Suspicious readings**  \n" + plain(found.suspicious_verdict()))
        if found.suspicious is not None and not found.suspicious.empty:
            show_table(found.suspicious)


def stability(checks: Checks) -> None:
    run, job = checks.results.run, checks.jobs.get("stability")
    found = named_checks(checks.results).stability
    check_testable(run.fit.method, len(run.fit.table))
    st.caption(wording.HOW_RESAMPLED)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        refits = st.selectbox("Refits", _REFITS, index=1, width=120)
        st.button(
            "Run the bootstrap",
            type="primary",
            disabled=bool(job and job.active),
            on_click=work.start_bootstrap,
            args=(run, refits),
        )
    if job and (found is None or job.status != "done"):
        work.follow(job)
    if found is None:
        return
    st.markdown(plain(found.verdict()))
    chart(stability_figure(found), key="results.stability")
    lists = found.between_sensors
    for column, (name, links) in zip(st.columns(len(lists)), lists.items(), strict=True):
        with column:
            st.markdown(f"**{name.capitalize()}**")
            order = ["stability", "weight"]
            shown = links.sort_values(order, key=abs, ascending=False)
            show_table(shown.drop(columns="partial_correlation", errors="ignore"))


def show_table(table: pd.DataFrame) -> None:
    shown = wording.readable(table.head(_MOST_ROWS))
    formats = {
        name: st.column_config.NumberColumn(format="percent" if share else "%.12g")
        for name in shown.select_dtypes("float")
        for share in [name in ("Coverage", "Stability", "Chance")]
    }
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")
    if len(table) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,} of {len(table):,} rows. The download has them all.")
