"""Keeping BLAS's threads out of the way.

Our matrices are too thin to gain from them, and once woken they spin on the cores that we need.
"""

import threading
from contextlib import ExitStack
from functools import cached_property
from typing import Any


class _OneThread:
    """Limits BLAS while any thread is in this block. The last to leave restores the setting."""

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._libraries.limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


ONE_BLAS_THREAD = _OneThread()
