"""Marginal distribution sampling, the standard gap filler of flux towers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.methods.rivals.by_sensor import explained_variance, sensor_by_sensor
from stsrgl.methods.rivals.inputs import accepted
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting

# The usual drivers as REddyProc and FLUXNET name them, with tolerances in W/m², hPa and °C.
_RADIATION = r"(rg|sw_in)(_.*)?"
_USUAL = {_RADIATION: 50.0, r"vpd(_.*)?": 5.0, r"(tair|ta)(_.*)?": 2.5}
_IN_THE_DARK = 20.0  # radiation's tolerance falls with its value, down to this
# For other drivers, in standard deviations: about what the usual ones come to over a year.
_MAIN_TOLERANCE, _OTHER_TOLERANCE = 0.25, 0.5
_ALL, _MAIN, _SAME_HOUR = slice(None), slice(1), slice(0)
# Which drivers must be alike, and within how many days either way. The first to find two fills.
_STAGES = (
    *((_ALL, days) for days in (7, 14)),
    (_MAIN, 7),
    *((_SAME_HOUR, days) for days in (0, 1, 2)),
    *((_ALL, days) for days in range(21, 71, 7)),
    *((_MAIN, days) for days in range(14, 71, 7)),
    *((_SAME_HOUR, days) for days in range(7, 211, 7)),
)
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class MdsSettings(Settings):
    drivers: str = setting(
        "",
        "Drivers",
        "Columns, the main one first, each with its tolerance in its own units if you like: "
        "Rg=50, VPD=5, Tair=2.5. If empty, those three where the table has them, and otherwise "
        "each sensor's three best predictors.",
    )
    width: float = setting(
        1.0,
        "Width",
        "Multiplies every tolerance. Higher averages more readings, which are less alike.",
        **log_scale(0.01, 100.0, (0.1, 10.0)),
    )


@dataclass(frozen=True, eq=False)
class _Driver:
    values: Array  # (T,)
    tolerance: Array  # (T,)


def _run(problem: Problem, settings: MdsSettings) -> Iterator[Snapshot]:
    readings = accepted(problem, sensors=1_000, cells=5_000_000)
    names = [str(sensor) for sensor in problem.sensors]
    asked = _parsed(settings.drivers, names) or _usual(names)
    related, per_day = explained_variance(readings), _steps_per_day(problem.index)

    def driver(rank: int, column: int, tolerance: float | None) -> _Driver:
        values = readings[:, column]
        if tolerance is None:
            share = _OTHER_TOLERANCE if rank else _MAIN_TOLERANCE
            allowed = np.full(len(values), share * np.nanstd(values))
        elif re.fullmatch(_RADIATION, names[column], re.IGNORECASE):
            allowed = values.clip(min(_IN_THE_DARK, tolerance), tolerance)
        else:
            allowed = np.full(len(values), tolerance)
        return _Driver(values, settings.width * allowed)

    def fills(sensor: int) -> Array:
        chosen = asked
        if not asked or sensor in asked:
            # A sensor that fails together with this one is of no use, however alike they are.
            present = ~np.isnan(readings[np.isnan(readings[:, sensor])])
            worth = related[sensor] * present.mean(axis=0)
            best = np.argsort(-worth, kind="stable")[: len(_USUAL)]
            chosen = {int(column): None for column in best if worth[column] > 0}
        drivers = [driver(rank, *each) for rank, each in enumerate(chosen.items())]
        return _sampled(readings[:, sensor], drivers, per_day)

    return sensor_by_sensor(readings, fills)


def _sampled(own: Array, drivers: list[_Driver], per_day: int) -> Array:
    """The fills of one sensor's gaps, or NaN where no stage finds two readings."""
    gaps = np.flatnonzero(np.isnan(own))
    fills, hour = np.full(len(gaps), np.nan), per_day // 24
    for part, days in _STAGES:
        if part == _SAME_HOUR:
            offsets = np.add.outer(per_day * np.arange(-days, days + 1), np.arange(-hour, hour + 1))
        elif drivers:
            reach = min(days * per_day, len(own))
            offsets = np.arange(-reach, reach + 1)
        else:
            continue
        driven = [~np.isnan(each.values[gaps]) for each in drivers[part]]
        waiting = np.flatnonzero(np.all([np.isnan(fills), *driven], axis=0))
        for some in np.array_split(waiting, 1 + len(waiting) * offsets.size // _CELLS_AT_ONCE):
            fills[some] = _mean_of_alike(own, drivers[part], gaps[some, None], offsets.ravel())
    return fills


def _mean_of_alike(own: Array, drivers: list[_Driver], rows: Array, offsets: Array) -> Array:
    around = rows + offsets
    values = own.take(around, mode="clip")
    alike = (around >= 0) & (around < len(own)) & ~np.isnan(values)
    for each in drivers:
        distance = np.abs(each.values.take(around, mode="clip") - each.values[rows])
        alike &= distance < each.tolerance[rows]
    found = alike.sum(axis=1)
    return values.sum(axis=1, where=alike) / np.where(found > 1, found, np.nan)


def _parsed(text: str, names: list[str]) -> dict[int, float | None]:
    """Each named driver's column, and its tolerance if it has one."""
    drivers: dict[int, float | None] = {}
    for part in filter(None, map(str.strip, text.split(","))):
        name, equals, amount = part.rpartition("=")
        name, amount = (name.strip(), amount) if equals and part not in names else (part, "")
        if name not in names:
            raise InputError(
                f"drivers names {name!r}, which is no column whose readings vary. The table has "
                f"columns such as {names[0]!r}."
            )
        tolerance = float(pd.to_numeric(amount, errors="coerce")) if amount else None
        if tolerance is not None and not 0 < tolerance < np.inf:
            raise InputError(f"The tolerance of {name!r} must be above zero, not {amount!r}.")
        drivers[names.index(name)] = tolerance
    return drivers


def _usual(names: list[str]) -> dict[int, float | None]:
    """Radiation, vapour pressure deficit and air temperature, if the table has all three."""
    drivers: dict[int, float | None] = {}
    for pattern, tolerance in _USUAL.items():
        matches = [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
        if not matches:
            return {}
        drivers[names.index(min(matches, key=len))] = tolerance  # TA_F, and not TA_F_QC
    return drivers


def _steps_per_day(index: pd.Index) -> int:
    """1 where steps are days or longer, or have no times: windows then count steps."""
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(times, pd.DatetimeIndex) or times.nunique() < 2:
        return 1
    return max(1, round(pd.Timedelta(days=1) / times.unique().diff().median()))


MDS = Method(
    "Marginal distribution sampling",
    "Recovery",
    "Fills a gap with the mean of the readings from nearby days on which the drivers were alike. "
    "Where there are fewer than two, it widens the window, keeps only the main driver, or takes "
    "the same time of day, in REddyProc's order. It is the standard at flux towers.",
    r"x_t = \operatorname{mean} \{\, y_s : |s - t| \le w,\; |d_{k,s} - d_{k,t}| < \delta_k "
    r"\text{ for each driver } k \,\}",
    "Reichstein and others, “On the Separation of Net Ecosystem Exchange Into Assimilation and "
    "Ecosystem Respiration: Review and Improved Algorithm”, Global Change Biology, 2005",
    ("signal",),
    MdsSettings("mds"),
    _run,
    tuning={"width": (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)},
    scales_itself=True,
)
