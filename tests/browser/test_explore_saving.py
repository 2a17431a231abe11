from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from stsrgl.figures import theme
from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser

GRID = "/?data=synthetic&graph.family=grid&graph.sensors=16&graph.steps=200&method=bsum&max_iter=9"
SVG = "{http://www.w3.org/2000/svg}"


def test_each_figure_is_saved_as_vectors_and_as_a_sharp_picture(page, server):
    explore = Explore(page, server + GRID)
    explore.click("True graphs")
    expect(explore.caption(0)).to_contain_text("All 24 edges")
    graph = ElementTree.parse(explore.save("left.svg")).getroot()
    assert "True edges" in "".join(graph.itertext())
    assert sum(path.get("stroke") == theme.POSITIVE for path in graph.iter(f"{SVG}path")) == 24
    assert not list(graph.iter(f"{SVG}image"))

    series = ElementTree.parse(explore.save("series.svg")).getroot()
    [fills] = [path for path in series.iter(f"{SVG}path") if path.get("fill") == theme.FILL]
    assert fills.get("d").count("A") == 2 * len(explore.series("fill"))  # half circles
    assert "Objective" in "".join(
        ElementTree.parse(explore.save("curves.svg")).getroot().itertext()
    )

    with Image.open(explore.save("right.png")) as picture:
        assert picture.width > 3 * explore.part("right").bounding_box()["width"]
        assert (np.asarray(picture.convert("RGB")) < 200).any(axis=2).mean() > 0.01


def test_the_saved_view_plays_and_scrubs_with_no_server(page, new_page, fresh_server, tmp_path):
    name = "</script><!--<b>é</b>"
    walk = np.random.default_rng(0).normal(size=(100, 3)).cumsum(axis=0)
    (tmp_path / "odd").mkdir()
    days = pd.date_range("2020-01-01", periods=100, name="time")
    pd.DataFrame(walk, days, ["a", name, "c"]).to_csv(tmp_path / "odd" / "values.csv")
    (tmp_path / "odd" / "about.toml").write_text(f"title = '{name}'", encoding="utf-8")
    url = fresh_server(STSRGL_DATA=str(tmp_path)) + "/?data=odd&method=bsum&max_iter=9&tol=0"
    live = Explore(page, url)
    text = live.save("view.html").read_text(encoding="utf-8")

    alone, requests = new_page(offline=True), []
    alone.on("request", lambda request: requests.append(request.url))
    saved = Explore(alone, "about:blank", wait=False)
    alone.set_content(text)
    expect(saved.part("series")).to_contain_text(name)
    assert alone.title() == name
    last = saved.series("fill")
    assert last == live.series("fill")
    saved.part("scrub").press("Home")
    expect(saved.part("position")).to_have_text("Iteration 1")
    assert saved.series("fill") != last
    saved.click("Play")
    expect(saved.part("position")).to_have_text("Iteration 9")
    assert saved.series("fill") == last
    assert not [each for each in requests if not each.startswith(("data:", "about:"))]
