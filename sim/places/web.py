"""Asking the web services politely: a few requests at once, each bounded in time and size.

Each request names Hilldrive. A fault that may pass is tried three more times, and Retry-After is obeyed.
"""

import math
import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from sim.errors import InputError

_T = TypeVar("_T")
MOST_AT_ONCE = 4
TIMEOUT = 10.0  # s of silence
LONGEST_REPLY = 60.0  # s, however steadily it trickles
PAUSES = (0.5, 1.5, 4.0)  # s before each further try
LONGEST_PAUSE = 60.0  # s; a service that asks for more is not waited for
_SLOTS = threading.BoundedSemaphore(MOST_AT_ONCE)  # shared, as a cancelled download may still be ending
_CLOSED_UNTIL: dict[str, float] = {}  # by host: the `time.monotonic` that its Retry-After named


class Service(NamedTuple):
    name: str
    variable: str
    default: str

    @property
    def url(self) -> str:
        return os.environ.get(self.variable, "").strip() or self.default

    @property
    def is_replaced(self) -> bool:
        return self.url != self.default


class ServiceError(InputError):
    """It could not be reached, or its reply was of no use."""


class _TryAgainError(ServiceError):
    """The fault may pass."""


class Client:
    """For one piece of work. Leaving its `with` block ends the requests that are still under way."""

    def __init__(self, waiting: Callable[[], None] = lambda: None) -> None:
        """`waiting` is called ten times a second, and may raise to cancel."""
        self._waiting, self._ended = waiting, threading.Event()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def each(self, work: Callable[[Any], _T], items: Sequence[Any]) -> Iterator[_T]:
        """The results in order. The work is done on threads that do not keep the program from ending."""
        from multiprocessing import TimeoutError
        from multiprocessing.pool import ThreadPool

        with ThreadPool(MOST_AT_ONCE) as pool:
            results = pool.imap(work, items)
            for _ in items:
                while True:
                    self._waiting()
                    try:
                        yield results.next(0.1)
                        break
                    except TimeoutError:
                        continue

    def get(self, service: Service, url: str, most: int) -> bytes | None:
        """The reply, unpacked, of at `most` so many bytes. None if there is no such thing."""
        try:
            address = urlsplit(url)
            known = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            known = False
        if not known:
            raise ServiceError(f"{service.name} has the address {url!r:.80}, which is no http or https URL")
        host = address.netloc.rpartition("@")[2]
        try:
            for pause in PAUSES:
                with suppress(_TryAgainError):
                    return self._in_turn(url, host, most)
                self._ended.wait(pause)
            return self._in_turn(url, host, most)
        except ServiceError as error:
            raise ServiceError(f"{service.name} at {host} {error}") from None

    def _in_turn(self, url: str, host: str, most: int) -> bytes | None:
        with _SLOTS:
            while not self._ended.is_set():
                if (closed := _CLOSED_UNTIL.get(host, 0.0) - time.monotonic()) <= 0:
                    return self._fetch(url, host, most)
                if closed > LONGEST_PAUSE:
                    raise ServiceError(f"is busy: try again in {math.ceil(closed / 60)} minutes")
                self._ended.wait(closed)
        raise ServiceError("is no longer wanted")

    def _fetch(self, url: str, host: str, most: int) -> bytes | None:
        import http.client
        import urllib.error

        try:
            with _opener().open(url, timeout=TIMEOUT) as reply:
                return None if reply.status == 204 else _unpacked(self._body(reply, most), most)
        except urllib.error.HTTPError as error:
            with error:
                if error.code == 404:
                    return None
                if error.code not in (408, 429) and error.code < 500:
                    raise ServiceError(f"refused the request, with status {error.code}") from None
                _CLOSED_UNTIL[host] = max(
                    _CLOSED_UNTIL.get(host, 0.0), _reopening(error.headers["Retry-After"])
                )
                trouble = "is busy" if error.code == 429 else "has failed"
                raise _TryAgainError(f"{trouble}, with status {error.code}: try again later") from None
        except (http.client.IncompleteRead, ConnectionResetError):
            raise _TryAgainError("broke off its reply: try again") from None
        except (OSError, http.client.HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            message = (
                f"cannot be reached ({getattr(cause, 'strerror', None) or cause!s:.80}): check the network"
            )
            raise (_TryAgainError if isinstance(error, TimeoutError) else ServiceError)(message) from None

    def _body(self, reply: Any, most: int) -> bytes:
        body, deadline = bytearray(), time.monotonic() + LONGEST_REPLY
        while (reply.length or 0) + len(body) <= most and (part := reply.read1(1 << 16)):
            body += part
            if time.monotonic() > deadline or self._ended.is_set():
                raise ServiceError(f"took over {LONGEST_REPLY:g} s for one reply")
        if (reply.length or 0) + len(body) > most:
            raise ServiceError(_too_large(most))
        if reply.length:
            raise ConnectionResetError
        return bytes(body)


def _opener() -> Any:
    """With no handler for files or FTP, so that a redirection leads to nothing but the web."""
    from urllib import request

    from sim import __version__

    class Redirections(request.HTTPRedirectHandler):
        def redirect_request(self, asked: Any, reply: Any, *rest: Any) -> Any:
            reply.close()  # or urllib would read its body, however long
            return super().redirect_request(asked, reply, *rest)

    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", f"Hilldrive/{__version__}"), ("Accept-Encoding", "gzip")]
    for handler in (
        *(request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler, request.UnknownHandler),
        *(request.HTTPErrorProcessor, Redirections, request.HTTPDefaultErrorHandler),
    ):
        opener.add_handler(handler())
    return opener


def _unpacked(body: bytes, most: int) -> bytes:
    """Tiles may come gzipped whatever their headers say."""
    if not body.startswith(b"\x1f\x8b"):
        return body
    unpacker = zlib.decompressobj(wbits=31)
    try:
        body = unpacker.decompress(body, most + 1)
    except zlib.error:
        raise _TryAgainError("sent a damaged reply: try again") from None
    if len(body) > most:
        raise ServiceError(_too_large(most))
    if not unpacker.eof:
        raise ConnectionResetError
    return body


def _too_large(most: int) -> str:
    return f"sent more than the {most >> 20} MB that one reply may have"


def _reopening(retry_after: str | None) -> float:
    """The header gives either seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz

    text = (retry_after or "").strip()
    seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(text)) else 0.0
    return time.monotonic() + (min(float(text), 1e9) if text.isdecimal() else math.ceil(seconds))


def not_what_was_asked(service: Service, body: bytes, wanted: str) -> ServiceError:
    if body.lstrip()[:1] == b"<":
        return ServiceError(
            f"{service.name} sent a web page in place of {wanted}. Does this network need a login?"
        )
    return ServiceError(f"{service.name} sent something that is damaged, or is not {wanted}")
