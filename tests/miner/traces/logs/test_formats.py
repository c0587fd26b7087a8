"""However a server writes the same traffic down, the result is the same."""

import gzip
import json
import logging
import random
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta, timezone
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

import hypothesis
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from config.errors import InputError
from config.settings import LogSettings
from miner.traces.logs.events import read_events
from miner.traces.logs.formats import read_combined
from miner.traces.logs.records import read_json_lines
from miner.wikitext.site import Site
from tests.miner.traces.logs.traffic import BROWSER, HOST, Log, Request, wanted

SOURCE, TARGET = 'Café "Noir"', "AC/DC"
EXPECTED = {(SOURCE, TARGET): (20, 30, 25, 130), ("Otter", "Kelp"): 12}


def traffic(pattern="/wiki/{}"):
    log = Log(pattern).triangle(SOURCE, "Москва", TARGET)
    for reader in log.readers(12):
        reader.view("Otter").jump("Otter", "Kelp")
    return log


def caddy(request, more=None, user=""):
    headers = {"User-Agent": [request.agent]} | ({} if request.referrer == "-" else {"Referer": [request.referrer]})
    sent = {"remote_addr": f"{request.address}:{4000 + request.time.second}", "method": "GET", "uri": request.url}
    sent |= {"host": "wiki.example.org", "headers": headers | (more or {})}
    return json.dumps(
        {"ts": request.time.timestamp() + 0.25, "request": sent, "user_id": user, "status": request.status}
    )


def traefik(request):
    record = {"ClientHost": request.address, "ClientUsername": "-", "RequestHost": "wiki.example.org", "level": "info"}
    record |= {"RequestMethod": "GET", "RequestPath": request.url, "DownstreamStatus": request.status}
    record |= {"StartUTC": f"{request.time:%Y-%m-%dT%H:%M:%S}.123456789Z", "request_User-Agent": request.agent}
    return json.dumps(record | ({} if request.referrer == "-" else {"request_Referer": request.referrer}))


def cloudflare(request):
    record = {"ClientIP": request.address, "ClientRequestHost": "wiki.example.org", "ClientRequestMethod": "GET"}
    record |= {"ClientRequestURI": request.url, "ClientRequestReferer": request.referrer.strip("-")}
    record |= {"ClientRequestUserAgent": request.agent, "EdgeResponseStatus": request.status}
    return json.dumps(record | {"EdgeStartTimestamp": int(request.time.timestamp()) * 10**9})


def w3c(requests, fields, separator, encode):
    def values(r):
        path, _, query = r.url.partition("?")
        known = {"date": f"{r.time:%Y-%m-%d}", "time": f"{r.time:%H:%M:%S}", "c-ip": r.address, "cs-method": "GET"}
        known |= {"cs-uri-stem": path, "cs-uri-query": query, "cs(Referer)": r.referrer, "cs(User-Agent)": r.agent}
        known |= {"sc-status": str(r.status), "cs(Host)": "d1.cloudfront.net", "x-host-header": "wiki.example.org"}
        return [encode(known.get(name) or "-") for name in fields]

    return f"#Version: 1.0\n#Fields: {' '.join(fields)}\n" + "".join(separator.join(values(r)) + "\n" for r in requests)


def changed(**changes):
    return lambda request: replace(request, **{name: change(request) for name, change in changes.items()}).combined()


def as_bytes_escaped(url):
    return "".join(chr(byte) if 34 < byte < 127 else f"\\x{byte:02X}" for byte in unquote(url).encode())


def nginx_json(request):
    return json.dumps(
        {
            "remote_addr": request.address,
            "time_local": f"{request.time:%d/%b/%Y:%H:%M:%S %z}",
            "request": f"GET {request.url} HTTP/2.0",
            "status": request.status,
            "http_referer": request.referrer.strip("-"),
            "http_user_agent": request.agent,
        }
    )


LINES = {
    "combined": Request.combined,
    "trailing fields": lambda r: r.combined() + f' "-" rt=0.{r.time.second} "127.0.0.1:9000"',
    "trailing host": lambda r: r.combined() + ' "127.0.0.1"',
    "behind a proxy": lambda r: replace(r, address="10.0.0.1").combined() + f' "{r.address}, 10.0.0.{r.time.second}"',
    "list of proxies": changed(address=lambda r: f"{r.address}, 10.0.0.2, 10.0.0.{r.time.second}"),
    "virtual host": lambda r: f"{'m.' * (r.time.second % 2)}wiki.example.org:443 " + r.combined(),
    "user names": lambda r: r.combined().replace(" - - ", " - Ann Lee " if r.time.second % 2 else " - - "),
    "IPv6": changed(address=lambda r: "2001:db8::" + r.address.split(".")[-1]),
    "time zones": changed(time=lambda r: r.time.astimezone(timezone(timedelta(minutes=30 * (r.time.second % 9 - 4))))),
    "ISO times": lambda r: r.combined().replace(f"{r.time:%d/%b/%Y:%H:%M:%S %z}", r.time.isoformat()),
    "one second": changed(time=lambda r: r.time.replace(hour=0, minute=0, second=0)),
    "quotes in the agent": changed(agent=lambda r: BROWSER + ' \\"quoted\\" \\\\'),
    "Apache's escapes": changed(url=lambda r: unquote(r.url).replace('"', '\\"')),
    "nginx's escapes": changed(url=lambda r: as_bytes_escaped(r.url)),
    "lower-case escapes": changed(url=lambda r: r.url.replace("%D0", "%d0").replace("AC/DC", "AC%2fDC")),
    "not modified": changed(status=lambda r: 304 if r.status == 200 else r.status),
    "mobile referrers": changed(
        referrer=lambda r: r.referrer.replace("wiki.", "wiki.m." if r.time.second % 2 else "wiki.")
    ),
    "tracking parameters": changed(url=lambda r: r.url if "?" in r.url else r.url + "?utm_source=x&useskin=vector"),
    "absolute addresses": changed(url=lambda r: HOST + r.url),
    "Windows line ends": lambda r: r.combined() + "\r\n\r",
    "webrequest": lambda r: json.dumps(r.webrequest()),
    "webrequest with numbers": lambda r: json.dumps(
        r.webrequest() | {"http_status": r.status, "dt": r.time.timestamp()}
    ),
    "webrequest refined": lambda r: json.dumps(
        r.webrequest() | {"ip": "10.0.0.1", "client_ip": r.address, "x": {"y": 1}}
    ),
    "webrequest without agents": lambda r: json.dumps(r.webrequest() | {"user_agent": None}),
    "nginx's JSON": nginx_json,
    "forwarded before the proxy": changed(address=lambda r: f"{r.address} 10.0.0.{r.time.second}"),
    "forwarded list before the proxy": changed(address=lambda r: f"{r.address}, 172.16.0.{r.time.second} 10.0.0.2"),
    "forwarded after the proxy": changed(address=lambda r: f"10.0.0.2 {r.address}"),
    "forwarded in brackets": changed(address=lambda r: f"10.0.0.2 ({r.address}, 10.0.0.1)"),
    "sometimes forwarded": changed(
        address=lambda r: f"- {r.address}" if r.time.second % 2 else f"{r.address} 10.0.0.2"
    ),
    "host and forwarded": changed(address=lambda r: f"wiki.example.org:443 {r.address} 10.0.0.2"),
    "quoted forwarded": changed(address=lambda r: f'"{r.address}, 10.0.0.{r.time.second}"'),
    "quoted forwarded and proxy": changed(address=lambda r: f'"{r.address}" 10.0.0.2'),
    "ports": changed(address=lambda r: f"[2001:db8::{r.address.split('.')[-1]}]:{4000 + r.time.second}"),
    "no agents": changed(agent=lambda r: "-"),
    "users behind a proxy": lambda r: r.combined().replace(f"{r.address} - -", f"10.0.0.2 - user{r.address}"),
    "one shared login": lambda r: r.combined().replace(" - - ", " - staff "),
    "Caddy": caddy,
    "Caddy behind a proxy": lambda r: caddy(replace(r, address="10.0.0.2"), {"X-Forwarded-For": [r.address]}),
    "Caddy with users": lambda r: caddy(replace(r, address="10.0.0.2"), user=r.address),
    "Caddy with a broken line": lambda r: caddy(r) + "\n{" * (r.time.second == 7),
    "Traefik": traefik,
    "Cloudflare": cloudflare,
}


@pytest.mark.parametrize("name", LINES)
def test_line_formats(name):
    assert wanted([traffic().write(line=LINES[name])]) == EXPECTED


@pytest.mark.parametrize(
    "pattern",
    ["/w/index.php?title={}", "/index.php/{}", "/mw/index.php/{}", "/view/{}", "/Team/Wiki/{}", "/{}", "/zh-hant/{}"],
)
def test_article_paths_are_found(pattern):
    log = traffic(pattern)
    for reader in log.readers(20):
        reader.get("/favicon.ico").get("/resources/assets/Logo.png").get("/blog/a-post").get("/")
    assert log.wanted() == EXPECTED


def test_w3c_logs_may_change_their_fields():
    fields = ["date", "time", "c-ip", "cs-method", "cs-uri-stem", "cs-uri-query", "cs(User-Agent)", "cs(Referer)"]
    fields += ["sc-status", "cs-username"]
    log = traffic()
    for reader in log.readers(12, agent="Mozilla/5.0 (compatible; Some Bot 1)"):
        reader.view("Otter").jump("Otter", "Fish")
    halves = [(log.requests[:99], fields), (log.requests[99:], fields[::-1])]
    Path("iis.log").write_text("".join(w3c(*half, " ", lambda text: text.replace(" ", "+")) for half in halves))
    Path("cloudfront.log").write_text(
        w3c(log.requests, [*fields, "cs(Host)", "x-host-header"], "\t", lambda text: quote(text, safe="/:;=&?(),+"))
    )
    assert wanted([Path("iis.log")]) == wanted([Path("cloudfront.log")]) == EXPECTED


def test_a_setting_names_the_fields_of_any_other_log():
    def line(r):
        sent = {"from": r.address, "to": r.url, "headers": {"referer": r.referrer}}
        return json.dumps({"when": r.time.isoformat(), "req": sent, "res.code": r.status})

    path = traffic().write(line=line)
    with pytest.raises(InputError, match="log_fields"):
        wanted([path])
    fields = ["time=when", "address=req.from", "url = req.to", "referrer=req.headers.referer", "status=res.code"]
    assert wanted([path], log_fields=fields) == EXPECTED
    with pytest.raises(ValueError, match="one of the fields time, "):
        wanted([path], log_fields=["when=time"])


def test_a_setting_describes_the_lines_of_any_other_log():
    path = traffic().write(
        line=lambda r: (
            f'{r.time:%d/%b/%Y:%H:%M:%S %z} {r.status} {r.address}, 10.0.0.1 {r.url}|"{r.referrer}" {r.agent}'
        )
    )
    written = '$time_local $status $http_x_forwarded_for $request_uri|"$http_referer" ${http_user_agent}'
    assert wanted([path], log_format=written) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_with_a_header(separator):
    records = pl.DataFrame([request.webrequest() for request in traffic().requests]).rename(str.title)
    Path("log.csv").write_text("March\n" + records.write_csv(separator=separator))
    assert wanted([Path("log.csv")]) == EXPECTED


def test_the_article_path_can_be_named():
    log = traffic("/de/{}")
    log.pattern = "/wiki/{}"
    assert log.triangle("Oak", "Tree", "Acorn").wanted(article_path="/de/$1") == EXPECTED


@pytest.mark.parametrize("time", [pl.String, pl.Datetime("ns"), pl.Datetime("ms", "Asia/Tokyo")])
def test_parquet(time):
    records = pl.DataFrame([request.webrequest() for request in traffic().requests])
    if time != pl.String:
        records = records.with_columns(ts=pl.col("dt").str.to_datetime(time_zone="UTC").cast(time)).drop("dt")
    records.sample(fraction=1, shuffle=True, seed=1).write_parquet("part[0]")
    assert wanted([Path("part[0]")]) == EXPECTED


def test_rotated_compressed_and_shuffled():
    lines = [request.combined() + "\n" for request in traffic().requests]
    random.Random(1).shuffle(lines)
    names = ["access.log.3.gz", "access.log.1", "access.log.4.bz2", "access.log.2.zst", "access.log.5.xz"]
    for number, name in enumerate(names):
        with xopen(name, "w", threads=0) as file:
            file.writelines(lines[number :: len(names)])
    Path("access.log").touch()
    Path("access.log.6.gz").write_bytes(gzip.compress(b"", mtime=0))
    assert wanted([Path(name) for name in ["access.log", *names, names[0]]]) == EXPECTED
    assert wanted([Path.cwd() / "access.log*"]) == EXPECTED


@pytest.mark.parametrize("line", ["combined", "webrequest"])
def test_a_few_broken_lines_are_counted(line, caplog):
    path = traffic().write(line=LINES[line])
    whole = path.read_bytes()
    path.write_bytes(b"Access log of March\n\n" + whole + b'\xff\x00"\n[1, 2]\n' + whole[:60])
    with caplog.at_level(logging.INFO):
        assert wanted([path]) == EXPECTED
    assert "dropped 4: 4 unreadable" in caplog.text


def test_invalid_bytes_cost_no_line():
    path = traffic().write()
    path.write_bytes(path.read_bytes().replace(b"Firefox", b"Fire\xe9fox"))
    assert wanted([path]) == EXPECTED


def test_each_dropped_line_has_its_reason(caplog):
    log = Log()
    (reader,) = log.readers(1, agent="Mozilla/5.0 (Linux; Android 12; CUBOT KingKong)")
    reader.walk("Node.js", "Star Wars: Visions", "Robot")
    reader.get("/w/load.php?modules=site").get("/w/images/Otter.jpg").get("/w/api.php?action=query&meta=userinfo")
    reader.view("Missing", status=404).view("Otter", status=503).view("otter", status=301)
    reader.walk("Main Page", "Talk:Otter", "Kategorie:Tier", "File:Otter.jpg").view("Otter", method="HEAD")
    for query in ["action=edit", "action=history", "oldid=5", "diff=prev"]:
        reader.get(f"/w/index.php?title=Otter&{query}")
    for agent in ["Mozilla/5.0 (compatible; bingbot/2.0)", "curl/8.5", "python-requests/2.32", "-", ""]:
        next(log.readers(1, agent=agent)).view("Otter")
    next(log.readers(1)).walk(*map(str, range(1001)))
    with caplog.at_level(logging.INFO):
        log.wanted()
    assert (
        "Read 1,024 log lines, kept 3 and dropped 1,021: "
        "1,006 from crawlers, 2 errors, 3 assets, 1 redirects, 9 non-article views"
    ) in caplog.text


def test_one_wiki_is_taken_from_a_log_of_many():
    def line(request):
        host = (
            "de.example.org"
            if "Eiche" in request.url + request.referrer or "Baum" in request.url
            else "wiki.example.org"
        )
        return json.dumps(request.webrequest() | {"uri_host": host}).replace("wiki.example.org", host)

    path = traffic().triangle("Eiche", "Baum", "Eichel", (15, 20, 15, 70)).write(line=line)
    assert wanted([path]) == EXPECTED
    assert wanted([path], log_hosts=["de.example.org"]) == {("Eiche", "Eichel"): (15, 20, 15, 70)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"\n\n", "no lines"),
        (gzip.compress(b"", mtime=0), "no lines"),
        (b'198.18.0.1 - - [01/Mar/1901:00:00:00 +0000] "GET /wiki/Otter HTTP/1.1" 200 5 "-" "Lynx"\n', "unreadable"),
        (b"Otter\tKelp\tlink\t12\n", "1 of 1 lines are unreadable"),
        (b'198.18.0.1 - - [01/Mar/2026:00:00:00 +0000] "GET /wiki/Otter HTTP/1.1" 200 5\n', "has the referrer"),
        (b'{"ip": "198.18.0.1", "page": "Otter"}\n', "1 of 1 lines are unreadable"),
        (b"PAR1 198.18.0.1", "Parquet file is cut off"),
        (random.Random(1).randbytes(5000), "unreadable"),
    ],
    ids=range(9),
)
def test_wrong_files_are_refused_without_being_quoted(content, cause):
    Path("wrong.log").write_bytes(content)
    with pytest.raises(InputError, match=rf"wrong\.log: .*{cause}") as refusal:
        wanted([Path("wrong.log")])
    assert "198.18" not in str(refusal.value)


@given(st.lists(st.sampled_from([*'"[]{}\\ -:,\x00é', "GET /wiki/A", "200", '"ip"', "1.2.3.4"]), max_size=30))
def test_any_line_is_one_request_and_spares_its_neighbours(pieces):
    junk = "x" + "".join(pieces)
    request = traffic().requests[0]
    for read, good in [
        (read_combined, request.combined()),
        (partial(read_json_lines, own={}), json.dumps(request.webrequest())),
    ]:
        requests = read(f"{junk}\n{good}\n".encode())
        assert requests["address"].to_list()[1:] == [request.address]
        assert requests["time"][1] == request.time.timestamp()


HEADS = [
    ("#Fields: date time c-ip cs-uri-stem sc-status sc-status cs(Referer)\n", {}),
    ("#Fields:\n", {}),
    ("#Fields: x y\n", {}),
    ("time,ip,url,status,referer\n", {}),
    ('{"ts": 1, "request": {"uri": "/", "headers": {"Referer": ["x"]}}}\n', {}),
    ('{"a": {"b": 1}, "a.b": 2}\n', {"log_fields": ["time=a", "url=a.b", "status=a.b.c"]}),
    ("", {"log_format": '$remote_addr [$time_local] $x$x "$request" $status'}),
]
PIECES = [*'"[]{}#\t\n -:,', "2026-03-01 10:00:00", "/wiki/A", "200", "1.2.3.4", '{"request": 1}', '{"a": [{}]}']


@pytest.mark.parametrize(("head", "settings"), HEADS, ids=range(len(HEADS)))
@hypothesis.settings(max_examples=15)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_lines_give_events_or_an_input_error(head, settings, pieces):
    Path("any.log").write_text(head + "".join(pieces))
    with suppress(InputError):
        for batch in read_events([Path("any.log")], Site(), LogSettings(**settings), secret=1):
            assert not batch.events["time"].has_nulls()
