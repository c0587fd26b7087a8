"""Answers `action=query`. A list's rows have all of their fields, whichever are asked for."""

import random
import re
from hashlib import sha1

from tests.memory_wiki.content import NAMESPACES, VISITOR, bare, namespace_of, normal

MOST_ROWS = 500
LISTS = {
    "allpages": "ap", "backlinks": "bl", "categorymembers": "cm", "embeddedin": "ei", "logevents": "le",
    "querypage": "qp", "random": "rn", "recentchanges": "rc", "search": "sr", "usercontribs": "uc", "users": "us",
}  # fmt: skip
PROPERTIES = {
    "categories": "cl", "langlinks": "ll", "links": "pl", "linkshere": "lh", "redirects": "rd", "templates": "tl",
    "transcludedin": "ti",
}  # fmt: skip


class Parameters:
    """Notes which are read, so that none is ignored unnoticed."""

    def __init__(self, values, prefix="", read=None):
        self._values, self._prefix, self._read = values, prefix, set() if read is None else read

    def get(self, name, default=None):
        self._read.add(self._prefix + name)
        return self._values.get(self._prefix + name, default)

    def __getitem__(self, name):
        return self.get(name)

    def __contains__(self, name):
        return self.get(name) is not None

    def several(self, name):
        return [value for value in self.get(name, "").split("|") if value]

    def of(self, prefix):
        """One module's."""
        module = Parameters(self._values, prefix, self._read)
        module.get("prop")
        return module

    def unread(self):
        return self._values.keys() - self._read


class Query:
    def __init__(self, content, url, user, given):
        self._content, self._url, self._user, self._given = content, url, user, given
        self._pages = content.pages
        self._found, self._continue = {}, {}

    def reply(self):
        given = self._given
        given.get("continue")
        for name in given.several("meta"):
            self._found |= self._module("meta", name)()
        for name in given.several("list"):
            rows = self._list(name)
            self._found[name] = {"results": rows} if name == "querypage" else rows
        pages = [self._described(page) for page in self._chosen_pages()]
        for name in given.several("prop"):
            self._add_property(name, [one for one in pages if "title" in one and not one.get("invalid")])
        found = self._found | ({"pages": pages} if pages else {})
        more = {"continue": self._continue | {"continue": "||"}} if self._continue else {"batchcomplete": True}
        return more | ({"query": found} if found else {})

    def _module(self, kind, name):
        if not hasattr(self, f"_{kind}_{name}"):
            raise NotImplementedError(f"the wiki in memory has no {kind}={name}")
        return getattr(self, f"_{kind}_{name}")

    def _part(self, rows, prefix, default=10):
        """As many as are asked for, from where the last reply ended."""
        given = self._given.of(prefix)
        start, limit = int(given.get("continue", 0)), given.get("limit", default)
        end = start + (MOST_ROWS if limit == "max" else int(limit))
        if rows[end:]:
            self._continue[f"{prefix}continue"] = str(end)
        return rows[start:end]

    def _named(self, title):
        page = self._pages.get(title)
        known = {"pageid": page.id} | ({"redirect": True} if page.redirect else {}) if page else {}
        return known | {"ns": namespace_of(title), "title": title}

    def _filtered(self, rows, given, namespaces=()):
        """Takes rows or titles, and applies the filters that many modules share."""
        rows = [self._named(row) if isinstance(row, str) else row for row in rows]
        wanted = [int(number) for number in given.several("namespace") if number != "*"] or namespaces
        shown = given.get("filterredir") or given.get("show") or "all"
        kinds = {"all": (None, True), "redirects": (True,), "nonredirects": (None,)}
        kinds |= {"redirect": (True,), "!redirect": (None,)}
        return [row for row in rows if (not wanted or row["ns"] in wanted) and row.get("redirect") in kinds[shown]]

    def _having(self, table, title):
        """Oldest page first."""
        return [page.title for page in sorted(self._pages.values(), key=lambda one: one.id) if title in table(page)]

    # Which pages

    def _chosen_pages(self):
        given, by_id = self._given, {page.id: page.title for page in self._pages.values()}
        titles = [self._normalised(written) for written in given.several("titles")]
        titles += [by_id.get(int(one), {"pageid": int(one), "missing": True}) for one in given.several("pageids")]
        revisions = set(map(int, given.several("revids")))
        titles += [page.title for page in self._pages.values() if any(one.id in revisions for one in page.revisions)]
        if (name := given["generator"]) in PROPERTIES:
            titles = [row["title"] for title in titles for row in self._related(name, title, "g")]
        elif name:
            titles = [row["title"] for row in self._list(name, "g")]
        if "redirects" in given:
            titles = [self._followed(title) if isinstance(title, str) else title for title in titles]
        return list({str(title): title for title in titles}.values())

    def _normalised(self, written):
        if (title := normal(written)) and title != written:
            self._found.setdefault("normalized", []).append({"fromencoded": False, "from": written, "to": title})
        return title or {"title": written, "invalid": True}

    def _followed(self, title):
        steps = self._found.get("redirects", [])
        while (target := self._content.follow(title)) != title:
            if (step := {"from": title, "to": target}) in steps:
                return target
            self._found["redirects"] = steps = [*steps, step]
            title = target
        return title

    def _described(self, title):
        if not isinstance(title, str):
            return title
        known = {"pageid": self._pages[title].id} if title in self._pages else {"missing": True}
        return known | {"ns": namespace_of(title), "title": title}

    # Their properties

    def _add_property(self, name, rows):
        if name in PROPERTIES:
            # The wiki continues these in the order of the pages' ids.
            rows = sorted(rows, key=lambda row: row.get("pageid", 0))
            self._related(name, "")
            found = [(row, one) for row in rows for one in self._related(name, row["title"])]
            for row, one in self._part(found, PROPERTIES[name]):
                row.setdefault(name, []).append(one)
        else:
            self._module("prop", name)([(row, self._pages.get(row["title"])) for row in rows])

    def _related(self, name, title, generator=""):
        content, given, page = self._content, self._given.of(generator + PROPERTIES[name]), self._pages.get(title)
        given.get("limit"), given.get("lang")
        back = {"linkshere": content.links, "transcludedin": content.templates, "redirects": lambda one: [one.redirect]}
        if name in back:
            titles = self._having(back[name], title) if title else []
        else:  # The wiki has no other languages.
            titles = getattr(content, name)(page) if page and name != "langlinks" else []
        among = {normal(one) for one in given.several("titles" if name == "links" else name)}
        rows = self._filtered([one for one in titles if not among or one in among], given)
        for row in rows if name == "redirects" and "fragment" in given.several("prop") else ():
            if fragment := self._pages[row["title"]].text.partition("]]")[0].partition("[[")[2].partition("#")[2]:
                row["fragment"] = fragment
        return rows

    def _prop_info(self, pages):
        actions, extras = self._given.several("intestactions"), self._given.several("inprop")
        for row, page in pages:
            row["contentmodel"] = "wikitext"
            if page:
                latest = page.revisions[-1]
                row |= {"touched": latest.timestamp, "lastrevid": latest.id, "length": len(page.text.encode())}
                row |= {"redirect": True} if page.redirect else {}
            if actions:
                refused = self._content.may_edit(self._user, row["title"])
                row["actions"] = {action: action == "read" or not refused for action in actions}
            row |= {name: {"readable": True}[name] for name in extras}

    def _prop_pageprops(self, pages):
        wanted = "disambiguation" in (self._given.several("ppprop") or ["disambiguation"])
        for row, page in pages:
            if wanted and page and "__DISAMBIG__" in page.text:
                row["pageprops"] = {"disambiguation": ""}

    def _prop_revisions(self, pages):
        given, by_id = self._given.of("rv"), set(map(int, self._given.several("revids")))
        fields = given.several("prop") or ["ids", "timestamp", "comment", "user"]
        user, direction, limit, _ = given["user"], given["dir"], given["limit"], given["slots"]
        for row, page in ((row, page) for row, page in pages if page):
            chosen = [one for one in page.revisions if one.id in by_id] if by_id else page.revisions[-1:]
            if user or direction or limit:
                chosen = [one for one in page.revisions if user in (None, one.user)]
                chosen = self._part(chosen if direction == "newer" else chosen[::-1], "rv")
            if chosen:
                row["revisions"] = [_revision(one, fields) for one in chosen]

    # Lists

    def _list(self, name, generator=""):
        rows = self._module("list", name)(self._given.of(generator + LISTS.get(name, "")))
        return self._part(rows, generator + LISTS[name], MOST_ROWS if name == "users" else 10)

    def _list_allpages(self, given):
        prefix, start = (given.get(name, "").replace("_", " ") for name in ("prefix", "from"))
        titles = [title for title in self._pages if bare(title).startswith(prefix) and bare(title) >= start]
        return self._filtered(sorted(titles, key=lambda title: title.replace(" ", "_")), given, [0])

    def _list_backlinks(self, given):
        return self._filtered(self._having(self._content.links, normal(given["title"])), given)

    def _list_embeddedin(self, given):
        return self._filtered(self._having(self._content.templates, normal(given["title"])), given)

    def _list_categorymembers(self, given):
        return self._filtered(sorted(self._having(self._content.categories, normal(given["title"])), key=bare), given)

    def _list_random(self, given):
        rows = self._filtered(self._pages, given)
        rows = [{"id": row["pageid"], **row} for row in rows if given["filterredir"] or not row.get("redirect")]
        return random.Random(0).sample(rows, len(rows))

    def _list_search(self, given):
        """Pages that have all of the words, and the phrases in quotation marks."""
        terms = [phrase or word for phrase, word in re.findall(r'"([^"]*)"|(\S+)', given["search"])]
        patterns = [rf"\b{re.escape(term.rstrip('*'))}" + r"\b" * (not term.endswith("*")) for term in terms]
        hits = [title for title, page in self._pages.items() if all(re.search(p, page.text, re.I) for p in patterns)]
        rows = self._filtered(hits, given, [0])
        given.get("what"), given.get("info"), given.get("sort")
        self._found["searchinfo"] = {"totalhits": len(rows)}
        return rows

    def _list_querypage(self, given):
        links = {title: self._content.links(page) for title, page in self._pages.items()}
        linked = [title for titles in links.values() for title in titles]
        articles = sorted(title for title, page in self._pages.items() if not namespace_of(title) and not page.redirect)
        titles = {
            "Lonelypages": [title for title in articles if title not in linked],
            "Deadendpages": [title for title in articles if not links[title]],
            "Mostlinked": sorted({one for one in linked if linked.count(one) > 1}, key=linked.count, reverse=True),
        }[given["page"]]
        return [self._named(title) for title in titles]

    def _list_usercontribs(self, given):
        edits = [(one, page) for page in self._pages.values() for one in page.revisions if one.user == given["user"]]
        edits.sort(key=lambda edit: (edit[0].timestamp, edit[0].id), reverse=given["dir"] != "newer")
        fields = ["ids", "user", "timestamp", "comment"]
        return self._filtered([self._named(page.title) | _revision(one, fields) for one, page in edits], given)

    def _list_users(self, given):
        return [self._account(name) for name in given.several("users")]

    def _list_logevents(self, given):
        kind, title = given["type"], given["title"]
        return [one for one in self._events(given) if kind in (None, one["type"]) and title in (None, one["title"])]

    def _list_recentchanges(self, given):
        """Without edits to pages that exist."""
        kinds = given.several("type") or ["new", "log"]
        if "edit" in kinds:
            raise NotImplementedError("the wiki in memory lists no edits among its recent changes")
        changes = [one | {"type": "new" if one["type"] == "create" else "log"} for one in self._events(given)]
        return [one for one in changes if one["type"] in kinds]

    def _events(self, given):
        given.get("type")
        forwards, start, end = given["dir"] == "newer", given["start"], given["end"]
        first, last = (start, end) if forwards else (end, start)
        events = [one for one in self._content.events if (first or "") <= one["timestamp"] <= (last or "9")]
        rows = self._filtered([self._named(one["title"]) | one for one in events], given)
        return rows if forwards else rows[::-1]

    # The wiki and its users

    def _account(self, name):
        if name not in self._content.groups:
            return {"name": name, "missing": True}
        return {"name": name, "groups": self._content.groups[name]} | self._content.blocks.get(name, {})

    def _meta_userinfo(self):
        self._given.of("ui")
        if self._user == VISITOR:
            return {"userinfo": {"name": VISITOR, "anon": True, "groups": ["*"], "rights": ["read", "edit"]}}
        account = self._account(self._user)
        rights = ["read", "edit", "createpage", "createtalk", *["bot", "apihighlimits"] * ("bot" in account["groups"])]
        return {"userinfo": account | {"rights": rights}}

    def _meta_tokens(self):
        return {"tokens": {f"{self._given.get('type', 'csrf')}token": "+\\"}}

    def _meta_siteinfo(self):
        self._given.of("si")
        general = {"wikiid": "localwiki", "lang": "en", "mainpage": "Main Page", "case": "first-letter"}
        general |= {"server": self._url, "articlepath": "/index.php/$1", "linktrail": "/^([a-z]+)(.*)$/sD"}
        namespaces = {
            str(number): {"id": number, "name": name, "content": not number} for number, name in NAMESPACES.items()
        }
        namespaces["4"]["canonical"], namespaces["5"]["canonical"] = "Project", "Project talk"
        # As on the real one, only a page with a link counts as an article.
        articles = [one for one in self._pages.values() if not namespace_of(one.title) and not one.redirect]
        statistics = {"articles": sum("[[" in one.text for one in articles), "pages": len(self._pages)}
        empty = {name: [] for name in ("namespacealiases", "extensions", "showhooks", "interwikimap")}
        return {"general": general, "namespaces": namespaces, "statistics": statistics} | empty


def _revision(revision, fields):
    encoded = revision.text.encode()
    parts = {
        "ids": {"revid": revision.id, "parentid": revision.parent},
        "user": {"user": revision.user} | ({"anon": True} if revision.user == VISITOR else {}),
        "timestamp": {"timestamp": revision.timestamp},
        "comment": {"comment": revision.comment},
        "sha1": {"sha1": sha1(encoded).hexdigest()},
        "size": {"size": len(encoded)},
        "tags": {"tags": revision.tags},
        "flags": {"minor": False},
        "content": {"slots": {"main": {"content": revision.text}}},
    }
    return {name: value for field in fields for name, value in parts[field].items()}
