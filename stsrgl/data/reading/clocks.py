"""Time zones and clock changes."""

import zoneinfo
from dataclasses import replace

import numpy as np
import pandas as pd

from stsrgl.data.reading.block import Block
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.spacing import DAY, HOUR
from stsrgl.errors import InputError

# One zone for each widespread rule of summer time.
_ZONES = ("Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "Australia/Sydney")


def on_one_clock(blocks: list[Block], log: Log) -> list[Block]:
    """Give all blocks the same kind of time, in the same zone."""
    dated = [isinstance(block.times, pd.DatetimeIndex) for block in blocks]
    if not any(dated):
        return blocks
    if not all(dated):
        without = blocks[dated.index(False)].file
        raise InputError(f"{without} has no dates, so it cannot be joined with the other files.")
    if log.options.timezone not in (None, NONE):
        zone = _zone(str(log.options.timezone))
        log.note(f"Gave the times in the zone {zone}.", "timezone")
        return [replace(block, times=_in_zone(block, zone)) for block in blocks]
    zones = {block.times.tz and str(block.times.tz) for block in blocks}
    if zones == {None}:
        _note_clock_change(blocks, log)
    if len(zones) == 1:
        return blocks
    if None in zones:
        raise Ambiguous("Some files give a time zone and others do not.", "timezone")
    log.note("Converted the times to UTC, because the files' zones differ.", "timezone")
    return [replace(block, times=block.times.tz_convert("UTC")) for block in blocks]


def _zone(name: str) -> zoneinfo.ZoneInfo:
    known = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    if name.lower() not in known:
        raise InputError(f"There is no time zone {name!r}. Use a name such as Europe/Berlin.")
    return zoneinfo.ZoneInfo(known[name.lower()])


def _in_zone(block: Block, zone: zoneinfo.ZoneInfo) -> pd.DatetimeIndex:
    times = block.times
    if times.tz:
        return times.tz_convert(zone)
    summer = np.ones(len(times), dtype=bool)
    # Where the clocks change at midnight, that date still exists.
    absent = "shift_forward" if times.is_normalized else "NaT"
    skipped = times.tz_localize(zone, ambiguous=summer, nonexistent=absent).isna()
    if skipped.any():
        raise InputError(
            f"{times[skipped][0]} never happened in {zone}: the clocks went forward then. "
            "The file's clock probably has no summer time, so leave the time zone out."
        )
    twice = np.flatnonzero(times.tz_localize(zone, ambiguous="NaT", nonexistent=absent).isna())
    steps = np.diff(times.asi8)
    twice = twice[::-1] if (steps < 0).sum() > (steps > 0).sum() else twice
    rows = pd.DataFrame({"time": times[twice], "series": block.series_of_rows[twice]})
    night = [rows["series"], rows["time"].dt.date]
    went_back = (rows.groupby(night)["time"].diff() <= pd.Timedelta(0)).groupby(night).cummax()
    summer[twice] = ~np.where(rows.duplicated(keep=False), rows.duplicated(), went_back)
    return times.tz_localize(zone, ambiguous=summer, nonexistent=absent)


def _note_clock_change(blocks: list[Block], log: Log) -> None:
    """Say so where stamps repeat in just the hour that a zone lives through twice."""
    for block in blocks:
        times = block.times
        # Clocks go back in the first hours of a Sunday, and 4 January 1970 was one.
        night = np.flatnonzero((times.asi8 - 3 * DAY) % (7 * DAY) < 4 * HOUR)
        rows = pd.DataFrame({"time": times[night], "series": block.series_of_rows[night]})
        repeated = pd.DatetimeIndex(rows["time"][rows.duplicated()].unique())
        for zone in _ZONES if len(repeated) else ():
            if (
                repeated.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward")
                .isna()
                .all()
            ):
                log.note(
                    f"{repeated[0]} comes twice, as when the clocks go back in {zone}. "
                    "Give the file's time zone to keep the two hours apart.",
                    "timezone",
                )
                return
