"""Which document gets which id in an update, and which stored documents it leaves as they are."""

import sqlite3
from collections.abc import Iterable

import numpy as np

from edgeqa.errors import InputError
from edgeqa.index.segment import name_hash
from edgeqa_index.formats.base import Item
from edgeqa_index.holdings import Holdings

_SIGN = 1 << 63  # SQLite's integers are signed


class Claims:
    """`held` is what the index had before, followed from entry `committed` on by an interrupted update's work.

    `released` are the ids of files that are gone or about to be read again.
    """

    def __init__(self, held: Holdings, committed: int, released: Iterable[str]) -> None:
        self.held, self._committed = held, committed
        self._released = np.isin(held.files, _hashes(released))
        self._released[committed:] = True
        for end in held.ends:  # the document that such a segment ends with may be unfinished
            if end > committed:
                held.live[committed:] &= held.ids[committed:] != held.ids[end - 1]
        self._kept = np.zeros(len(held.ids), bool)
        self._replaced = np.zeros(len(held.ids), bool)
        self._owners: set[int] = set()
        self._seen = sqlite3.connect("")  # a temporary file, so that memory does not grow with the documents
        self._seen.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, file INTEGER, digest INTEGER, place TEXT)")

    def claim(self, item: Item, file: str) -> str | None:
        """The id to index an item under, or None if it is there already.

        An id that another file has taken is prefixed with this file's id, so that both documents are kept.
        """
        self._owners.add(owner := name_hash(file))
        qualified = f"{file}#{item.id}"
        ids = [qualified] if self.held.entries_of(name_hash(qualified)) else [item.id, qualified]
        for id in ids:
            hashed = name_hash(id)
            entries = self.held.entries_of(hashed)
            if any(self.held.files[entry] != owner and not self._released[entry] for entry in entries):
                continue
            row = (hashed - _SIGN, owner - _SIGN, item.digest - _SIGN, item.where)
            if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)", row).rowcount:
                return None if self._keep_same(entries, owner, item.digest) else id
            _, earlier_file, digest, place = self._seen.execute("SELECT * FROM seen WHERE id = ?", row[:1]).fetchone()
            if earlier_file == row[1]:
                if digest == row[2]:
                    return None
                raise InputError(f"{place} and {item.where} have the same id, {item.id!r}, but different text")
        raise InputError(f"the id {item.id!r} of {item.where} is taken")

    def withdraw(self, file: str) -> None:
        """Frees the ids of a file that has failed."""
        if (owner := name_hash(file)) in self._owners:  # most failures are files of other kinds, which claim nothing
            self._seen.execute("DELETE FROM seen WHERE file = ?", [owner - _SIGN])

    def survivors(self, after: Holdings, failed: Iterable[str]) -> np.ndarray:
        """(entries,) bool over `after`, which is `held` and then this update's new segments.

        A file that failed keeps what it had in the index, and loses what was read of it before it failed.
        """
        old = len(self.held.ids)
        spoiled = np.isin(after.files, _hashes(failed))
        incoming = np.concatenate([self._kept, after.live[old:]]) & ~spoiled
        staying = self.held.live & (spoiled[:old] | ~(self._released | self._replaced))
        staying[self._committed :] = False
        staying &= ~np.isin(self.held.ids, after.ids[incoming])
        incoming[:old] |= staying
        return np.asarray(incoming)

    def close(self) -> None:
        self._seen.close()

    def _keep_same(self, entries: list[int], owner: int, digest: int) -> bool:
        own = [entry for entry in entries if self.held.files[entry] == owner]
        same = [entry for entry in own if self.held.digests[entry] == digest]
        for entry in own:
            self._replaced[entry] = True
        for entry in [entry for entry in same if entry < self._committed] or same:
            self._kept[entry] = True
        return bool(same)


def _hashes(names: Iterable[str]) -> np.ndarray:
    return np.array([name_hash(name) for name in names], np.uint64)
