"""The Explore page, as a visitor handles it."""

from playwright.sync_api import expect

from tests.browser.actions import idle

SETTLED = '.live[data-state="done"][data-settled="true"]'

_POINT = """([name, role, id]) => {
  const plot = document.querySelector(`[data-is=${name}]`), box = plot.getBoundingClientRect();
  const trace = plot.data.find((each) => (role ? each.meta.role == role : each.customdata));
  const at = role ? id : trace.customdata.indexOf(id), { xaxis, yaxis } = plot._fullLayout;
  const along = (axis, values) => axis._offset + axis.d2p(values[at]);
  return [box.x + along(xaxis, trace.x), box.y + along(yaxis, trace.y)];
}"""


class Explore:
    def __init__(self, page, url, wait=True):
        self.page, self.live = page, page.locator(".live")
        page.goto(url)
        if wait:
            self.settle()

    def part(self, name):
        return self.page.locator(f"[data-is={name}]")

    def settle(self):
        expect(self.page.locator(SETTLED)).to_be_visible()
        idle(self.page)  # the sidebar follows the picture, and may replace its sliders

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def refit(self, act):
        """Do something that starts a new run, and wait for its result."""
        before = self.live.get_attribute("data-run")
        act()
        expect(self.live).not_to_have_attribute("data-run", before)
        self.settle()

    def slide(self, label, key):
        self.refit(lambda: self.page.get_by_role("slider", name=label).press(key))

    def score(self, name):
        return float(self.page.locator(f"[data-score={name}] b").inner_text().replace(",", ""))

    def caption(self, side):
        return self.page.locator(".pair figcaption").nth(side)

    def drawing(self, side):
        return self.page.locator(".pair canvas").nth(side).evaluate("canvas => canvas.toDataURL()")

    def series(self, role, axis="y"):
        read = (
            "(plot, [role, axis]) => [...plot.data.find((t) => t.meta.role == role)?.[axis] ?? []]"
        )
        return self.part("series").evaluate(read, [role, axis])

    def hover_point(self, plot, number, role=None):
        """Point at a sensor's dot, or the numbered point of a series trace."""
        self.part(plot).scroll_into_view_if_needed()
        x, y = self.page.evaluate(_POINT, [plot, role, number])
        # Plotly clicks the point that it has labelled, and the last one's label lingers for 50 ms.
        label = self.part(plot).locator(".hovertext")
        self.page.mouse.move(0, 0)
        expect(label).to_have_count(0)
        self.page.mouse.move(x, y)
        expect(label).to_be_visible()
        return x, y

    def hover_edge(self, source, target):
        """Point half-way between two sensors in the left graph."""
        ends = [self.page.evaluate(_POINT, ["left", None, end]) for end in (source, target)]
        middle = [(start + end) / 2 for start, end in zip(*ends, strict=True)]
        self.page.mouse.move(*middle)
        expect(self.part("tip")).to_be_visible()
        return middle

    def save(self, choice):
        """The path of the file that a choice in the Save menu downloads."""
        self.settle()
        with self.page.expect_download() as download:
            self.page.get_by_label("Save").select_option(choice)
        return download.value.path()

    def click_point(self, *point, **role):
        self.page.mouse.click(*self.hover_point(*point, **role))

    def drag(self, plot, start, end):
        """Drag between two shares of a plot's width, and of its height."""
        self.part(plot).scroll_into_view_if_needed()
        box = self.part(plot).bounding_box()
        self.page.mouse.move(box["x"] + start * box["width"], box["y"] + 0.3 * box["height"])
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + end * box["width"], box["y"] + 0.7 * box["height"], steps=4)
        self.page.mouse.up()
