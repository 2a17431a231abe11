"""BLAS on one thread, for work on few sensors.

More threads only get in each other's way there. They also round differently, which EM can amplify
until the page, on one thread, and the library, on several, choose different settings.
"""

import threading
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

_Step = TypeVar("_Step")
UNTHREADED_SIZE = 64  # rows of a matrix
_CALLERS = ContextVar("threads", default=0)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def allowed_threads() -> int:
    """As many as the caller leaves NumPy, so that a pool of workers does not crowd the cores."""
    return _CALLERS.get() or max((each["num_threads"] for each in _blas().info()), default=1)


def on_one_thread(steps: Iterator[_Step]) -> Iterator[_Step]:
    """The same steps. The caller has its own threads back between them.

    The limit holds for the whole process, so a side thread leaves it to whoever runs its pool.
    """
    while threading.current_thread() is threading.main_thread():
        token = _CALLERS.set(allowed_threads())
        try:
            with _blas().limit(limits=1):
                step = next(steps)
        except StopIteration:
            return
        finally:
            _CALLERS.reset(token)
        yield step
    yield from steps
