"""Numbers that stand for a missing reading, such as -9999."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stsrgl.data.reading.block import Block
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.missing_codes import CODES
from stsrgl.phrases import counted, quoted


def without_codes(blocks: list[Block], log: Log) -> list[Block]:
    """Make gaps of the codes that the options give, or else of those that the readings betray."""
    given = _given_codes(log.options.missing or ())
    dropped: Counter[float] = Counter()
    kept: Counter[float] = Counter()
    cleaned = []
    for block in blocks:
        suspects = _among(block.values, CODES if given is None else np.array(given))
        if suspects.any():
            gaps = suspects if given is not None else _judge(block, suspects, kept)
            dropped.update(_tally(block.values[gaps]))
            block = replace(block, values=np.where(gaps, np.nan, block.values))
        cleaned.append(block)
        if given is None and (count := _lone_minus_ones(block.values)):
            kept[-1] += count
    for code, count in dropped.items():
        log.note(f"Read {code:g} as missing: {counted(count, 'cell')}.", "missing")
    for code, count in kept.items():
        log.note(
            f"Kept {code:g} as a reading, though it can be a code: {counted(count, 'cell')}.",
            "missing",
        )
    return cleaned


def _given_codes(entries: tuple[str, ...]) -> list[float] | None:
    """None where the entries are only words, which leave the search for codes on."""
    codes = []
    for entry in entries:
        with suppress(ValueError):
            codes.append(float(entry.replace(",", ".")))
    codes = [code for code in codes if np.isfinite(code)]
    return codes if codes or NONE in entries else None


def _among(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    found = np.zeros_like(values, dtype=bool)
    for code in codes[(low <= codes) & (codes <= high)]:
        found |= values == code
    return found


def _tally(values: np.ndarray) -> dict[float, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _lone_minus_ones(values: np.ndarray) -> int:
    count = int((values == -1).sum())
    return count if count >= 3 and count == (values < 0).sum() else 0


def _judge(block: Block, suspects: np.ndarray, kept: Counter[float]) -> np.ndarray:
    """Which suspects are codes: those far outside all that their own sensor otherwise reads."""
    low, high = _ranges(block, np.where(suspects, np.nan, block.values))
    sensors, values = block.sensor_of_each[suspects], block.values[suspects]
    verdicts = np.zeros(len(values), dtype=bool)
    for code in np.unique(values):
        counts = np.bincount(sensors[values == code], minlength=len(low))
        # Mirrored, so that a code lies above the readings whatever its sign.
        near, far, size = (high, low, code) if code > 0 else (-low, -high, -code)
        clearance, spread = size - near, near - far
        apart = (near < size / 2) & ((clearance > spread) | ((code < 0) & (near < size / 10)))
        if size < 10:  # So small a code shows only among readings that are never negative.
            apart = (near <= 0) & ((counts >= 3) | ((clearance > 3 * spread) & (spread > 0)))
            apart |= (near <= 0) & (apart & (counts > 0)).any()
        elif code > -999 and size < 9999:  # Small codes are also ordinary numbers.
            ordinary = (near >= size / 2).any()
            telling = (counts.sum() > 1) | (clearance > 3 * spread)
            apart &= (counts >= 3) | (near < size / 20) if ordinary else telling
        silent = np.isnan(near) & (code <= -999 or size >= 9999 or (apart & (counts > 0)).any())
        is_code = apart | silent
        for sensor in np.flatnonzero(~is_code & (counts >= 5)):
            _ask_if_frequent(block, int(sensor), code, counts[sensor], suspects)
        if outlying := int(counts[~is_code & (near < size / 2) & (size > 10)].sum()):
            kept[code] += outlying
        verdicts |= (values == code) & is_code[sensors]
    gaps = np.zeros_like(suspects)
    gaps[suspects] = verdicts
    return gaps


def _ranges(block: Block, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if values.shape[1] > 1:
        return np.fmin.reduce(values), np.fmax.reduce(values)
    low, high = np.full((2, len(block.names)), np.nan)
    np.fmin.at(low, block.series_of_rows, values[:, 0])
    np.fmax.at(high, block.series_of_rows, values[:, 0])
    return low, high


def _ask_if_frequent(
    block: Block, sensor: int, code: float, count: int, suspects: np.ndarray
) -> None:
    """A code within reach of the readings shows only by being far more common than its peers."""
    if 0 < code < 999:  # Humidity really does rest at 99.
        return
    wide = block.values.shape[1] > 1
    own = (slice(None), sensor) if wide else (block.series_of_rows == sensor, 0)
    others = block.values[own][~suspects[own] & ~np.isnan(block.values[own])]
    peers = _tally(others[np.abs(others - code) < abs(code) / 2])
    if len(others) and count >= 5 * max(peers.values(), default=1):
        raise Ambiguous(
            f"{quoted(block.names[sensor] or block.variable)} has {code:g} in {count:,} cells. "
            "That is often a code for a missing reading, but here it could be real.",
            "missing",
            {f"{code:g}": "it is missing", NONE: "every number is a reading"},
        )
