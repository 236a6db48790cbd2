"""Features on disk, in one SQLite file that processes can share. A failure here only ever costs time."""

import logging
import os
import sqlite3
import threading
import time
import zlib
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..limits import GB, MB
from ..storage.paths import cache_home
from ..storage.records import FORMAT_VERSIONS

SIZE_CAP = 4 * GB
MEMORY_CAP = 256 * MB
DAY = 86_400

# Set for a shared app, so that no visitor's post leaves its features on the presenter's disk.
IN_MEMORY_VARIABLE = "DUBIO_NEW_FEATURES_IN_MEMORY"

# Waiting for the disk can take a fifth of a post's time. Without it, a power cut may damage the file, but an entry
# that fails its checksum is computed again, and a file that SQLite cannot read is started again.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used REAL, checksum INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
"""


class _Memory:
    """The process's own entries. Past `MEMORY_CAP`, those that were used longest ago go."""

    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, bytes] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._lock:
            found = {key: self._entries[key] for key in keys if key in self._entries}
            for key in found:
                self._entries.move_to_end(key)
            return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, value in entries.items():
                self._size += len(value) - len(self._entries.pop(key, b""))
                self._entries[key] = value
            while self._size > MEMORY_CAP:
                self._size -= len(self._entries.popitem(last=False)[1])


_memory = _Memory()


class FeatureCache:
    """Bytes by key. Past `size_cap`, the entries that were used longest ago go.

    The file has a rollback journal. A write-ahead log needs shared memory, which a network folder does not give.
    """

    def __init__(self, folder: Path | None = None, size_cap: int = SIZE_CAP) -> None:
        self.path = (folder or cache_home()) / f"features-v{FORMAT_VERSIONS['cache']}.sqlite"
        self.size_cap = size_cap
        self._in_memory = bool(os.environ.get(IN_MEMORY_VARIABLE))
        self._journal_set = False
        self._warned = False

    def _set_journal(self) -> None:
        """Turn off the write-ahead log of a file that has one. Under an exclusive lock that needs no shared memory.

        It fails at once while another process has the log open, and is then left to the next call.
        """
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(self.path, timeout=0)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;")
            self._journal_set = True

    @contextmanager
    def _session(self) -> Iterator[sqlite3.Connection]:
        """One transaction. A connection per call needs no locking between threads."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._journal_set:
            self._set_journal()
        with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            connection.executescript(_SCHEMA)
            yield connection

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self.clear()
            elif not self._warned:
                logging.getLogger("dubio").warning("Features are not being cached in %s: %s.", self.path.parent, error)
                self._warned = True

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The entries that exist and are undamaged."""
        found = _memory.get(keys) if self._in_memory else {}
        return found | self._get_stored([key for key in keys if key not in found])

    def _get_stored(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found, stale, now = {}, [], time.time()
        with self._tolerating_failure(), self._session() as database:
            database.execute("BEGIN")  # one lock for all keys
            for key in keys:
                row = database.execute("SELECT used, checksum, value FROM entries WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[2], bytes) and zlib.crc32(key + row[2]) == row[1]:
                    found[key] = row[2]
                    if not isinstance(row[0], float) or row[0] < now - DAY:  # a write on every hit would be slow
                        stale.append((now, key))
            database.commit()  # a reader that turns writer would not wait for its turn
            database.executemany("UPDATE entries SET used = ? WHERE key = ?", stale)
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        if self._in_memory:
            _memory.put(entries)
            return
        rows = [(key, time.time(), zlib.crc32(key + value), value) for key, value in entries.items()]
        with self._tolerating_failure(), self._session() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            evict = "DELETE FROM entries WHERE key IN (SELECT key FROM entries ORDER BY used LIMIT 16)"
            while _bytes_in_use(database) > self.size_cap and database.execute(evict).rowcount:
                pass

    def usage(self) -> tuple[int, int]:
        """The number of entries, and the bytes that they take."""
        with self._tolerating_failure(), self._session() as database:
            return database.execute("SELECT count(*) FROM entries").fetchone()[0], _bytes_in_use(database)
        return 0, 0

    def clear(self) -> None:
        for suffix in ("", "-journal", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _bytes_in_use(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0]) for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
