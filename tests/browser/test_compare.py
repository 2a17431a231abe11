import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from stsrgl.data.synthetic import Synthetic, generate
from tests.browser.actions import download, give

pytestmark = pytest.mark.browser

SMALL = "/compare?data=synthetic&graph.sensors=10&graph.steps=120"


def choose(page, name):
    page.get_by_role("radio", name=name).click()


def test_a_comparison_finishes_without_a_click(page, server, tmp_path):
    page.goto(server + SMALL)
    expect(page.get_by_text("Closest on the hidden readings")).to_be_visible()
    expect(page.get_by_text("Hidden truth")).to_be_visible()
    expect(page.get_by_text("have yet to finish")).to_have_count(0)
    expect(page.get_by_role("button", name="Stop", exact=True)).to_have_count(0)
    rows = pd.read_csv(download(page, "rows as CSV", tmp_path))
    assert rows["mae"].count() == len(rows) >= 3


def test_an_uploaded_graph_is_scored_against(page, server):
    sensors = generate(Synthetic(sensors=10)).values.columns
    page.goto(server + SMALL)
    choose(page, "Undirected graph")
    expect(page.get_by_text("Closest to the known graph")).to_be_visible()
    page.get_by_test_id("stSidebar").get_by_text("Known graph").click()
    edges = f"source,target\n{sensors[0]},{sensors[1]}\n{sensors[1]},{sensors[2]}\n"
    give(page, "![](x).csv", edges)
    expect(page.get_by_role("button", name="Remove ![](x).csv")).to_be_visible()
    expect(page.get_by_text("2 edges", exact=True)).to_be_visible()


def test_a_stopped_sweep_keeps_its_curves_and_rows(page, server, tmp_path):
    page.goto(server + SMALL)
    choose(page, "Sweep")
    page.get_by_role("spinbutton", name="Seeds").fill("50")
    page.get_by_role("button", name="Run sweep").click()
    progress = page.get_by_text(re.compile(r"of \d00 results")).inner_text()
    expect(page.get_by_text("Error, lower is better")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_text("Stopped before the end.")).to_be_visible()
    expect(page.get_by_text("Error, lower is better")).to_be_visible()
    rows = pd.read_csv(download(page, "rows as CSV", tmp_path))
    assert 0 < rows["mae"].count() == len(rows) < int(progress.split()[-2])

    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_visible()
    expect(page.get_by_text("Error, lower is better")).to_be_visible()


def test_a_growing_curve_is_redrawn_in_place(page, server):
    page.goto(server + SMALL + "&compare.view=Sweep&compare.seeds=49")
    page.get_by_role("button", name="Run sweep").click()
    curves = page.locator(".st-key-compare-curves-0 .js-plotly-plot")
    first = curves.element_handle()
    drawn = first.evaluate("plot => JSON.stringify(plot.data)")
    page.wait_for_function(
        "([plot, drawn]) => !plot.isConnected || JSON.stringify(plot.data) !== drawn",
        arg=[first, drawn],
    )
    assert curves.evaluate_all("(all, first) => all.map((plot) => plot === first)", first) == [True]


def test_a_refused_edge_list_is_not_replaced_by_another_graph(page, server):
    page.goto(server + "/compare?data=synthetic&graph.sensors=8&graph.steps=60")
    page.get_by_role("radio", name="Undirected graph").click()
    verdict = page.get_by_text("Closest to the known graph")
    expect(verdict).to_be_visible()
    page.get_by_test_id("stSidebar").get_by_text("Known graph").click()
    give(page, "edges.csv", "source,target\ns1,nowhere\n")
    expect(page.get_by_text("edges.csv was refused")).to_be_visible()
    expect(verdict).to_have_count(0)
    give(page, "edges.csv", ",source,target\n0,s1,s2\n1,s2,s3\n")
    expect(page.get_by_text("Read 2 edges between 3 sensors")).to_be_visible()
    expect(verdict).to_be_visible()


def test_a_stopped_comparison_starts_over(page, server):
    page.goto(f"{server}/compare?data=synthetic&graph.sensors=100&graph.steps=2000")
    stop = page.get_by_test_id("stMain").get_by_role("button", name="Stop", exact=True)
    stop.click()
    page.get_by_role("button", name="Start over").click()
    expect(stop).to_be_visible()
    expect(page.get_by_text("Stopped before the end.")).to_have_count(0)


def test_the_choices_survive_a_reload(page, server):
    page.goto(server + SMALL + "&compare.methods.undirected=cgl&compare.methods.undirected=magic")
    choose(page, "Undirected graph")
    expect(page.get_by_role("alert")).to_contain_text("cannot include 'magic'")
    page.get_by_text("Tuning, settings and equations").click()
    page.get_by_text("Set by hand").click()
    expect(page).to_have_url(re.compile("by_hand"))
    page.get_by_role("tabpanel").get_by_role("slider").first.press("End")
    expect(page).to_have_url(re.compile(r"compare\.cgl\."))
    choose(page, "Sweep")
    page.get_by_role("spinbutton", name="Seeds").fill("1")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("seeds=1"))

    page.reload()
    expect(page.get_by_role("spinbutton", name="Seeds")).to_have_value("1")
    expect(page.get_by_role("radio", name="Undirected graph")).to_be_checked()
    choose(page, "Side by side")
    expect(page.get_by_text("Closest to the known graph: CGL")).to_be_visible()
