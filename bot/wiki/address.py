"""Turns what a user gave as --wiki into the URL of an API, without asking any server."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from config.errors import SettingsError
from config.wikimedia import WIKIMEDIA_PROJECTS, is_wikimedia

# Wikimedia's wikis that are no language's edition of a project.
ON_WIKIMEDIA_ORG = "commons|foundation|incubator|login|meta|outreach|species|strategy|usability|wikimania[0-9]*"
IRREGULAR_HOSTS = {
    "be_x_oldwiki": "be-tarask.wikipedia.org",
    "etwikimedia": "ee.wikimedia.org",
    "labswiki": "wikitech.wikimedia.org",
    "mediawikiwiki": "www.mediawiki.org",
    "sourceswiki": "wikisource.org",
    "testcommonswiki": "test-commons.wikimedia.org",
    "testwikidatawiki": "test.wikidata.org",
    "wikidatawiki": "www.wikidata.org",
    "wikifunctionswiki": "www.wikifunctions.org",
}
EDITION = "[a-z]{2,3}(?:_[a-z]+)*|abstract|beta|nostalgia|simple|test2?"
PROJECTS = "|".join(WIKIMEDIA_PROJECTS)
DATABASE_NAME = re.compile(rf"(?P<code>{EDITION})(?P<project>wiki|wikimedia|{PROJECTS})")
SPECIAL_NAME = re.compile(rf"({ON_WIKIMEDIA_ORG})wiki")
SPECIAL_HOST = re.compile(rf"({ON_WIKIMEDIA_ORG})\.wikimedia\.org")
PROJECT_HOST = re.compile(rf"(?!www\.)(?P<code>[a-z0-9-]+)\.(?P<project>wikimedia|{PROJECTS})\.org")
EXPECTED = "a database name such as enwiki, or the URL of a wiki's api.php"


class Address(NamedTuple):
    api_url: str
    name: str | None
    """The database name, for one of Wikimedia's wikis."""

    @property
    def host(self) -> str:
        return urlsplit(self.api_url).netloc

    @property
    def is_local(self) -> bool:
        hostname = urlsplit(self.api_url).hostname or ""
        try:
            return ipaddress.ip_address(hostname).is_loopback
        except ValueError:
            return hostname == "localhost"


def locate(wiki: str | None) -> Address:
    written = (wiki or "").strip()
    if not written:
        raise SettingsError(f"name a wiki with --wiki: {EXPECTED}")
    return _from_url(written) if "." in written or "/" in written else _from_name(written.lower().replace("-", "_"))


def _from_name(name: str) -> Address:
    if name in IRREGULAR_HOSTS:
        return _on_wikimedia(IRREGULAR_HOSTS[name])
    if special := SPECIAL_NAME.fullmatch(name):
        return _on_wikimedia(f"{special[1]}.wikimedia.org")
    if parts := DATABASE_NAME.fullmatch(name):
        project = "wikipedia" if parts["project"] == "wiki" else parts["project"]
        return _on_wikimedia(f"{parts['code'].replace('_', '-')}.{project}.org")
    guess = f". Did you mean {name}wiki?" if re.fullmatch("[a-z]{2,3}|simple", name) else ""
    raise SettingsError(f"the wiki {name!r} is not {EXPECTED}{guess}")


def _from_url(written: str) -> Address:
    try:
        url = urlsplit(written if "://" in written else f"https://{written}")
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SettingsError(f"the wiki must be {EXPECTED}")
    if "@" in url.netloc:
        raise SettingsError("the wiki's URL holds a login: put it in DESIRELINES_BASIC_AUTH instead")
    if is_wikimedia(url.geturl()):
        return _on_wikimedia(str(url.hostname).replace(".m.", "."))
    site = f"{url.scheme}://{url.netloc.lower()}"
    path = url.path.rstrip("/")
    if not path.endswith("/api.php"):
        raise SettingsError(f"{site}{path} is not the URL of an api.php: the wiki's page Special:Version lists it")
    return Address(site + path, None)


def _on_wikimedia(host: str) -> Address:
    name = next((name for name, irregular in IRREGULAR_HOSTS.items() if irregular == host), None)
    if special := SPECIAL_HOST.fullmatch(host):
        name = f"{special[1]}wiki"
    if not name and (parts := PROJECT_HOST.fullmatch(host)):
        name = parts["code"].replace("-", "_") + parts["project"].removesuffix("pedia")
    return Address(f"https://{host}/w/api.php", name)
