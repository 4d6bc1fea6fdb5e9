"""A bar in a terminal, and an occasional log line elsewhere."""

import logging
import sys
import time
from typing import Self

LOG_SECONDS = 30

log = logging.getLogger(__name__)


class Progress:
    """Counts the bytes or the tasks of one phase. It is silent unless the log takes information."""

    def __init__(self, phase: str, total: int, *, in_bytes: bool) -> None:
        self._phase, self._total, self._done, self._in_bytes = phase, total, 0, in_bytes
        self._logged = time.monotonic()
        self._bar = None
        if total and sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
            from tqdm import tqdm

            unit = "B" if in_bytes else "task"
            self._bar = tqdm(desc=phase, total=total, unit=unit, unit_scale=in_bytes, leave=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: int) -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            if self._in_bytes:
                log.info("%s: %.1f of %.1f MB", self._phase, self._done / 1e6, self._total / 1e6)
            else:
                log.info("%s: %d of %d tasks", self._phase, self._done, self._total)
