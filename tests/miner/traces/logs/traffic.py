"""Made-up readers, and the logs that they leave."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote, quote_plus

from config.settings import LogSettings
from miner.traces.logs.browsing import browse_logs
from miner.traces.logs.demand import log_demand

HOST = "https://wiki.example.org"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
START = datetime(2026, 3, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Request:
    address: str
    time: datetime
    url: str
    referrer: str = "-"
    status: int = 200
    agent: str = BROWSER
    method: str = "GET"

    def combined(self):
        return (
            f'{self.address} - - [{self.time:%d/%b/%Y:%H:%M:%S %z}] "{self.method} {self.url} HTTP/1.1" '
            f'{self.status} 5120 "{self.referrer}" "{self.agent}"'
        )

    def webrequest(self):
        path, mark, query = self.url.partition("?")
        return {
            "dt": f"{self.time:%Y-%m-%dT%H:%M:%SZ}",
            "ip": self.address,
            "user_agent": self.agent,
            "http_method": self.method,
            "http_status": str(self.status),
            "uri_host": "wiki.example.org",
            "uri_path": path,
            "uri_query": mark + query,
            "referer": self.referrer,
        }


@dataclass
class Reader:
    log: "Log"
    address: str
    time: datetime
    agent: str = BROWSER

    def get(self, url, referrer="-", *, after=20, **fields):
        self.time += timedelta(seconds=after)
        self.log.requests.append(Request(self.address, self.time, url, referrer, agent=self.agent, **fields))
        return self

    def view(self, title, before=None, **fields):
        return self.get(self.log.url(title), HOST + self.log.url(before) if before else "-", **fields)

    def walk(self, *titles, **fields):
        for before, title in zip([None, *titles], titles, strict=False):
            self.view(title, before, **fields)
        return self

    def jump(self, source, target):
        """A search for an exact title."""
        self.get(search_url(target), HOST + self.log.url(source), status=302)
        return self.view(target, source, after=0)


@dataclass
class Log:
    pattern: str = "/wiki/{}"
    requests: list[Request] = field(default_factory=list)
    clients: int = 0

    def url(self, title):
        return self.pattern.format(quote(title.replace(" ", "_"), safe="/:(),"))

    def readers(self, count, **fields):
        for _ in range(count):
            self.clients += 1
            address = str(ip_address("198.18.0.0") + self.clients)
            yield Reader(self, address, START + timedelta(seconds=7 * self.clients), **fields)

    def walks(self, count, *titles, **fields):
        for reader in self.readers(count):
            reader.walk(*titles, **fields)
        return self

    def triangle(self, source, middle, target, counts=(20, 30, 25, 130)):
        """Readers who make exactly these four counts of the demand table."""
        triangle, triangle_of, baseline, baseline_of = counts
        self.walks(triangle, source, middle, target).walks(triangle_of - triangle, source, middle)
        self.walks(baseline - triangle, middle, target)
        return self.walks(baseline_of - triangle_of - (baseline - triangle), middle)

    def write(self, name="access.log", line=Request.combined):
        path = Path(name)
        path.write_text("".join(line(request) + "\n" for request in self.requests), encoding="utf-8")
        return path

    def browsing(self, pages=None, **settings):
        return browse_logs([self.write()], LogSettings(**settings), pages)

    def wanted(self, pages=None, **settings):
        return wanted([self.write()], pages, **settings)


def search_url(words):
    return f"/w/index.php?search={quote_plus(words)}&title=Special%3ASearch"


def wanted(files, pages=None, **settings):
    """Each pair with its evidence: the four counts of a triangle, or the number of searches."""
    pairs = log_demand(files, LogSettings(**settings), pages).pairs
    return {
        (row["source"], row["target"]): row["searches"]
        or (row["triangle"], row["triangle_of"], row["baseline"], row["baseline_of"])
        for row in pairs.iter_rows(named=True)
    }
