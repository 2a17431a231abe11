"""How soon Explore opens and answers in Chromium, beside a bare page with a slider and a chart.

An action is timed inside the page, from the key press or click to the screen refresh that shows it.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Page, ViewportSize

from benchmarks.serving import ROOT, Server, chromium, free_port, listening, serve

LAPTOP: ViewportSize = {"width": 1366, "height": 768}
SETTLED = '.live[data-state="done"][data-settled="true"]'
DISPLAY_LIMIT, FIRST_FRAME_LIMIT = 2, 3
BARE_PAGE = ROOT / "benchmarks/bare_page.py"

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


def start_app() -> AbstractContextManager[Server]:
    port = free_port()
    command = [sys.executable, "-m", "stsrgl", "app", "--no-browser", f"--port={port}"]
    return listening(command, port, ROOT)


def opening_time(
    browser: Browser, start: Callable[[], AbstractContextManager[Server]], picture: str
) -> float:
    """Seconds from the command until a browser with an empty cache shows the selected element."""
    began = time.perf_counter()
    with start() as server, browser.new_page(viewport=LAPTOP) as page:
        page.goto(server.url)
        page.wait_for_function("(picture) => document.querySelector(picture)", arg=picture)
        return time.perf_counter() - began


def compare_openings(browser: Browser, repeats: int) -> None:
    starts = (start_app, ".live [data-is=left] .point"), (partial(serve, BARE_PAGE), ".gtitle")
    turns = [[opening_time(browser, *each) for each in starts] for _ in range(repeats)]
    ours, unit = map(median, zip(*turns, strict=True))
    print(f"From `stsrgl app` to the first picture: {ours:.1f} s, {ours / unit:.2f} × bare\n")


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
    with chromium() as browser:
        compare_openings(browser, arguments.repeats)
    with chromium() as browser, serve(BARE_PAGE) as plain, serve() as server:
        page, bare = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        page.set_default_timeout(300_000)
        bare.goto(plain.url)
        bare_time(bare)  # the first move loads more than the later ones
        page.goto(server.url + (f"/?method={arguments.method}" if arguments.method else ""))
        compare(page, bare, arguments.repeats)


if __name__ == "__main__":
    main()
