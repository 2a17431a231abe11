import numpy as np
import pytest
from playwright.sync_api import expect

import stsrgl
from stsrgl.data.damage import Damage, damage
from tests.browser.explore_page import Explore
from tests.experiments.test_over_time import CHAIN, gappy, stretch

pytestmark = pytest.mark.browser

GERMANY = "/?data=pm10_germany_2003&rows=0-150"


def germany(**changes):
    return damage(stsrgl.sample("pm10_germany_2003").values[:150], Damage(**changes))


def test_the_graphs_play_over_time_and_two_periods_show_what_differs(page, fresh_server, tmp_path):
    rng = np.random.default_rng(0)
    halves = [stretch(800, [*CHAIN, edge], [], rng) for edge in ("aj", "ej")]
    (tmp_path / "switch").mkdir()
    gappy(np.vstack(halves), rng).rename_axis("step").to_csv(tmp_path / "switch" / "values.csv")
    url = fresh_server(STSRGL_DATA=str(tmp_path)) + "/?data=switch&damage.sampling_rate=1"
    explore = Explore(page, url)
    explore.click("Graphs over time")
    expect(explore.part("position")).to_have_text("0 to 399")
    first = explore.drawing(0)
    explore.click("Play")
    expect(explore.part("position")).to_have_text("1200 to 1599")
    assert explore.drawing(0) != first

    explore.part("against").select_option("0")
    expect(explore.part("verdict")).to_have_text("2 edges differ by more than chance.")
    expect(page.locator(".pair h3 small")).to_have_text(["0 to 399", "1200 to 1599"])
    expect(explore.caption(1)).to_have_text("1 higher here1 lower here")
    explore.part("scrub").press("Home")
    expect(explore.part("verdict")).to_contain_text("No single edge differs")
    explore.part("steps").select_option("800")
    expect(explore.part("position")).to_have_text("0 to 799")


def test_the_ranking_is_on_the_map_and_a_bar_opens_its_sensor(page, server):
    explore = Explore(page, server + GERMANY)
    ranking = stsrgl.rank_sensors(stsrgl.fit(germany().table)).dropna()
    explore.click("Key sensors")
    expect(explore.part("right").locator(".ytick").last).to_have_text(f"1. {ranking.index[0]}")
    colours = explore.part("left").evaluate("plot => plot.data[0].marker.color")
    assert colours == pytest.approx(list(1 - ranking["rebuilt"]))
    explore.part("right").locator(".bars .point").first.click(force=True)
    expect(explore.part("series")).to_contain_text(ranking.index[0])


def test_planted_faults_are_listed_as_caught_or_missed_and_drawn_on_their_series(page, server):
    explore = Explore(page, server + GERMANY + "&method=bsum&max_iter=3&damage.faults=5")
    damaged = germany(faults=5)
    verdicts = damaged.caught(stsrgl.find_faults(damaged.table))
    expect(explore.part("faults")).to_contain_text(f"Caught {verdicts['caught'].sum()} of 5")
    fault = verdicts[verdicts["caught"]].iloc[0]
    explore.click(f"✓ {fault.kind} at {fault.sensor}")
    for words in (fault.sensor, f"planted {fault.kind}, caught", "flagged"):
        expect(explore.part("series")).to_contain_text(words)
