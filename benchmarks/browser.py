"""How soon Explore answers in Chromium, beside a bare page with one slider and one chart.

Each time runs, inside the page, from the key press or click to the screen refresh after the change.
"""

import argparse
from collections.abc import Callable
from functools import partial
from statistics import median

from playwright.sync_api import Page, ViewportSize

from benchmarks.serving import ROOT, chromium, serve

LAPTOP: ViewportSize = {"width": 1366, "height": 768}
SETTLED = '.live[data-state="done"][data-settled="true"]'
DISPLAY_LIMIT, FIRST_FRAME_LIMIT = 2, 3

_STOPWATCH = """(probe) => {
  const read = new Function(`return ${probe}`), before = read();
  window.elapsed = new Promise((resolve) => {
    let start;
    for (const name of ["keydown", "pointerdown"])
      addEventListener(name, (event) => (start ??= event.timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(() => {
      if (start === undefined || [before, undefined].includes(read())) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(document.body, {
      subtree: true, childList: true, attributes: true, characterData: true,
    });
  });
}"""


def timed(page: Page, act: Callable[[], object], selector: str, read: str = "textContent") -> float:
    """Milliseconds from `act` until a property of the selected element has changed on screen."""
    page.evaluate(_STOPWATCH, f"document.querySelector('{selector}')?.{read}")
    act()
    return page.evaluate("window.elapsed")


def bare_time(page: Page) -> float:
    page.wait_for_selector(".gtitle")
    page.wait_for_timeout(500)
    return timed(page, partial(page.get_by_role("slider").press, "ArrowRight"), ".gtitle")


def compare(page: Page, bare: Page, repeats: int) -> None:
    """Print a row per action. The pages take turns, so a slow spell of the machine hits both."""

    def press(name: str, keys: tuple[str, ...]) -> Callable[[int], object]:
        return lambda turn: page.get_by_role("slider", name=name).press(keys[turn % len(keys)])

    def switch_view(turn: int) -> None:
        page.get_by_role("button", name=("Matrices", "Graphs")[turn % 2], exact=True).click()

    def open_sensor(turn: int) -> None:
        page.get_by_label("Add a sensor").press("End" if turn % 2 else "ArrowDown")

    there_and_back, run = ("ArrowLeft", "ArrowRight"), (".live", "dataset.run")
    caption, titles = ".live figcaption", "[data-is=series] .infolayer"
    actions: dict[str, tuple[Callable[[int], object], tuple[str, ...], int]] = {
        "Edges drawn": (press("Edges drawn", there_and_back), (caption,), DISPLAY_LIMIT),
        "Scrub": (press("Scrub", there_and_back), (".live .position",), DISPLAY_LIMIT),
        "Graphs or matrices": (switch_view, (caption,), DISPLAY_LIMIT),
        "Open a sensor's series": (open_sensor, (titles,), DISPLAY_LIMIT),
        "First frame: arrow penalty": (
            press("Arrow penalty", ("ArrowLeft",)),
            run,
            FIRST_FRAME_LIMIT,
        ),
        "First frame: sampling rate": (
            press("Sampling rate", ("ArrowLeft",)),
            run,
            FIRST_FRAME_LIMIT,
        ),
    }
    print(f"{'Action':30}{'median ms':>10}{'worst ms':>10}{'bare ms':>9}{'× bare':>8}{'limit':>7}")
    for name, (act, watched, limit) in actions.items():
        times, bare_times = [], []
        for turn in range(repeats):
            page.wait_for_selector(SETTLED)
            bare_times.append(bare_time(bare))
            page.wait_for_timeout(500)
            times.append(timed(page, partial(act, turn), *watched))
        ours, unit = median(times), median(bare_times)
        verdict = "" if ours <= limit * unit else "  missed"
        figures = f"{ours:10.0f}{max(times):10.0f}{unit:9.0f}{ours / unit:8.2f}"
        print(f"{name:30}{figures}{limit:7}{verdict}")
        if act is open_sensor:
            page.reload()  # back to one series


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, choices=(2, 4, 6), default=6)
    parser.add_argument("--method", help="a method other than the default")
    arguments = parser.parse_args()
    with chromium() as browser, serve(ROOT / "benchmarks/bare_page.py") as plain, serve() as server:
        page, bare = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        page.set_default_timeout(300_000)
        bare.goto(plain.url)
        bare_time(bare)  # the first move loads more than the later ones
        page.goto(server.url + (f"/?method={arguments.method}" if arguments.method else ""))
        compare(page, bare, arguments.repeats)


if __name__ == "__main__":
    main()
