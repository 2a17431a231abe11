"""Judge every column in rounds, each with the suspects of the last kept out of the references.

A fault makes its neighbours look wrong too. So of the new suspects that overlap, only the one
most to blame is kept, and the others are judged again without it.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from stsrgl.faults.offsets import offsets
from stsrgl.faults.reference import Network, Reference
from stsrgl.faults.spikes import prominence, spikes
from stsrgl.faults.stretch import FEWEST_READINGS, Stretch
from stsrgl.faults.stuck import stuck_runs
from stsrgl.problem import Array

_ROUNDS = 4
_RELATED = 0.3  # the correlation from which two sensors can share an event
_SAME_EVENT, _SAME_SIZE = 0.85, 0.4  # the overlap, and the ratio of the sizes


def search(network: Network, linear: Array) -> Generator[float, None, list[list[Stretch]]]:
    """Yield the share that is done, and return each column's faults.

    Columns that are not `linear`, such as angles, can only stick.
    """
    columns, count = network.columns, len(network.columns)
    suspect = np.zeros(columns.shape, bool)
    peaks = np.array([_peaks(column) for column in columns])
    kept: list[list[Stretch]] = [[] for _ in columns]
    due = (~np.isnan(columns)).sum(axis=1) >= FEWEST_READINGS
    enough = due.copy()
    for turn in range(_ROUNDS):
        found = list(kept)
        for sensor in np.flatnonzero(due).tolist():
            yield 1 - 0.5**turn * (1 - 0.5 * sensor / count)  # later rounds judge fewer columns
            correlations = network.correlations[sensor]
            signs = np.sign(correlations) * (np.abs(correlations) >= _RELATED)
            beside = peaks[network.neighbours[sensor]] * signs[:, None]
            reference = network.reference(sensor, suspect)
            found[sensor] = _suspects(
                columns[sensor], reference, beside, linear[sensor], ~suspect[sensor]
            )
        kept = list(_to_blame(network, found, kept))
        changed = np.zeros(count, bool)
        for sensor in np.flatnonzero(due).tolist():
            cells = np.zeros(columns.shape[1], bool)
            for each in kept[sensor]:
                cells[each.first : each.last + 1] = True
            changed[sensor] = (cells != suspect[sensor]).sum() > max(3, 0.1 * cells.sum())
            suspect[sensor] = cells
        waiting = np.array([len(a) > len(b) for a, b in zip(found, kept, strict=True)])
        moved = changed[network.neighbours]
        in_doubt = np.array([any(map(_is_offset, each)) for each in kept]) & moved.any(axis=1)
        due = enough & (changed | waiting | in_doubt | moved[:, :2].any(axis=1))
    return [
        [
            each
            for each in kept[sensor]
            if each.is_fault and not _is_shared(network, sensor, each, kept)
        ]
        for sensor in range(count)
    ]


def _peaks(column: Array) -> Array:
    """(T,) how far the column stands out from its own series at each step."""
    known, sizes = ~np.isnan(column), np.zeros(len(column), np.float32)
    if known.any():
        sizes[known] = prominence(column[known])
    return sizes


def _suspects(
    column: Array, reference: Reference, beside: Array, linear: bool, trusted: Array
) -> list[Stretch]:
    """Each test sees the readings that the tests before it have left."""
    errors, left = column - reference.values, ~np.isnan(column)
    tests = [
        lambda rows: stuck_runs(column[rows], reference.values[rows], reference.scale[rows]),
        lambda rows: spikes(column[rows], errors[rows], beside[:, rows]),
        lambda rows: offsets(column[rows], errors[rows], reference.scale[rows], trusted[rows]),
    ]
    found: list[Stretch] = []
    for test in tests if linear else tests[:1]:
        rows = np.flatnonzero(left)
        if len(rows) < FEWEST_READINGS:
            break
        for each in test(rows):
            placed = replace(each, first=int(rows[each.first]), last=int(rows[each.last]))
            left[placed.first : placed.last + 1] = False
            found = [old for old in found if old.overlap(placed) <= 0] + [placed]
    return found


def _is_offset(stretch: Stretch) -> bool:
    return stretch.kind in ("step", "drift")


def _to_blame(
    network: Network, found: list[list[Stretch]], kept: list[list[Stretch]]
) -> Iterator[list[Stretch]]:
    """Each sensor's suspects, less the offsets that a neighbour's new suspect may have caused."""
    new = [
        [s for s in now if s.kind != "spike" and not any(s.overlap(old) > 0.5 for old in before)]
        for now, before in zip(found, kept, strict=True)
    ]
    for suspects, neighbours in zip(found, network.neighbours, strict=True):
        rivals = [each for other in neighbours for each in new[other]]
        yield [each for each in suspects if not (_is_offset(each) and _is_outdone(each, rivals))]


def _is_outdone(stretch: Stretch, rivals: list[Stretch]) -> bool:
    return any(
        (rival.kind == "stuck" or rival.blame > stretch.blame) and stretch.overlap(rival) > 0.2
        for rival in rivals
    )


def _is_shared(network: Network, sensor: int, stretch: Stretch, kept: list[list[Stretch]]) -> bool:
    """Whether a neighbour moved the same way at the same time, which makes it a real event."""
    pairs = zip(network.neighbours[sensor], network.correlations[sensor], strict=True)
    return _is_offset(stretch) and any(
        stretch.overlap(each) > _SAME_EVENT
        and each.size / stretch.size * np.sign(correlation) > _SAME_SIZE
        and each.blame > 0.6 * stretch.blame
        for other, correlation in pairs
        if abs(correlation) >= _RELATED
        for each in kept[other]
    )
