"""Every method by name. Adding one takes its own file and one line here."""

from stsrgl.errors import InputError
from stsrgl.methods import bsum
from stsrgl.methods.rivals import interpolation, iterative_imputer, softimpute
from stsrgl.problem import Method

DEFAULT_METHOD = "bsum"
BOOK_FAMILIES = ("Similarity", "Smooth signals", "Graphical models")

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        bsum.BSUM,
        bsum.L_SUB,
        bsum.A_SUB,
        bsum.X_SUB,
        bsum.X_SUB_IDENTITY,
        softimpute.SOFTIMPUTE,
        interpolation.INTERPOLATION,
        iterative_imputer.ITERATIVE_IMPUTER,
    )
}


def find_method(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no method {name!r}. Use one of: {', '.join(METHODS)}.")
    return METHODS[name]
