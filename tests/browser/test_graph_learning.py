import pytest
from playwright.sync_api import expect

import stsrgl
from stsrgl.dashboard.graph_learning.book import Moons, two_moons
from stsrgl.methods.registry import BOOK_FAMILIES, METHODS

pytestmark = pytest.mark.browser


def test_the_page_opens_on_two_moons_that_come_apart(page, server):
    page.goto(server + "/graph_learning")
    expect(page.get_by_text("in 2 components. No edge joins different groups.")).to_be_visible()
    expect(page.get_by_text("Upper moon")).to_be_visible()


def test_the_market_is_drawn_under_both_penalties(page, server):
    page.goto(server + "/graph_learning")
    page.get_by_role("radio", name="Three-sector market").click()
    expect(page.get_by_text("of 1,770 possible")).to_have_count(1)
    page.get_by_role("radio", name="ℓ1 against reweighted ℓ1").click()
    expect(page.get_by_text("of 1,770 possible")).to_have_count(2)
    expect(page.get_by_text("Consumer staples")).to_have_count(2)


def test_log_returns_of_a_table_that_is_not_prices_get_a_sentence(page, server):
    page.goto(server + "/graph_learning?data=synthetic&graph.sensors=10&graph.steps=100")
    expect(page.get_by_text("of 45 possible")).to_be_visible()
    page.get_by_text("Turn prices into log-returns").click()
    expect(page.get_by_text("Log-returns need prices above zero")).to_be_visible()


def test_two_moons_offers_only_the_methods_that_can_take_points(page, server):
    page.goto(server + "/graph_learning")
    page.get_by_role("combobox", name="Method").click()
    expect(page.get_by_role("option", name="Laplacian GLASSO")).to_be_attached()
    moons = two_moons(Moons()).values
    for name, method in METHODS.items():
        if method.family in BOOK_FAMILIES:
            try:
                next(stsrgl.stream(moons, name, standardize=False))
                offered = 1
            except stsrgl.InputError:
                offered = 0
            expect(page.get_by_role("option", name=method.title, exact=True)).to_have_count(offered)
