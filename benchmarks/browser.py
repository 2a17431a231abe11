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


def bare_times(page: Page, repeats: int) -> list[float]:
    page.wait_for_selector(".gtitle")
    move = partial(page.get_by_role("slider").press, "ArrowRight")
    times = []
    for _ in range(repeats + 1):
        page.wait_for_timeout(500)
        times.append(timed(page, move, ".gtitle"))
    return times[1:]


def explore_times(page: Page, repeats: int) -> dict[str, tuple[list[float], int]]:
    """For each action, its times and how many bare-page times it may take."""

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
    results = {}
    for name, (act, watched, limit) in actions.items():
        times = []
        for turn in range(repeats):
            page.wait_for_selector(SETTLED)
            page.wait_for_timeout(500)
            times.append(timed(page, partial(act, turn), *watched))
        results[name] = times, limit
        if act is open_sensor:
            page.reload()  # back to one series
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, choices=(2, 4, 6), default=6)
    parser.add_argument("--method", help="a method other than the default")
    arguments = parser.parse_args()
    with chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(300_000)
        with serve(ROOT / "benchmarks" / "bare_page.py") as server:
            page.goto(server.url)
            bare = median(bare_times(page, arguments.repeats))
        with serve() as server:
            page.goto(server.url + (f"/?method={arguments.method}" if arguments.method else ""))
            results = explore_times(page, arguments.repeats)
    print(f"{'Action':30}{'median ms':>10}{'worst ms':>10}{'× bare':>8}{'limit':>7}")
    print(f"{'Bare page':30}{bare:10.0f}")
    for name, (times, limit) in results.items():
        ratio = median(times) / bare
        verdict = "" if ratio <= limit else "  missed"
        print(f"{name:30}{median(times):10.0f}{max(times):10.0f}{ratio:8.2f}{limit:7}{verdict}")


if __name__ == "__main__":
    main()
