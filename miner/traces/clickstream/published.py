"""Finds a wiki's newest published months: mounted, downloaded, or left in the cache by an earlier run."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from xopen import xopen

from config.errors import InputError, TemporaryError
from config.settings import Settings
from config.wikimedia import user_agent
from miner.files.cache import Cache
from miner.files.opening import reading
from miner.progress import progress
from miner.traces.clickstream.month import month_cache, month_of, published_name, trim

log = logging.getLogger(__name__)

# A wiki that is missing from this many months, beyond those wanted, has no clickstream.
LATEST_MONTHS = 12
_ANY_MONTH = "[0-9][0-9][0-9][0-9]-[0-9][0-9]"

TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 300
CHUNK_BYTES = 1 << 20


class NotPublishedError(Exception):
    """The server has no such file, or not yet a whole one."""


class Server:
    """Raises TemporaryError when its retries are used up."""

    def __init__(self, settings: Settings) -> None:
        self._url = settings.clickstream_url.rstrip("/") + "/"
        self.host = urlsplit(self._url).hostname
        self._retry = urllib3.Retry(
            total=settings.retries,
            backoff_factor=settings.retry_seconds / 2,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
            retry_after_max=LONGEST_WAIT_SECONDS,
        )
        self.session = requests.Session()
        self.session.headers.update(
            {"User-Agent": user_agent(settings.contact, self._url), "Accept-Encoding": "identity"}
        )
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, HTTPAdapter(max_retries=self._retry))

    def months(self) -> list[str]:
        """The folders on the index page, newest first. Empty if the server shows no index."""
        with self._get("", answers=(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND), stream=False) as reply:
            return sorted(set(re.findall(r"""href=["'][^"']*?\b(\d{4}-\d\d)/?["']""", reply.text)), reverse=True)

    def download(self, path: str, draft: Path) -> None:
        """Completes `draft`. No checksums are published, so gzip's own is what shows that the file is whole."""
        for _ in range(2):  # If it was resumed, the file may have been replaced between two replies.
            resumed = self._complete(path, draft)
            if _is_whole(draft):
                return
            draft.unlink(missing_ok=True)
            if not resumed:
                break
        log.warning("%s on %s is cut off or damaged", path, self.host)
        raise NotPublishedError

    def _complete(self, path: str, draft: Path) -> bool:
        """Whether it took more than one reply. The session retries a request, but not a body that breaks off."""
        retry, resumed = self._retry, draft.exists()
        while True:
            try:
                self._append(path, draft)
                return resumed
            except urllib3.exceptions.HTTPError as error:
                if not retry.total:
                    raise TemporaryError(f"The download of {path} keeps breaking off. It resumes next time") from None
                retry, resumed = retry.increment("GET", error=error), True
                retry.sleep()

    def _append(self, path: str, draft: Path) -> None:
        have = draft.stat().st_size if draft.exists() else 0
        answers = (HTTPStatus.NOT_FOUND, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
        with self._get(path, answers, {"Range": f"bytes={have}-"} if have else {}) as reply:
            if reply.status_code == HTTPStatus.NOT_FOUND:
                raise NotPublishedError
            if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return
            with (
                draft.open("ab" if reply.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file,
                progress(f"Downloading {Path(path).name}", reply.raw.length_remaining) as advance,
            ):
                while chunk := reply.raw.read1(CHUNK_BYTES, decode_content=False):
                    advance(file.write(chunk))

    def _get(
        self, path: str, answers: tuple[HTTPStatus, ...], headers: dict[str, str] | None = None, stream: bool = True
    ) -> requests.Response:
        """`answers` are the error codes that the caller deals with."""
        try:
            reply = self.session.get(self._url + path, headers=headers, stream=stream, timeout=TIMEOUT_SECONDS)
        except requests.RequestException as error:
            raise TemporaryError(
                f"{self.host} cannot be reached for the clickstream ({type(error).__name__})"
            ) from None
        if not reply.ok and reply.status_code not in answers:
            reply.close()
            raise TemporaryError(f"{self.host} answers {reply.status_code} {reply.reason} for the clickstream")
        return reply


def _is_whole(file: Path) -> bool:
    try:
        with reading(file), xopen(file, "rb", threads=0, format="gz") as stream:
            while stream.read(CHUNK_BYTES):
                pass
    except InputError:
        return False
    return True


def published_months(wiki_name: str | None, settings: Settings) -> list[Path]:
    """Newest first, if any. `wiki_name` is the database name, or None for a wiki that Wikimedia doesn't host."""
    if wiki_name is None or not re.fullmatch(r"[\w-]+", wiki_name):
        return []
    files = _on_disk(settings.clickstream_mount, wiki_name)[: settings.months] or _fetched(wiki_name, settings)
    if files:
        _report(_months(files), wiki_name, settings.months)
    return files


def _on_disk(folder: Path, wiki_name: str) -> list[Path]:
    return sorted(folder.glob(f"*/{published_name(wiki_name, _ANY_MONTH)}"), key=lambda file: file.name, reverse=True)


def _months(files: Iterable[Path]) -> list[str]:
    return [month for month in map(month_of, files) if month]


def _fetched(wiki_name: str, settings: Settings) -> list[Path]:
    cache, server = month_cache(settings.cache_dir), Server(settings)
    try:
        with server.session:
            span = settings.months + LATEST_MONTHS
            listed = server.months()[:span] or _calendar(span)
            months = sorted({*listed, *_months(_on_disk(cache.root, wiki_name))}, reverse=True)
            files = list(islice(_downloads(wiki_name, months, server, cache), settings.months))
    except TemporaryError as error:
        files = _on_disk(cache.root, wiki_name)[: settings.months]
        if not files:
            raise
        log.warning("%s. Using what is in the cache", error)
    trim(cache, settings.clickstream_cache_gigabytes, keep=files)
    return files


def _downloads(wiki_name: str, months: Iterable[str], server: Server, cache: Cache) -> Iterator[Path]:
    for month in months:
        name = published_name(wiki_name, month)
        with suppress(NotPublishedError):
            yield cache.get(f"{wiki_name}-{month}", name, partial(server.download, f"{month}/{name}"))


def _calendar(count: int) -> list[str]:
    """The months that have ended, newest first."""
    today = datetime.now(UTC)
    last = today.year * 12 + today.month - 2
    return [f"{month // 12}-{month % 12 + 1:02}" for month in range(last, last - count, -1)]


def _report(months: list[str], wiki_name: str, wanted: int) -> None:
    [due], used = _calendar(1), ", ".join(months)
    if months[0] < due:
        log.warning("The clickstream of %s for %s is not available yet: falling back to %s", wiki_name, due, used)
    else:
        log.info("Using the clickstream of %s for %s", wiki_name, used)
    if len(months) < wanted:
        log.warning("Only %d of the %d months asked for are available", len(months), wanted)
