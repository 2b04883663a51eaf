"""NumPy and SciPy each keep threads for their linear algebra. On small matrices, the idle ones only take the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import scipy.linalg  # noqa: F401 (the controller knows only the libraries that are loaded by now)
from threadpoolctl import ThreadpoolController

_pools, _held = ThreadpoolController(), Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """As a `with` block or a decorator. The limit is the whole process's, so only the first to set it lifts it."""
    if not _held.acquire(blocking=False):
        yield
        return
    try:
        with _pools.limit(limits=1, user_api="blas"):
            yield
    finally:
        _held.release()
