"""Spans of a file on the Hugging Face Hub, appended to a local file from wherever that left off.

The requests go through the Hub's own HTTP session, so its endpoint, token, proxies and certificates apply. Its
`hf_hub_download` cannot serve: it takes only whole files, drops a stopped one, and waits as long as its settings say.
"""

import os
import queue
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from huggingface_hub import get_session
from huggingface_hub.utils import get_token_to_send

PATIENCE = 45.0  # seconds without a byte, after which a download is given up
STALL = 15.0  # seconds without a byte, after which a connection that has been sending is replaced
PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)  # seconds between attempts that gain nothing
TICK = 0.2  # seconds between reports while nothing arrives


class TransferFailed(Exception):
    """Its message is the cause, as a clause."""


class _Interrupted(TransferFailed):
    """A failure that another attempt may get past."""


class _Unreachable(_Interrupted):
    """There was no response at all."""


@dataclass(frozen=True)
class _Chunk:
    offset: int  # in the remote file
    data: bytes
    from_whole_file: bool  # a server may ignore the range that was asked for


class Watch:
    """Reports how far a download is, and gives it up when nothing has happened for too long.

    `report` is called with a number of bytes that never falls, and also while nothing arrives, so that it can stop
    the work by raising.
    """

    def __init__(self, report: Callable[[int], None]) -> None:
        self._report = report
        self._done = 0
        self._last_activity = time.monotonic()

    @property
    def silence(self) -> float:
        return time.monotonic() - self._last_activity

    def advance(self, done: int) -> None:
        self._done, self._last_activity = max(self._done, done), time.monotonic()
        self._report(self._done)

    def check(self, cause: str = "the server does not answer") -> None:
        self._report(self._done)
        if self.silence > PATIENCE:
            raise TransferFailed(cause)

    def pause(self, seconds: float, cause: str) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(TICK)
            self.check(cause)


def append_spans(url: str, remote_size: int, spans: Sequence[range], path: Path, watch: Watch) -> None:
    """Complete `path`, which holds some start of `spans` laid end to end."""
    with path.open("ab") as file:
        watch.advance(start := file.tell())
        failures = 0  # in a row, with nothing gained between them
        while _next_span(spans, before := file.tell()):
            try:
                _attempt(url, remote_size, spans, file, watch)
            except _Interrupted as error:
                failures = 1 if file.tell() > before else failures + 1
                seems_offline = isinstance(error, _Unreachable) and file.tell() == start
                if failures > (1 if seems_offline else len(PAUSES)):
                    raise
                watch.pause(PAUSES[failures - 1], str(error))


def _next_span(spans: Sequence[range], held: int) -> range:
    """The remote bytes that come next for a file of `held` bytes. It is empty once the file is complete."""
    for span in spans:
        if held < len(span):
            return span[held:]
        held -= len(span)
    return range(0)


def _attempt(url: str, remote_size: int, spans: Sequence[range], file: BinaryIO, watch: Watch) -> None:
    """One request. Of a whole file that is sent in place of a range, only the spans are kept."""
    before, size, asked = file.tell(), sum(map(len, spans)), _next_span(spans, file.tell())
    with closing(_watched(_request(url, remote_size, asked), watch)) as chunks:
        for chunk in chunks:
            end = chunk.offset + len(chunk.data)
            while (span := _next_span(spans, file.tell())) and chunk.offset <= span.start < end:
                file.write(chunk.data[span.start - chunk.offset : span.stop - chunk.offset])
            file.flush()
            if chunk.from_whole_file:
                os.utime(file.name)  # shows a waiting process that this one is alive, even while it keeps nothing
                watch.advance(min(size, before + (size - before) * end // spans[-1].stop))
            else:
                watch.advance(file.tell())
            if file.tell() == size:
                return
    if file.tell() == before:
        raise _Interrupted("the server sent too little")


def _request(url: str, remote_size: int, span: range) -> Generator[_Chunk]:
    headers = {"User-Agent": "dubio", "Accept-Encoding": "identity"}
    if token := get_token_to_send(None):  # the HTTP client drops it on a redirect to another host
        headers["Authorization"] = f"Bearer {token}"
    if len(span) < remote_size:
        headers["Range"] = f"bytes={span.start}-{span.stop - 1}"
    response = None
    try:
        with get_session().stream("GET", url, headers=headers, timeout=2 * PATIENCE, follow_redirects=True) as response:
            offset = _first_offset(response.status_code, response.headers, remote_size)
            for data in response.iter_bytes():
                yield _Chunk(offset, data, from_whole_file=response.status_code == 200)
                offset += len(data)
    except TransferFailed:
        raise
    except Exception as error:  # only its name is shown, since its text may hold a token or a proxy's password
        if response is None:
            raise _Unreachable(f"there is no connection ({type(error).__name__})") from error
        raise _Interrupted(f"the connection broke ({type(error).__name__})") from error


def _first_offset(status: int, headers: dict[str, str], remote_size: int) -> int:
    """Where a response starts in the file. One of another size, such as a Wi-Fi's login page, is refused."""
    if status in (408, 429) or status >= 500:
        raise _Interrupted(f"the server answered with status {status}")
    if status in (401, 403):
        raise TransferFailed(f"the server refused access with status {status}, perhaps for want of a valid HF_TOKEN")
    if status not in (200, 206):
        raise TransferFailed(f"the server answered with status {status}")
    if status == 206:
        if found := re.fullmatch(rf"bytes (\d+)-\d+/({remote_size}|\*)", headers.get("content-range", "")):
            return int(found[1])
    elif "content-length" in headers and "content-encoding" not in headers:
        if headers["content-length"] == str(remote_size):
            return 0
    elif not headers.get("content-type", "").startswith("text/html"):  # of unknown size, only this can tell
        return 0
    raise TransferFailed("the server sent something other than the file")


def _watched(chunks: Generator[_Chunk], watch: Watch) -> Generator[_Chunk]:
    """`chunks`, read on a thread that can be left behind.

    Timeouts on the socket would not bound the wait: they leave out the name's look-up, and count anew for each of
    its addresses and for each redirect.
    """
    arrived: queue.Queue[_Chunk | Exception | None] = queue.Queue(maxsize=64)
    abandoned = threading.Event()

    def events() -> Iterator[_Chunk | Exception | None]:
        try:
            yield from chunks
        except Exception as error:
            yield error
        yield None

    def read() -> None:
        with closing(chunks):
            for event in events():
                while not abandoned.is_set():
                    with suppress(queue.Full):
                        arrived.put(event, timeout=TICK)
                        break
                if abandoned.is_set():
                    return

    threading.Thread(target=read, name="dubio-download", daemon=True).start()
    has_sent = False
    try:
        while True:
            try:
                event = arrived.get(timeout=TICK)
            except queue.Empty:
                watch.check()
                if has_sent and watch.silence > STALL:
                    raise _Interrupted("the server stopped sending") from None
                continue
            if event is None:
                return
            if isinstance(event, Exception):
                raise event
            has_sent = True
            yield event
    finally:
        abandoned.set()
