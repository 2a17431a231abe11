"""A class on one server: visitors move sliders at once, some on files that they uploaded.

Checks that nobody gets an error or sees another's upload, that everyone's last setting gets the
answer that the library gives, and that the server is idle once they have left. Prints its memory.
"""

import argparse
import asyncio
import io
import math
import random
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import median
from urllib.parse import parse_qs

import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.serving import Server, serve
from benchmarks.visitor import Visitor
from stsrgl.api import fit
from stsrgl.dashboard.jobs import workers_and_threads
from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.samples import sample
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import hidden_error
from stsrgl.settings import Settings

RATES = (0.6, 0.7, 0.8, 0.9)
PATIENCE_SECONDS = 900
UPLOADS_ONE_IN = 5


@dataclass
class Outcome:
    number: int
    visitor: Visitor
    moves: int = 0
    rate: float = Damage().sampling_rate
    alpha1: float | None = None
    error: float = math.nan
    waited: float = math.nan  # from the last move to its answer


def secret(number: int) -> str:
    return f"private{number}x"


@cache
def own_file(number: int) -> bytes | None:
    if number % UPLOADS_ONE_IN:
        return None
    table = generate(Synthetic(sensors=20, steps=300, seed=number)).values.round(3)
    table.index = pd.date_range("2024-01-01", periods=len(table), name="time")
    return table.add_prefix(secret(number)).to_csv().encode()


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.05)


async def attend(outcome: Outcome, seconds: float) -> None:
    visitor, dice = outcome.visitor, random.Random(outcome.number)
    deadline, file = time.monotonic() + seconds, own_file(outcome.number)
    await asyncio.sleep(dice.uniform(0, 5))
    await visitor.arrive("data" if file else "")
    if file:
        await until(lambda: "file_uploader" in visitor.widgets)
        await visitor.upload(f"{secret(outcome.number)}.csv", file)
        await until(lambda: visitor.saw_own_name)
        await visitor.open("")
    await until(lambda: any(label.startswith("Arrow penalty") for label in visitor.widgets))
    stops = next(each.options for name, each in visitor.widgets.items() if "Arrow penalty" in name)
    stops = [stop for stop in stops if stop != "auto"]
    while True:
        outcome.moves += 1
        moved = time.monotonic()
        if dice.random() < 0.7:
            outcome.alpha1 = float(stop := dice.choice(stops))
            await visitor.slide("Arrow penalty", stop)
        else:
            outcome.rate = dice.choice(RATES)
            await visitor.slide("Sampling rate", outcome.rate)
        await asyncio.sleep(dice.uniform(1, 8))
        if time.monotonic() > deadline:
            break
    await until(lambda: visitor.faults or (caught_up(outcome) and shown_error(visitor)))
    outcome.waited = max(visitor.answered_at - moved, 0)
    outcome.error = shown_error(visitor) or math.nan


def caught_up(outcome: Outcome) -> bool:
    """Whether the page's link, which is written after the picture, has the last settings."""
    link = parse_qs(outcome.visitor.query)
    rate = float(link.get("damage.sampling_rate", [Damage().sampling_rate])[0])
    alpha1 = float(link["alpha1"][0]) if "alpha1" in link else None
    return rate == outcome.rate and alpha1 in (outcome.alpha1, None)


def shown_error(visitor: Visitor) -> float | None:
    if visitor.message["status"]["state"] != "done":
        return None
    tiles = visitor.parts[visitor.message["picture"]["frames"][-1]["tiles"]]
    return next(tile["value"] for tile in tiles if tile["name"] == "mae")


@cache
def chosen_for(file: bytes | None, rate: float) -> tuple[Damaged, Settings]:
    table = (
        pd.read_csv(io.BytesIO(file), index_col=0, parse_dates=True) if file else sample().values
    )
    damaged = damage(table, Damage(sampling_rate=rate))
    return damaged, fit(damaged.table).settings


def library_error(outcome: Outcome) -> float:
    damaged, settings = chosen_for(own_file(outcome.number), outcome.rate)
    if outcome.alpha1 is not None:
        settings = settings.replace(alpha1=outcome.alpha1)
    return hidden_error(damaged, fit(damaged.table, settings=settings).filled)


async def hold_class(server: Server, size: int, seconds: float) -> tuple[list[Outcome], list[str]]:
    process, memory = psutil.Process(server.pid), []
    outcomes = [
        Outcome(
            me,
            Visitor(
                server.url, secret(me), [secret(other) for other in range(size) if other != me]
            ),
        )
        for me in range(size)
    ]
    lesson = asyncio.gather(*(attend(outcome, seconds) for outcome in outcomes))
    for _ in range(10):
        await asyncio.sleep(seconds / 10)
        memory.append(process.memory_info().rss / 1e6)
    await lesson
    print("Server memory at each tenth of the class, MB:", *(f"{each:.0f}" for each in memory))

    for outcome in outcomes:  # everyone starts one more run and closes the tab
        await outcome.visitor.slide("Sampling rate", 0.3 + outcome.number % 25 / 100)
    await asyncio.sleep(1)
    await asyncio.gather(*(outcome.visitor.leave() for outcome in outcomes))
    await asyncio.sleep(3)
    load = process.cpu_percent(interval=1)
    print(f"Server load 3 s after everyone left mid-run: {load:.0f}% of a core")
    return outcomes, ["closed tabs left work running"] * (load > 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryFile("w+") as log:
        with serve(log=log) as server:
            outcomes, faults = asyncio.run(
                hold_class(server, arguments.visitors, arguments.seconds)
            )
        log.seek(0)
        faults += [f"the server logged:\n{text}" for text in [log.read()] if "Traceback" in text]
    threadpool_limits(workers_and_threads()[1])  # as on the server, since threads change rounding
    for outcome in outcomes:
        faults += [f"visitor {outcome.number}: {fault}" for fault in set(outcome.visitor.faults)]
        if not math.isclose(outcome.error, expected := library_error(outcome), rel_tol=1e-3):
            faults.append(f"visitor {outcome.number}: error {outcome.error}, expected {expected}")
    waits = [outcome.waited for outcome in outcomes]
    print(f"{len(outcomes)} visitors, {sum(outcome.moves for outcome in outcomes)} slider moves")
    print(f"Told to wait at some point: {sum(each.visitor.was_told_to_wait for each in outcomes)}")
    print(f"Last move to answer: median {median(waits):.1f} s, worst {max(waits):.1f} s")
    print(
        f"Sent per visitor: {median(each.visitor.bytes_received for each in outcomes) / 1e6:.1f} MB"
    )
    print("\n".join(faults) or "No faults.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
