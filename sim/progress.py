"""A progress bar that appears only once a pass has turned out to be long, and only on a terminal."""

import time
from typing import Any

_QUIET_S = 2


class Progress:
    def __init__(self, label: str, total: int | None = None) -> None:
        self._label, self._total, self._started = label, total, time.monotonic()
        self._bar: Any = None

    def show(self, instructions: int) -> None:
        if self._bar is None and time.monotonic() - self._started > _QUIET_S:
            from multiprocessing import parent_process

            from tqdm import tqdm

            hidden = True if parent_process() else None  # a sweep has one bar for all its workers
            options: dict[str, Any] = {"unit": " instructions", "unit_scale": True, "leave": False, "disable": hidden}
            self._bar = tqdm(desc=self._label, total=self._total, initial=instructions, **options)
        if self._bar is not None:
            self._bar.update(instructions - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
