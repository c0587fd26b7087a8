"""Against a local server that lays the months out as Wikimedia's does."""

import gzip
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from config.errors import TemporaryError
from config.settings import Settings
from miner.traces.clickstream.month import month_of
from miner.traces.clickstream.published import published_months

LAST_MONTH = f"{datetime.now(UTC).replace(day=1) - timedelta(days=1):%Y-%m}"


def month_file(seed):
    rng = random.Random(seed)
    return gzip.compress("".join(f"Page_{rng.random()}\tOtter\tother\t{n}\n" for n in range(10, 500)).encode(), mtime=0)


def path_of(month, wiki="enwiki"):
    return f"/{month}/clickstream-{wiki}-{month}.tsv.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.agents.add(self.headers["User-Agent"])
        if site.status:
            return self.reply(site.status)
        if self.path == "/" and site.indexed:
            folders = {path.split("/")[1] for path in site.files}
            return self.reply(200, "".join(f'<a href="{name}/">{name}/</a>' for name in {"..", *folders}).encode())
        if self.path not in site.files:
            return self.reply(404)
        fault, body = site.faults.pop(0) if site.faults else None, site.files[self.path]
        if isinstance(fault, int):
            return self.reply(fault)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if site.ranges else 0
        if start and start >= len(body):
            return self.reply(416)
        site.starts.append(start)
        return self.reply(206 if start else 200, body[start:], 1000 if fault == "break" else None)

    def reply(self, status, body=b"", cut=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass


class Dumps(ThreadingHTTPServer):
    indexed, ranges, status = True, True, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.starts, self.agents = {}, [], [], set()

    def publish(self, *months, wiki="enwiki"):
        self.files |= {path_of(month, wiki): month_file(month) for month in months}


@pytest.fixture
def dumps():
    with Dumps() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(dumps, tmp_path):
    """The months that a run would use, each checked to be whole."""

    def fetch(wiki="enwiki", **changes):
        settings = {
            "clickstream_url": dumps.url,
            "clickstream_mount": tmp_path / "mount",
            "cache_dir": tmp_path / "cache",
            "contact": "me@example.org",
            "retries": 2,
            "retry_seconds": 0,
        }
        files = published_months(wiki, Settings(**settings | changes))
        assert all(file.read_bytes() == month_file(month_of(file)) for file in files)
        return [month_of(file) for file in files]

    return fetch


@pytest.mark.parametrize("indexed", [True, False])
def test_the_newest_month_is_downloaded_once_in_the_operators_name(dumps, fetch, caplog, indexed):
    dumps.indexed = indexed
    dumps.publish("2024-01", LAST_MONTH)
    assert fetch() == fetch() == [LAST_MONTH]
    assert dumps.starts == [0]
    assert all("me@example.org" in agent for agent in dumps.agents)
    assert "falling back" not in caplog.text


def test_a_late_month_falls_back_and_says_so(dumps, fetch, caplog):
    dumps.publish("2024-01", "2024-03")
    dumps.publish(LAST_MONTH, wiki="dewiki")
    assert fetch(months=3) == ["2024-03", "2024-01"]
    assert f"{LAST_MONTH} is not available yet: falling back to 2024-03" in caplog.text
    assert "Only 2 of the 3 months" in caplog.text


@pytest.mark.parametrize("wiki", ["xxwiki", None, "*"])
def test_a_wiki_without_a_clickstream_has_no_months(dumps, fetch, wiki, tmp_path):
    dumps.publish("2024-01")
    assert fetch(wiki) == []
    assert not list(tmp_path.glob("cache/clickstream/*/"))


def test_mounted_dumps_need_no_request(dumps, fetch, tmp_path):
    for month in ("2023-12", "2024-01", "2024-02"):
        file = tmp_path / f"mount{path_of(month)}"
        file.parent.mkdir(parents=True)
        file.write_bytes(month_file(month))
    assert fetch(months=2) == ["2024-02", "2024-01"]
    assert not dumps.agents


@pytest.mark.parametrize(("ranges", "starts"), [(True, [0, 1000, 2000]), (False, [0, 0, 0])])
def test_a_busy_server_and_a_broken_download_are_tried_again(dumps, fetch, ranges, starts):
    dumps.publish("2024-01")
    dumps.ranges, dumps.faults = ranges, [503, 429, "break", "break"]
    assert fetch() == ["2024-01"]
    assert dumps.starts == starts


@pytest.mark.parametrize(("before", "starts"), [("2024-01", [0, 1000]), ("replaced since", [0, 1000, 0])])
def test_half_a_file_is_never_used_and_the_next_run_resumes_it(dumps, fetch, before, starts):
    dumps.files[path_of("2024-01")], dumps.faults = month_file(before), ["break"]
    with pytest.raises(TemporaryError, match="breaking off"):
        fetch(retries=0)
    dumps.publish("2024-01")
    assert fetch() == ["2024-01"]
    assert dumps.starts == starts


def test_a_download_that_was_stopped_at_its_last_byte(dumps, fetch, tmp_path):
    dumps.publish("2024-01")
    draft = tmp_path / "cache/clickstream/enwiki-2024-01/clickstream-enwiki-2024-01.tsv.gz.part"
    draft.parent.mkdir(parents=True)
    draft.write_bytes(month_file("2024-01"))
    assert fetch() == ["2024-01"]
    assert not dumps.starts


@pytest.mark.parametrize("body", [month_file(0)[:2000], b"", b"<html>Log in to the network</html>"], ids=len)
def test_a_month_that_is_not_whole_on_the_server_is_passed_over(dumps, fetch, caplog, body):
    dumps.publish("2024-01")
    dumps.files[path_of("2024-02")] = body
    assert fetch() == ["2024-01"]
    assert "cut off or damaged" in caplog.text


def test_a_server_that_is_down_leaves_the_cached_month(dumps, fetch, caplog):
    dumps.publish("2024-01")
    fetch()
    dumps.status = 503
    assert fetch() == ["2024-01"]
    assert "answers 503" in caplog.text
    with pytest.raises(TemporaryError, match="503"):
        fetch("dewiki")
    dumps.shutdown()
    dumps.server_close()
    assert fetch() == ["2024-01"]
    assert "cannot be reached" in caplog.text


def test_old_downloads_make_room(dumps, fetch, tmp_path):
    for month in ("2024-01", "2024-02", "2024-03"):
        dumps.publish(month)
        fetch(clickstream_cache_gigabytes=2.5 * len(month_file(month)) / 1e9)
    assert sorted(month_of(file) for file in tmp_path.rglob("*.gz")) == ["2024-02", "2024-03"]


def test_two_commands_at_once_share_one_download(dumps, desirelines, tmp_path):
    dumps.publish("2024-01")
    env = {"DESIRELINES_CLICKSTREAM_URL": dumps.url, "DESIRELINES_CLICKSTREAM_MOUNT": str(tmp_path / "mount")}
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(desirelines, "mine", "--wiki", "enwiki", "--format", "jsonl", env=env) for _ in range(2)]
    first, second = (run.result() for run in runs)
    assert "Otter" in first.stdout
    assert first.stdout == second.stdout
    assert dumps.starts == [0]
    assert (first.stderr + second.stderr).count("Reading") == 1
