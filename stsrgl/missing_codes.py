"""The numbers that commonly stand for a missing reading."""

import numpy as np

# A field filled with nines, of any width: 99, 999.9, and with a sign also -9.99 and -0.99.
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 8) for part in range(5)]
_SMALL_NINES = [-9, -9.9, -9.99, -9.999, -9.9999, -0.99, -0.999, -0.9999]
_FILL_VALUES = [32767, 1e20, 1e30, 9.96921e36, 9.969209968386869e36, 3.4028235e38]
_USUAL = np.array(
    [
        *(sign * code for code in (*_NINES, 6999, 7999, *_FILL_VALUES) for sign in (-1, 1)),
        *_SMALL_NINES,
        *(-200, -777, -888, -7777, -8888, -32768, 65535),
    ]
)
# A file of single-precision numbers holds the nearest such number.
CODES = np.union1d(_USUAL, _USUAL.astype(np.float32))
