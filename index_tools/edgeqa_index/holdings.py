"""All the document entries of some segments as one table, for deciding which of them stay."""

from dataclasses import dataclass
from functools import cached_property

import lmdb
import numpy as np

from edgeqa.index.snapshot import Snapshot


@dataclass(frozen=True)
class Holdings:
    """Arrays of (entries,), segment after segment."""

    snapshot: Snapshot
    ids: np.ndarray
    files: np.ndarray
    digests: np.ndarray
    live: np.ndarray

    @classmethod
    def of(cls, transaction: lmdb.Transaction, snapshot: Snapshot) -> "Holdings":
        catalogues = [segment.catalogue(transaction) for segment in snapshot.segments]
        ids, files, digests = (
            np.concatenate([np.empty(0, np.uint64), *(getattr(catalogue, column) for catalogue in catalogues)])
            for column in ("ids", "files", "digests")
        )
        return cls(snapshot, ids, files, digests, np.concatenate([np.empty(0, bool), *snapshot.live]))

    @property
    def ends(self) -> list[int]:
        """Where each segment's entries end."""
        ends: list[int] = np.cumsum([len(live) for live in self.snapshot.live], dtype=int).tolist()
        return ends

    def by_segment(self, column: np.ndarray) -> list[np.ndarray]:
        return np.split(column, self.ends)[:-1]

    def entries_of(self, id: int) -> list[int]:
        if not len(self.ids):
            return []
        order, ordered = self._sorted
        wanted = np.uint64(id)
        found = order[ordered.searchsorted(wanted) : ordered.searchsorted(wanted, "right")].tolist()
        return [entry for entry in found if self.live[entry]]

    def count(self, chosen: np.ndarray) -> int:
        """Of documents, one of which may have several entries."""
        ids = np.sort(self.ids[chosen])
        return int(np.count_nonzero(ids[1:] != ids[:-1])) + bool(len(ids))

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.ids.argsort()
        return order, self.ids[order]
