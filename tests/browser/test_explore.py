import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import stsrgl
from stsrgl.api import configure
from stsrgl.dashboard.widgets import slider_stops
from stsrgl.data.damage import Damage, damage
from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser

GERMANY = "/?data=pm10_germany_2003&rows=0-150"
QUICK = GERMANY + "&method=bsum&max_iter=40"
SLOW = "/?data=synthetic&graph.sensors=200&graph.steps=3000&method=bsum&max_iter=1000&tol=0"


def test_it_opens_on_a_finished_example_with_both_graphs_on_the_first_screen(page, server):
    explore = Explore(page, server)
    for side in ("left", "right"):
        expect(explore.part(side)).to_be_in_viewport(ratio=1)
        expect(explore.part(side).locator(".point")).to_have_count(144)
    assert explore.score("mae") < explore.score("interpolation")


_NOTE_ITERATIONS = """
window.shown = [];
new MutationObserver(() => {
  const [number] = document.querySelector("[data-is=position]")?.textContent.match(/\\d+/) ?? [];
  const error = document.querySelector("[data-score=mae] b")?.textContent;
  if (number && Number(number) !== shown.at(-1)?.[0]) shown.push([Number(number), error]);
}).observe(document, { subtree: true, childList: true });
"""


def iterations_seen(page, url):
    """The number and the error of each iteration that a visitor is shown, until all is at rest."""
    page.add_init_script(_NOTE_ITERATIONS)
    Explore(page, url)
    return page.evaluate("shown")


def test_a_first_visit_shows_the_convergence_even_if_the_fit_is_over(new_page, fresh_server):
    url = fresh_server()
    first, second = (iterations_seen(new_page(), url) for _ in range(2))
    assert first[0] == second[0] and first[-1] == second[-1]
    assert second[0][0] == 1 and float(second[0][1]) > float(second[-1][1])
    assert len(second) > 2 and second == sorted(second)
    assert iterations_seen(new_page(reduced_motion="reduce"), url) == second[-1:]


def test_the_default_method_shows_its_choices_and_its_uncertainty(page, server):
    explore = Explore(page, server + GERMANY)
    table = damage(stsrgl.sample("pm10_germany_2003").values[:150], Damage()).table
    noise = stsrgl.fit(table).settings.noise
    slider = page.get_by_role("slider", name="Noise σ")
    expect(slider).to_have_attribute("aria-valuetext", f"{noise:.3g}")
    expect(explore.part("series")).to_contain_text("90% band")

    explore.click_point("series", 5, "fill")
    expect(explore.part("seriesNote")).to_contain_text("leaned most on")
    explore.click("Draw another fill")
    expect(explore.part("series")).to_contain_text("draw")
    assert explore.series("draw") != explore.series("fill")

    explore.slide("Arrow penalty", "End")
    expect(slider).to_have_attribute("aria-valuetext", f"{noise:.3g}")
    explore.refit(page.get_by_text("Algorithm 1", exact=True).click)
    expect(page.get_by_role("slider", name="Damping")).to_be_visible()
    expect(explore.part("series")).not_to_contain_text("90% band")


def test_a_slider_changes_the_result_to_the_cold_fit_that_its_link_gives(page, new_page, server):
    explore = Explore(page, server + QUICK)
    arrows = explore.score("arrows")
    explore.slide("Arrow penalty", "ArrowRight")
    assert explore.score("arrows") < arrows
    expect(page).to_have_url(re.compile("alpha1=30"))

    table = damage(stsrgl.sample("pm10_germany_2003").values[:150], Damage()).table
    fit = stsrgl.fit(table, "bsum", max_iter=40, alpha1=30)
    shown = explore.series("signal")
    assert (np.abs(fit.denoised.to_numpy().T - shown).max(axis=1) < 1e-3).sum() == 1
    assert Explore(new_page(), page.url).series("signal") == shown


def test_scrubbing_and_playing_need_no_server_and_keep_the_zoom(page, server):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    explore = Explore(page, server + QUICK)
    explore.drag("left", 0.35, 0.65)
    expect(explore.part("unzoom")).to_be_visible()
    zoom = explore.part("right").evaluate("plot => plot.layout.xaxis.range")
    final, before = (explore.drawing(0), explore.series("fill")), len(sent)

    explore.part("scrub").press("Home")
    expect(explore.part("position")).to_have_text("Iteration 1")
    assert explore.drawing(0) != final[0]
    assert explore.series("fill") != final[1]
    explore.click("Step forward")
    expect(explore.part("position")).to_have_text("Iteration 2")
    explore.click("Play")
    expect(explore.part("position")).to_have_text("Iteration 40")
    assert explore.series("fill") == final[1]
    assert explore.part("right").evaluate("plot => plot.layout.xaxis.range") == zoom
    assert len(sent) <= before + 1  # the receipt for the last reply may still have been on its way


def test_stop_ends_a_run_and_a_moved_slider_starts_the_next(page, server):
    explore = Explore(page, server + SLOW, wait=False)
    expect(explore.part("position")).to_contain_text("Iteration")
    explore.click("Stop")
    expect(explore.live).to_have_attribute("data-state", "cancelled")
    assert int(explore.part("position").inner_text().split()[1]) < 1000
    explore.click("Run again")
    expect(explore.live).to_have_attribute("data-state", "running")
    explore.slide("Iteration limit", "Home")
    expect(explore.part("position")).to_have_text("Iteration 1")


def test_a_clicked_sensor_lights_up_opens_its_series_and_can_be_poked(page, server):
    explore = Explore(page, server + QUICK)
    explore.click_point("right", 0)
    expect(explore.part("series")).to_contain_text("DESH001")
    expect(explore.caption(0)).to_contain_text("Moves with")
    expect(explore.caption(1)).to_contain_text(re.compile("Led by .* Leads"))
    explore.click("Poke")
    expect(explore.caption(1)).to_contain_text("after poking DESH001")
    explore.slide("Edge penalty", "ArrowRight")
    expect(explore.part("series")).to_contain_text("DESH001")
    expect(explore.caption(0)).to_contain_text("Moves with")


def test_a_dragged_stretch_is_knocked_out_filled_and_restored(page, server):
    explore = Explore(page, server + QUICK)
    fills = len(explore.series("fill"))
    explore.refit(lambda: explore.drag("series", 0.3, 0.6))
    assert len(explore.series("fill")) > fills + 20
    expect(page).to_have_url(re.compile("out="))
    explore.refit(lambda: explore.click("Restore"))
    assert len(explore.series("fill")) == fills


def test_a_knock_out_holds_the_chosen_settings_and_restore_ends_its_explanation(page, server):
    explore = Explore(page, server + "/?data=pm10_germany_2003&rows=0-100&damage.sampling_rate=1")
    sliders = page.get_by_test_id("stSidebar").get_by_role("slider")
    expect(page.get_by_role("slider", name="Noise σ")).not_to_have_attribute(
        "aria-valuetext", "auto"
    )
    read = "all => all.map((each) => each.ariaValueText)"
    chosen, arrows = sliders.evaluate_all(read), explore.score("arrows")
    real_gaps = set(explore.series("fill", "x"))
    explore.refit(lambda: explore.drag("series", 0.2, 0.8))
    assert sliders.evaluate_all(read) == chosen
    assert explore.score("arrows") == pytest.approx(arrows, rel=0.2)

    knocked = [at for at, x in enumerate(explore.series("fill", "x")) if x not in real_gaps]
    explore.click_point("series", knocked[5], "fill")
    expect(explore.part("seriesNote")).to_contain_text("leaned most on")
    explore.refit(lambda: explore.click("Restore"))
    expect(explore.part("seriesNote")).to_contain_text("Click a blue fill")


def test_the_field_plays_over_time_and_views_do_not_refit(page, server):
    explore = Explore(page, server + QUICK)
    run = explore.live.get_attribute("data-run")
    explore.click("Matrices")
    expect(page.locator(".pair .hm image")).to_have_count(2)
    explore.click("Field over time")
    expect(explore.part("position")).to_have_text("2003-01-01")
    explore.click("Step forward")
    expect(explore.part("position")).to_have_text("2003-01-02")
    gappy, recovered = (explore.part(side).locator(".point").count() for side in ("left", "right"))
    assert gappy < recovered == 53
    assert explore.live.get_attribute("data-run") == run


def test_a_newcomer_tunes_the_arrow_penalty_on_a_synthetic_graph(page, server):
    explore = Explore(page, server + QUICK + "&graph.sensors=30&graph.steps=500")
    page.get_by_role("combobox", name="Data").click()
    explore.refit(page.get_by_role("option", name="Synthetic").click)
    explore.slide("Arrow penalty", "Home")
    loose = explore.score("transition_f")
    explore.click("Pin this run")
    expect(explore.part("pin")).to_have_text("Unpin")

    page.get_by_text("Show its effect").nth(1).click()
    curve = page.get_by_test_id("stSidebar").locator(".js-plotly-plot")
    expect(curve.locator(".scatterlayer .trace").last.locator(".point")).to_have_count(7)
    values, scores = curve.evaluate("p => [p.data.at(-1).x, p.data.at(-1).y]")
    best = values[int(np.argmax(scores))]
    for _ in range(slider_stops(configure("bsum").declarations()["alpha1"]).index(best)):
        url = page.url
        page.get_by_role("slider", name="Arrow penalty").press("ArrowRight")
        expect(page).not_to_have_url(url)
    expect(page.locator("[data-score=transition_f] b")).to_have_text(f"{max(scores):.3g}")
    explore.settle()
    assert explore.score("transition_f") > loose
    expect(page.locator("[data-score=transition_f]")).to_contain_text("better")

    explore.click("Since the pin")
    expect(explore.caption(1)).to_contain_text(re.compile(r"[1-9][\d,]* lost"))
    explore.click("Found and missed")
    expect(explore.caption(1)).to_contain_text(re.compile("found.*missed.*false"))
    explore.click("True graphs")
    expect(page.get_by_role("heading", name="True arrows")).to_be_visible()


def test_a_long_series_is_thinned_until_zoomed_and_names_stay_text(page, fresh_server, tmp_path):
    name = "<b>x</b> ![](http://127.0.0.1:1/a.png) :smile:"
    walk = np.random.default_rng(0).normal(size=(20_000, 3)).cumsum(axis=0)
    hours = pd.date_range("2020-01-01", periods=len(walk), freq="h", name="time")
    (tmp_path / "long").mkdir()
    pd.DataFrame(walk, hours, ["a", name, "c"]).to_csv(tmp_path / "long" / "values.csv")
    (tmp_path / "long" / "about.toml").write_text(f"title = '{name}'")
    url = fresh_server(STSRGL_DATA=str(tmp_path))
    explore = Explore(page, url + "/?data=long&method=bsum&max_iter=3")

    expect(explore.part("series")).to_contain_text(name)
    assert name in page.locator("strong").last.inner_text().replace("\u2060", "")
    expect(explore.part("seriesNote")).to_contain_text("of 20,000 steps")
    explore.click("Zoom")
    expect(page.get_by_role("button", name="Zoom", exact=True)).to_have_attribute(
        "aria-pressed", "true"
    )
    explore.drag("series", 0.5, 0.54)
    expect(explore.part("seriesNote")).not_to_contain_text("zoom in for the rest")
    assert set(pd.to_datetime(explore.series("signal", "x")).diff()[1:]) == {pd.Timedelta(hours=1)}


def test_in_another_time_zone_a_dot_keeps_its_date_and_lies_where_it_is_hovered(new_page, server):
    link = "/?data=us_stations_2025&rows=0-20&method=bsum&max_iter=5"
    explore = Explore(new_page(timezone_id="Asia/Tokyo"), server + link)
    x, y = explore.hover_point("series", 3, "reading")
    expect(explore.part("series").locator(".hovertext")).to_contain_text(re.compile(r", 2025read"))
    opacity = """(canvas, [x, y]) => {
      const box = canvas.getBoundingClientRect();
      return canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data[3];
    }"""
    assert explore.part("backdrop").evaluate(opacity, [x, y]) == 255


def test_nonsense_in_a_link_falls_back_with_a_notice(page, server):
    Explore(page, server + QUICK + "&graph.steps=999999&sensor=nobody&alpha1=lots")
    for said in ("at most", "no sensor 'nobody'", "alpha1 must be"):
        expect(page.get_by_role("alert")).to_contain_text(said)


def test_settings_that_cannot_work_get_a_sentence(page, server):
    explore = Explore(page, server + QUICK + "&sensor=DESH001", wait=False)
    expect(explore.part("status")).to_contain_text("This method needs 2")
