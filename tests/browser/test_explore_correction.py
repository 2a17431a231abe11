import pytest
from playwright.sync_api import expect

from tests.browser.explore_page import Explore
from tests.dashboard.shops import shop_visits

pytestmark = pytest.mark.browser


def test_the_correction_steps_the_error_down_and_switches_off_with_no_refit(
    page, fresh_server, tmp_path
):
    (tmp_path / "shops").mkdir()
    shop_visits(days=100).to_csv(tmp_path / "shops" / "values.csv")
    explore = Explore(page, fresh_server(STSRGL_DATA=str(tmp_path)) + "/?data=shops")
    run, fills = explore.live.get_attribute("data-run"), explore.series("fill")
    corrected, linear = explore.score("mae"), explore.score("linear")
    assert corrected < 0.9 * linear
    curve = explore.part("curves").evaluate("p => [...p.data.find((t) => t.name == 'error').y]")
    assert curve[-2:] == pytest.approx([linear, corrected], rel=0.01)

    explore.click("Correction")
    expect(explore.part("series")).not_to_contain_text("90% band")
    assert explore.score("mae") == linear
    assert explore.series("fill") != fills
    explore.click("Correction")
    expect(explore.part("series")).to_contain_text("90% band")
    assert explore.series("fill") == fills
    explore.click_point("series", 20, "fill")
    expect(explore.part("seriesNote")).to_contain_text("and the learned correction")
    assert explore.live.get_attribute("data-run") == run
