"""Talks to the server that publishes the months."""

import logging
import re
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from xopen import xopen

from config.errors import InputError, TemporaryError
from config.settings import Settings
from config.wikimedia import user_agent
from miner.files.opening import reading
from miner.progress import progress

log = logging.getLogger(__name__)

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
        resumed = self._complete(path, draft)
        if _is_whole(draft):
            return
        draft.unlink(missing_ok=True)
        if resumed:
            # The file may have been replaced between two replies.
            self._complete(path, draft)
            if _is_whole(draft):
                return
            draft.unlink(missing_ok=True)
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
