"""A program that turns the .mat file on its input into an .npz file on its output.

It has a process of its own because SciPy's reader can crash on a damaged file, and would take the
dashboard with it. Past the number of bytes in its argument, it writes only the unpacked size.
"""

import io
import math
import sys
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat


def plain(value: Any) -> np.ndarray:
    """A sparse matrix as a full one, and a cell array of names as text."""
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.dtype == object and all(isinstance(item, str) for item in array.flat):
        return array.astype(str)
    return array


def main() -> None:
    file = io.BytesIO(sys.stdin.buffer.read())
    contents = [each for each in whosmat(file) if each[2] not in ("struct", "object", "function")]
    size = sum(8 * math.prod(shape) for _, shape, _ in contents)
    if size > int(sys.argv[1]):
        print(size)
        return
    names = [name for name, _, _ in contents]
    loaded = loadmat(file, variable_names=names, squeeze_me=True)
    arrays: Any = {name: plain(loaded[name]) for name in names}
    packed = io.BytesIO()
    np.savez(packed, **{name: a for name, a in arrays.items() if not a.dtype.hasobject})
    sys.stdout.buffer.write(packed.getbuffer())


if __name__ == "__main__":
    main()
