import numpy as np
import pytest
from playwright.sync_api import expect

import stsrgl
from benchmarks.serving import serve
from stsrgl.data.damage import Damage, damage
from tests.browser.conftest import PATIENCE_MS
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


ENDLESS_RANKING = """
import time
from pathlib import Path

from stsrgl.dashboard.live import studies
from stsrgl.dashboard.live.runs import start_run
from stsrgl.dashboard.live.view import show_run
from stsrgl.scene import Scene


def endless(fit, ended=Path(__file__).with_name("ended")):
    try:
        while True:
            time.sleep(0.05)
            yield 0.5
    finally:
        ended.touch()


studies.stream_ranking = endless
show_run(start_run(Scene("pm10_germany_2003", rows=(0, 40)), "view"))
"""


def test_a_slow_ranking_shows_its_progress_and_can_be_stopped(page, tmp_path):
    (tmp_path / "view.py").write_text(ENDLESS_RANKING)
    with serve(tmp_path / "view.py") as server:
        explore = Explore(page, server.url)
        explore.click("Key sensors")
        expect(explore.part("left")).to_contain_text("Removing each sensor in turn: 50%")
        explore.part("stop").click()
        expect(explore.caption(0)).to_contain_text("drawn")
        expect(explore.part("stop")).to_be_hidden()
        for _ in range(PATIENCE_MS // 100):
            if (tmp_path / "ended").exists():
                break
            page.wait_for_timeout(100)
        assert (tmp_path / "ended").exists()
        page.close()


def test_planted_faults_are_listed_as_caught_or_missed_and_drawn_on_their_series(page, server):
    explore = Explore(page, server + GERMANY + "&method=bsum&max_iter=3&damage.faults=5")
    damaged = germany(faults=5)
    verdicts = damaged.caught(stsrgl.find_faults(damaged.table))
    expect(explore.part("faults")).to_contain_text(f"Caught {verdicts['caught'].sum()} of 5")
    fault = verdicts[verdicts["caught"]].iloc[0]
    explore.click(f"✓ {fault.kind} at {fault.sensor}")
    for words in (fault.sensor, f"planted {fault.kind}, caught", "flagged"):
        expect(explore.part("series")).to_contain_text(words)
