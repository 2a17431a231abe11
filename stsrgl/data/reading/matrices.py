"""A matrix in a .mat, .npz or .npy file, with its mask, names and times where it has them."""

import io

import numpy as np
import pyarrow as pa

from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import Column, Sheet
from stsrgl.data.reading.sources import converted, damaged
from stsrgl.data.reading.vocabulary import is_time_name, name_key
from stsrgl.errors import InputError
from stsrgl.phrases import counted, listed, quoted
from stsrgl.tables import check_size

Arrays = dict[str, np.ndarray]

_NAMES = ("names", "sensors", "nodes", "columns", "stations", "labels", "ids")
_GAP_MASKS = ("missing", "hidden", "gap", "nan", "invalid", "unobserved", "unknown")
_READING_MASKS = ("observed", "valid", "known", "present")


def read_numpy(data: bytes, log: Log) -> Sheet:
    with damaged("NumPy file"):
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        arrays = {"array": loaded} if isinstance(loaded, np.ndarray) else {}
        for name in getattr(loaded, "files", []):
            try:
                arrays[name] = np.asarray(loaded[name])
            except ValueError:
                log.note(f"Passed over {quoted(name)}, which is damaged or holds Python objects.")
    return _as_sheet(arrays, log)


def read_matlab(data: bytes, log: Log) -> Sheet:
    if data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's 7.3 format cannot be read. Save the file with the -v7 option.")
    return read_numpy(converted("mat_to_npz.py", data, "MATLAB file"), log)


def _as_sheet(arrays: Arrays, log: Log) -> Sheet:
    vectors = {name_key(name): array for name, array in arrays.items() if array.ndim == 1}
    times = next((v for key, v in vectors.items() if is_time_name(key) or key == "t"), None)
    names = next((vectors[key] for key in _NAMES if key in vectors), None)
    name = _matrix_name(arrays, log)
    matrix = arrays[name].reshape(len(arrays[name]), -1)
    turned = _has_sensors_in_rows(matrix.shape, times, names, log)
    check_size(*(matrix.T if turned else matrix).shape)
    matrix = _masked(name, arrays, log).reshape(matrix.shape)
    steps, sensors = (matrix := matrix.T if turned else matrix).shape
    labels = names if names is not None and len(names) == sensors else range(sensors)
    columns = [
        Column(str(label).removesuffix(".0"), pa.array(matrix[:, j], from_pandas=True))
        for j, label in enumerate(labels)
    ]
    if times is None or len(times) != steps or times.dtype.kind not in "MUfiu":
        time = Column("step", pa.array(np.arange(steps)))
    elif times.dtype.kind in "MU":
        time = Column.of_text("time", pa.array(times.astype(str).tolist()))
    else:
        time = Column("time", pa.array(times.astype(float)))
    return Sheet([time, *columns], 1 + np.arange(steps))


def _is_binary(array: np.ndarray) -> bool:
    return array.dtype.kind in "fiub" and bool(((array == 0) | (array == 1)).all())


def _matrix_name(arrays: Arrays, log: Log) -> str:
    numeric = {n: a for n, a in arrays.items() if a.dtype.kind in "fiub" and a.size}
    matrices = [n for n, a in numeric.items() if a.ndim == 2]
    matrices = matrices or [n for n, a in numeric.items() if a.ndim == 1 and len(arrays) == 1]
    if not matrices:
        raise InputError("The file holds no matrix of real numbers with two dimensions.")

    def merit(name: str) -> tuple[bool, bool, int]:
        array = arrays[name]
        # A square matrix beside the readings is usually a graph.
        return not _is_binary(array), len(set(array.shape)) > 1, int(np.isfinite(array).sum())

    name, *more = log.options.variables or [max(matrices, key=merit)]
    if more:
        raise InputError("Only one matrix of a file can be read at a time.")
    if name not in matrices:
        raise InputError(f"There is no matrix {quoted(name)}, only {listed(matrices, 12)}.")
    if len(matrices) > 1:
        log.note(f"Read the matrix {quoted(name)}.", "variable", matrices)
    return name


def _has_sensors_in_rows(
    shape: tuple[int, ...], times: np.ndarray | None, names: np.ndarray | None, log: Log
) -> bool:
    rows, columns = shape
    if log.options.layout:
        turned = log.options.layout == "transposed"
    elif times is not None and len(times) in shape:
        turned = len(times) != rows
    elif names is not None and len(names) in shape:
        turned = len(names) != columns
    elif rows <= columns < 3 * rows:
        raise Ambiguous(
            f"The matrix is {rows:,} × {columns:,}, so time could run either way.",
            "layout",
            {"wide": "a column per sensor", "transposed": "a row per sensor"},
        )
    else:
        turned = columns > rows
    along = "columns" if turned else "rows"
    log.note(f"Took the {along} of the {rows:,} × {columns:,} matrix as time steps.", "layout")
    return turned


def _masked(name: str, arrays: Arrays, log: Log) -> np.ndarray:
    matrix, chosen = arrays[name].astype(float), log.options.mask
    shapes = (matrix.shape, matrix.shape[::-1])
    masks = [n for n, a in arrays.items() if n != name and a.shape in shapes and _is_binary(a)]
    if chosen == NONE or not (masks or chosen):
        return matrix
    if chosen is None and len(masks) > 1:
        choices = {**dict.fromkeys(masks, ""), NONE: "no mask"}
        raise Ambiguous("The file has several masks.", "mask", choices)
    if (chosen := chosen or masks[0]) not in masks:
        raise InputError(f"There is no mask {quoted(chosen)} of zeros and ones in that shape.")
    ones = arrays[chosen].astype(bool)
    ones = ones if ones.shape == matrix.shape else ones.T
    marks = log.options.mask_marks or _mask_meaning(chosen, ones, matrix)
    gaps = ones if marks == "gaps" else ~ones
    log.note(
        f"Took the ones of the mask {quoted(chosen)} as {marks}: {counted(gaps.sum(), 'gap')}.",
        "mask_marks",
    )
    return np.where(gaps, np.nan, matrix)


def _mask_meaning(name: str, ones: np.ndarray, matrix: np.ndarray) -> str:
    """MATLAB code marks readings with a 1 and NumPy marks gaps, so look for evidence."""
    blank = np.isnan(matrix) | (matrix == 0)
    if blank[ones].all() != blank[~ones].all():
        return "gaps" if blank[ones].all() else "readings"
    if any(word in name.lower() for word in _GAP_MASKS):
        return "gaps"
    if any(word in name.lower() for word in _READING_MASKS) or ones.mean() > 0.6:
        return "readings"
    raise Ambiguous(
        f"The ones of the mask {quoted(name)} could mark the readings or the gaps.",
        "mask_marks",
        {"readings": "1 is a reading", "gaps": "1 is a gap"},
    )
