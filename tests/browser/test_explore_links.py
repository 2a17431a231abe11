import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import stsrgl
from stsrgl.data.damage import Damage, damage
from stsrgl.data.synthetic import Synthetic, generate
from tests.browser.actions import download, open_tab
from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser

GRID = "/?data=synthetic&graph.family=grid&graph.sensors=16&graph.steps=120"


@pytest.fixture(scope="module")
def fit():
    return stsrgl.fit(damage(generate(Synthetic("grid", 16, 120)).values, Damage()).table)


def side_by_side(fit):
    """The edges between neighbours in a row of the grid, which no other edge crosses."""
    source, target = (fit.table.columns.get_indexer(fit.edges[end]) for end in ("source", "target"))
    return fit.edges.assign(first=source)[(target == source + 1) & (target % 4 > 0)]


def test_an_edge_under_the_pointer_gives_its_chance(page, server, fit):
    explore, edge = Explore(page, server + GRID), side_by_side(fit).sort_values("chance").iloc[0]
    explore.hover_edge(int(edge["first"]), int(edge["first"]) + 1)
    said = f"{edge.source} — {edge.target}: {edge.chance:.0%} chance of being real"
    expect(explore.part("tip")).to_contain_text(said)


def test_the_share_of_false_links_acts_with_no_refit_and_is_in_the_address(page, server, fit):
    explore = Explore(page, server + GRID)
    run, loose = explore.live.get_attribute("data-run"), len(fit.with_false_share(0.5).edges)
    expect(explore.caption(0)).to_contain_text(f" {len(fit.edges)} edges")
    page.get_by_role("slider", name="Share of false links").press("End")
    assert loose > len(fit.edges)
    expect(explore.caption(0)).to_contain_text(f" {loose} edges")
    expect(page).to_have_url(re.compile(r"false_share=0\.5"))
    assert explore.live.get_attribute("data-run") == run


def test_links_are_forbidden_and_required_by_clicking_and_go_into_the_saved_run(
    page, server, fit, tmp_path
):
    explore, edge = Explore(page, server + GRID), side_by_side(fit).iloc[0]
    ends, name = (int(edge["first"]), int(edge["first"]) + 1), f"{edge.source} -- {edge.target}"
    page.mouse.click(*explore.hover_edge(*ends))
    explore.refit(lambda: explore.click("Forbid"))
    explore.hover_edge(*ends)
    expect(explore.part("tip")).to_contain_text("forbidden by you")

    explore.click_point("right", 0)
    expect(explore.caption(1)).to_contain_text("Led by")
    page.keyboard.down("Shift")
    explore.click_point("right", 15)
    page.keyboard.up("Shift")
    expect(explore.part("picked")).to_contain_text("s01 → s16: no link")
    explore.refit(lambda: explore.click("Require"))
    expect(explore.caption(1)).to_contain_text("Led by s01")
    expect(page).to_have_url(re.compile("require="))
    query = parse_qs(urlsplit(page.url).query)
    assert (query["forbid"], query["require"]) == ([name], ["s01 -> s16"])

    page.get_by_role("link", name="Results").click()
    open_tab(page, "Download")
    saved = stsrgl.load(download(page, "Saved run", tmp_path))
    assert (saved.settings.forbid, saved.settings.require) == (name, "s01 -> s16")
    assert not saved.undirected.has_edge(edge.source, edge.target)
    assert saved.directed.has_edge("s01", "s16")
