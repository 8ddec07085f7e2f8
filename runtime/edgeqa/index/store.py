"""One LMDB file, shared by all that use it in this process, and safe beside other processes."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import lmdb

from edgeqa.errors import IndexFileError
from edgeqa.index.frames import DamageError

_MAGIC = (0xBEEFC0DE).to_bytes(4, sys.byteorder)
_GROWTH = 32 << 20  # modest, because a map counts against an address-space cap, and Windows allocates it

_stores: dict[tuple[int, Path], "Store"] = {}  # LMDB allows one handle to a file in a process
_stores_lock = threading.Lock()


class Store:
    """Use `Store.open`. Transactions take turns within the process, so keep each one short."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.openings = 0  # rises whenever the path has come to name another file
        self._users = 0
        self._lock = threading.RLock()
        self._environment: lmdb.Environment | None = None
        self._writable = False
        self._inodes: dict[str, int] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Store":
        key = (os.getpid(), Path(path).expanduser().resolve())
        with _stores_lock:
            store = _stores.setdefault(key, cls(key[1]))
            store._users += 1
        return store

    def close(self) -> None:
        with _stores_lock, self._lock:
            self._users -= 1
            if not self._users:
                self._disconnect()
                _stores.pop((os.getpid(), self.path), None)

    @contextmanager
    def reading(self) -> Iterator[lmdb.Transaction]:
        """Values are views into the file, and must not outlive the transaction."""
        with self._lock:
            try:
                with self._begin(write=False) as transaction:
                    yield transaction
            except (lmdb.Error, DamageError) as error:
                raise self.damaged(error) from error

    def write(self, values: Sequence[tuple[bytes, bytes]] = (), deletions: Sequence[bytes] = ()) -> None:
        """One durable transaction. The caller holds the writer's lock."""
        with self._lock:
            while True:
                try:
                    with self._begin(write=True) as transaction:
                        for key in deletions:
                            transaction.delete(key)
                        for key, value in values:
                            transaction.put(key, value)
                    return
                except lmdb.MapFullError as error:
                    assert self._environment is not None
                    try:
                        self._environment.set_mapsize(self._environment.info()["map_size"] + _GROWTH)
                    except lmdb.Error:
                        self._disconnect()
                        raise IndexFileError(f"cannot write {self.path}: there is no address space left") from error
                except lmdb.Error as error:
                    raise IndexFileError(
                        f"cannot write {self.path} ({error}): the disk may be full. The index is as it was"
                    ) from error

    def create(self) -> None:
        """An empty file, in place of any that is there."""
        with self._lock:
            self._disconnect()
            for name in (self.path, f"{self.path}-lock"):
                Path(name).unlink(missing_ok=True)
            self.path.touch(0o600, exist_ok=False)  # it holds the text of files that may be private
            self._connect(writable=True)

    def replace_with(self, draft: Path) -> None:
        """Puts another, closed LMDB file in this one's place. Open readers follow at their next query."""
        with self._lock, _folder_lock(self.path.parent, exclusive=True):
            self._disconnect()
            try:
                # A lock file left from the old index would choose the wrong root in the new one.
                Path(f"{self.path}-lock").unlink(missing_ok=True)
                draft.replace(self.path)
            except PermissionError as error:
                raise IndexFileError(
                    f"cannot replace {self.path}: close the programs that have it open, and try again"
                ) from error

    def damaged(self, cause: object) -> IndexFileError:
        return IndexFileError(f"{self.path} is damaged: {cause}. Delete it and index the sources again")

    def _begin(self, write: bool) -> lmdb.Transaction:
        if self._environment is None or (write and not self._writable) or self._replaced():
            with _folder_lock(self.path.parent, exclusive=False):
                check_magic(self.path)
                self._connect(write)
        assert self._environment is not None
        if write:
            self._environment.reader_check()  # a killed reader would otherwise keep old pages from reuse
        while True:
            try:
                return self._environment.begin(write=write, buffers=True)
            except lmdb.MapResizedError:
                self._environment.set_mapsize(0)

    def _replaced(self) -> bool:
        """Whether the file, or its lock file, is no longer the one that was opened."""
        try:
            return any(os.stat(name).st_ino != inode for name, inode in self._inodes.items())  # noqa: PTH116
        except OSError:
            return True

    def _connect(self, writable: bool) -> None:
        self._disconnect()
        lock_file = Path(f"{self.path}-lock")
        locking = os.access(lock_file if lock_file.exists() else self.path.parent, os.W_OK)
        try:
            environment = lmdb.open(
                str(self.path),
                map_size=self.path.stat().st_size + (_GROWTH if writable else 0),
                subdir=False,
                readonly=not writable,
                lock=locking or writable,
                mode=self.path.stat().st_mode & 0o666 | 0o600,
                max_spare_txns=0,
                lib_version=0,
            )
        except (lmdb.InvalidError, lmdb.VersionMismatchError, lmdb.CorruptedError) as error:
            raise self.damaged(f"it is truncated, or its header is unreadable ({error})") from error
        except lmdb.Error as error:
            raise IndexFileError(f"cannot open {error}") from error
        # Touching a page past the end of the file would kill the process. A sound file can be short too.
        expected = (environment.info()["last_pgno"] + 1) * _page_size(self.path)
        if (size := self.path.stat().st_size) < expected and structure_problems(self.path):
            environment.close()
            raise self.damaged(f"it is truncated, at {size:,} of {expected:,} bytes")
        self._environment, self._writable = environment, writable
        self._inodes = {str(file): file.stat().st_ino for file in (self.path, lock_file) if file.exists()}
        self.openings += 1

    def _disconnect(self) -> None:
        if self._environment is not None:
            self._environment.close()
            self._environment = None


def check_magic(path: Path) -> None:
    """LMDB would leave a lock file beside a foreign file, and take an empty one for its own."""
    try:
        with path.open("rb") as file:
            header = file.read(20)
    except FileNotFoundError:
        raise IndexFileError(f"{path} does not exist: make it with `edgeqa index SOURCE -o {path.name}`") from None
    except OSError as error:
        raise IndexFileError(f"cannot read {path} as an index: {error.strerror}") from error
    if header[16:] != _MAGIC:
        raise IndexFileError(f"{path} is not an edgeqa index")


def structure_problems(path: Path) -> list[str]:
    """What LMDB's own checker finds; it reads the file as plain bytes, so no damage can crash it."""
    from lmdb import verify

    try:
        return list(verify.verify(str(path), subdir=False))
    except verify.VerifyError as error:
        return [str(error)]


def _page_size(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(44)[40:], sys.byteorder)


@contextmanager
def _folder_lock(folder: Path, exclusive: bool) -> Iterator[None]:
    """Keeps an opening from falling between the two steps of a replacement. Windows replaces no open file."""
    descriptor = None
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
    try:
        yield
    finally:
        if descriptor is not None:
            if exclusive:
                with suppress(OSError):
                    os.fsync(descriptor)
            os.close(descriptor)
