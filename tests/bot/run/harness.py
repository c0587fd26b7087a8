"""A made-up wiki with a bot at work on it, and what tests ask about the two."""

import multiprocessing
import os
import re
import shutil
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from html import unescape
from itertools import count, product
from pathlib import Path

from click.testing import CliRunner
from sqlalchemy import Engine, event

from bot.cli.main import cli
from bot.run.polling import requests_job
from bot.run.session import run_job
from config.errors import DesirelinesError
from config.settings import Settings

WORKLIST = "User:TestBot/Worklist"
ARCHIVE = f"{WORKLIST}/Archive 1"
NEVER, STATISTICS, STOP = (f"User:TestBot/{name}" for name in ("Never suggest", "Statistics", "Stop"))
REQUESTS, REQUESTED = "User:TestBot/Requests", "User:TestBot/Requested links"
NAMES = [f"{start}{end}" for start, end in product(["Bram", "Cald", "Dorn", "Fenn", "Garl", "Holt"], "aeiouy")]
ROW = re.compile(r'data-id="([\d-]+)" data-source="([^"]*)" data-target="([^"]*)"')

# A process that is forked with the product already imported starts ten times as fast as the command.
# It hangs if an import has made Polars compute anything, and so start its threads.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__])


class Bot:
    """Each source mentions two targets that its readers want. `pairs` is in the order of rank."""

    def __init__(self, wiki, sources=4, **defaults):
        self.wiki = wiki
        self.folder = Path.cwd()
        self.db = self.folder / "store.sqlite"
        self.defaults = {"limit": 4, **defaults}
        self.pairs, texts = [], {}
        for name in NAMES[:sources]:
            source, bird, rock = f"{name} Bay", f"{name}wick tern", f"{name}stone"
            self.pairs += [(source, bird), (source, rock)]
            texts[source] = (
                f"'''{source}''' is a made-up bay. In spring the {bird} nests on its shore.\n\n"
                f"== Geology ==\nThe cliffs are made of {rock} and little else."
            )
            texts |= {title: f"The '''{title}''' is a made-up thing." for title in (bird, rock)}
        wiki.add_pages(texts, links=False)
        wanted = [(*pair, "other", 900 - 5 * rank) for rank, pair in enumerate(self.pairs)]
        self.month = self.clickstream("2020-01", wanted)

    def clickstream(self, month, rows):
        views = [("other-search", source, "external", 9000) for source in dict(self.pairs)]
        file = self.folder / f"clickstream-testwiki-{month}.tsv"
        file.write_text("".join("\t".join(map(str, row)).replace(" ", "_") + "\n" for row in views + rows))
        return file

    def settings(self, **changes):
        login = {name.removeprefix("DESIRELINES_").lower(): value for name, value in self.wiki.env.items()}
        files = {"db": str(self.db), "cache_dir": self.folder / "cache", "clickstream": [self.month]}
        return Settings.model_validate(login | files | {"ranker": "frequency", "retries": 2} | self.defaults | changes)

    def run(self, code=0, job=run_job, **changes):
        """In this process. Returns the summary and any error."""
        said = []
        found = _exit_code(self.settings(**changes), said.append, job)
        assert code in (None, found), said
        return "\n".join(said)

    def serve(self, code=0, **changes):
        """The job for requests."""
        return self.run(code, requests_job, **changes)

    def process(self, die_at_write=None, **changes):
        """Not yet started."""
        return PROCESSES.Process(target=_in_process, args=[self.settings(**changes), die_at_write])

    def flags(self):
        """For the installed command."""
        return [
            "--db",
            self.db,
            "--clickstream",
            self.month,
            "--ranker",
            "frequency",
            "--limit",
            self.defaults["limit"],
        ]

    # The store

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.db)) as store:
            return store.execute(query, values).fetchall()

    def lose_store(self):
        """With its backups."""
        self.db.unlink()
        shutil.rmtree(self.folder / "backups")

    def having(self, status):
        return sorted(self.sql("SELECT source, target FROM suggestions WHERE status = ?", status))

    def verdict(self, pair):
        [row] = self.sql("SELECT status, reason, changed_by FROM suggestions WHERE source = ? AND target = ?", *pair)
        return row

    # The wiki

    def edits(self):
        """Apart from the instructions on the two pages by which editors steer the bot."""
        return [title for title in self.wiki.contributions("TestBot") if title not in (NEVER, STOP)]

    def record(self):
        """What the store says has become of each suggestion, and how."""
        fields = "source, target, status, reason, changed_by, changed_at"
        return [self.sql(f"SELECT {fields} FROM {view} ORDER BY id") for view in ("suggestions", "history")]

    def age(self, days):
        """Moves the store's times into the past."""
        with closing(sqlite3.connect(self.db)) as store, store:
            older = {name: f"{name} = datetime({name}, '-{days} days')" for name in ("changed_at", "posted_at")}
            store.execute(f"UPDATE proposals SET {', '.join(older.values())}")

    def operator(self, *arguments):
        """One of the operator's commands, in this process."""
        done = CliRunner().invoke(cli, [*map(str, arguments), "--db", str(self.db)], catch_exceptions=False)
        return done.output

    def restore(self, title, back=1, who=None):
        """Reverts the last edits of a page."""
        (who or self.wiki.admin).edit(title, self.wiki.history(title)[-1 - back]["text"], "Revert")

    def pages(self):
        """The text of every talk page, and of every user page."""
        query = {
            "generator": "allpages",
            "gaplimit": "max",
            "prop": "revisions",
            "rvprop": "content",
            "rvslots": "main",
        }
        replies = [self.wiki.anonymous.api("query", gapnamespace=namespace, **query) for namespace in (1, 2, 3)]
        pages = [page for reply in replies for page in reply.get("query", {}).get("pages", [])]
        return {page["title"]: page["revisions"][0]["slots"]["main"]["content"] for page in pages}

    def listed(self, title=WORKLIST):
        return [(unescape(source), unescape(target)) for _, source, target in ROW.findall(self.wiki.text(title) or "")]

    def write_on(self, pair, words, *, who=None, title=WORKLIST):
        text = self.wiki.text(title)
        rows = ((line, row.groups()[1:]) for line in text.split("\n") if (row := ROW.search(line)))
        [line] = [line for line, titles in rows if tuple(map(unescape, titles)) == pair]
        (who or self.wiki.human).edit(title, text.replace(line, f"{line} {words}"))

    def reword(self, title, old, new):
        text = self.wiki.text(title)
        assert old in text
        self.wiki.human.edit(title, text.replace(old, new))

    def link(self, pair):
        self.reword(pair[0], pair[1], f"[[{pair[1]}]]")

    def check(self, *, words=(), settled=True, revived=False):
        """What is posted is on the wiki exactly once, and people's words are still there.

        After a failed run, `settled` is false: a queued row may then be on the wiki already. A row that was
        `revived` may be in an archive too.
        """
        pages = self.pages()
        everywhere = Counter(key for text in pages.values() for key, _, _ in ROW.findall(text))
        live = Counter(
            key for title, text in pages.items() if "/Archive" not in title for key, _, _ in ROW.findall(text)
        )
        stored = dict(self.sql("SELECT source_page || '-' || target_page, status FROM proposals"))
        assert set(everywhere) <= set(stored)
        assert set((everywhere if settled and not revived else live).values()) <= {1}
        assert all(live[key] == 1 for key, status in stored.items() if status == "posted")
        assert not settled or not any(live[key] for key, status in stored.items() if status == "queued")
        assert self.sql("SELECT proposal_id FROM changes WHERE status = 'posted' GROUP BY 1 HAVING COUNT(*) > 1") == []
        assert [word for word in words if word not in "\n".join(pages.values())] == []
        assert all(title.startswith(("User:TestBot/", "Talk:")) for title in self.edits())


def _exit_code(settings, say, job=run_job):
    try:
        job(settings, say)
    except DesirelinesError as error:
        say(str(error))
        return error.exit_code
    return 0


def _in_process(settings, die_at_write):
    """Can die with the store's nth write under way, which is as after every write before it."""
    writes = count(1)

    @event.listens_for(Engine, "commit")
    def maybe_die(connection):
        changes = connection.connection.total_changes
        if changes != connection.info.get("changes", 0) and next(writes) == die_at_write:
            os.kill(os.getpid(), signal.SIGKILL)
        connection.info["changes"] = changes

    sys.exit(_exit_code(settings, print))


def finished(process):
    """Runs it to its end, and gives the exit code."""
    process.start()
    process.join(120)
    code = process.exitcode
    process.kill()
    return code
