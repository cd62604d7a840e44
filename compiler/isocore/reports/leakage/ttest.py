"""Welch's t-test at every sample, in memory that does not grow with the traces."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from isocore.host.errors import CheckError
from isocore.run.toggles import Counts

USUAL_THRESHOLD = 4.5
FALSE_ALARM = 1e-5  # the chance that any sample of a test passes the threshold by luck
LARGEST_T = 10_000.0  # stands for infinity too: each set is constant, and they differ
BATCH_BYTES, MOST_BATCHED = 1 << 24, 512


def threshold(samples: int, traces: int) -> float:
    """Bonferroni's bound, widened for the fewest degrees of freedom that the test can have."""
    normal = -NormalDist().inv_cdf(FALSE_ALARM / (2 * max(samples, 1)))
    freedom = traces // 2 - 1
    return max(USUAL_THRESHOLD, math.sqrt(freedom * math.expm1(normal**2 / (freedom - 0.5))))


class Test:
    def __init__(self, shape: tuple[int, ...]) -> None:
        try:
            from scalib.metrics import Ttest  # slow to import
        except ImportError as error:
            raise CheckError(f"SCALib does not load on this computer: {error}") from None

        self._shape, self._test, samples = shape, Ttest(d=1), math.prod(shape)
        rows = min(MOST_BATCHED, max(2, BATCH_BYTES // (2 * samples)))
        self._batch = np.empty((rows, samples), np.int16)
        self._sets: list[int] = []  # of the batch's rows so far
        self._first: Counts | None = None
        self.moves = np.zeros(shape, bool)  # the samples that are not the same in every trace

    def add(self, trace: Counts, which: int) -> None:
        self._first = trace if self._first is None else self._first
        self.moves |= trace != self._first
        self._batch[len(self._sets)] = trace.ravel()
        self._sets.append(which)
        if len(self._sets) == len(self._batch):
            self._fit()

    def _fit(self) -> None:
        if self._sets:
            self._test.fit_u(self._batch[: len(self._sets)], np.array(self._sets, np.uint16))
            self._sets.clear()

    def result(self) -> NDArray[np.float64]:
        self._fit()
        t = np.nan_to_num(self._test.get_ttest()[0].reshape(self._shape))
        return np.where(self.moves, t.clip(-LARGEST_T, LARGEST_T), 0.0)
