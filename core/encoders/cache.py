"""Features on disk, in one SQLite file that processes can share. A failure here only ever costs time."""

import logging
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..limits import GB
from ..storage.paths import cache_home
from ..storage.records import FORMAT_VERSIONS

SIZE_CAP = 4 * GB
DAY = 86_400

_SCHEMA = """
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used REAL, checksum INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
"""


class FeatureCache:
    """Bytes by key. Past `size_cap`, the entries that were used longest ago go."""

    def __init__(self, folder: Path | None = None, size_cap: int = SIZE_CAP) -> None:
        self.path = (folder or cache_home()) / f"features-v{FORMAT_VERSIONS['cache']}.sqlite"
        self.size_cap = size_cap
        self._warned = False

    @contextmanager
    def _session(self) -> Iterator[sqlite3.Connection]:
        """One transaction. A connection per call needs no locking between threads."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            with suppress(sqlite3.OperationalError):  # SQLite does not wait for another process that is doing the same
                connection.execute("PRAGMA journal_mode = WAL")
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
        found, stale, now = {}, [], time.time()
        with self._tolerating_failure(), self._session() as database:
            for key in keys:
                row = database.execute("SELECT used, checksum, value FROM entries WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[2], bytes) and zlib.crc32(key + row[2]) == row[1]:
                    found[key] = row[2]
                    if not isinstance(row[0], float) or row[0] < now - DAY:  # a write on every hit would be slow
                        stale.append((now, key))
            database.executemany("UPDATE entries SET used = ? WHERE key = ?", stale)
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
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
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _bytes_in_use(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0]) for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
