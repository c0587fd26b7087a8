"""Reads a worklist's pages, and brings them in line with the store."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot.venues.venue import (
    Changes,
    PageNews,
    PageReader,
    Tools,
    after_refusal,
    as_finished,
    joined_marks,
    mark_notices,
    notices_line,
    posted,
    rows_as_written,
    shown_mark,
    to_take_down,
    translation_notice,
    without_notices,
)
from bot.venues.wording import any_of
from bot.venues.worklist.archive import Archive, endings
from bot.venues.worklist.inert import link
from bot.venues.worklist.render import FORMAT, BotPages, introduction, list_kind, unhelped_notice, with_instructions
from bot.venues.worklist.rows import Row, table_row
from bot.venues.worklist.sheet import HEAD, Block, blocks_of, format_of, has_list, is_written_on, rewrite, rows_of
from bot.venues.worklist.subpages import Subpages, with_page_links
from bot.verdicts.judge import LIST_DELETED
from bot.verdicts.replay import Marks
from bot.wiki import outcomes
from bot.wiki.client import Revision
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.history import last_own_text, versions, with_texts
from config.errors import RefusedError, SettingsError
from config.messages import message
from config.settings import Settings
from storage.records import JUDGED, OPERATOR, TALK, Key, Proposal, Status, VenueRecord

VERSIONS_SEARCHED = 50
"""How far back to look for the list when its page has been blanked."""
MOST_UNHELPED = 250


@dataclass
class _Plan:
    """What one page needs."""

    drop: set[Key]
    archived: set[Row]
    earlier: dict[Key, Row]
    """The copies with people's comments of rows that come back, or come from another list."""
    finished: dict[Key, str]
    """The bot's part of the rows that must stay, since no archive took them."""
    put: list[Proposal] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    notice: str = ""


class Worklist:
    def __init__(self, tools: Tools, venue: VenueRecord, titles: BotPages, settings: Settings) -> None:
        self.name = venue.name
        self._moved_to = venue.moved_to
        self._titles = titles._replace(worklist=venue.name)
        editor, record, self._trust, self._readers, self._marks = tools
        self._editor, self._wiki, self._record = editor, editor.wiki, record
        self._reader = PageReader(editor, record, self._trust, self.name, rows_of, self._marks_of, table_row)
        self._subpages = Subpages(self._wiki, self.name, self._record.venues, settings)
        self._kind = list_kind(settings) if venue.name == titles.worklist else ""
        self._foreign: set[str] = set()
        self._listed: list[str] | None = None
        """Its subpages, until an update may have added some."""

    def read(self) -> Iterator[PageNews]:
        pages, archive = self._pages()
        for name, page in pages.items():
            yield self._reader.read(name, page)
        yield PageNews(deleted=self._expected() - pages.keys())
        # The journal gives a decline back without its reason, which may be in the archive of a list that has moved.
        declined = (one for one in self._record.watched(self.name) if one.decline and one.decline.by != OPERATOR)
        former = {one.page for one in declined if one.status == Status.DECLINED and not (one.archived or one.reason)}
        for one in (archive, *self._former_archives(former)):
            yield from map(PageNews, one.recover(self.name, self._record, self._marks))

    def occupied(self) -> int:
        """The rows of a deleted page keep their places, since it may only have been moved."""
        return sum(one.status == Status.POSTED or one.reason == LIST_DELETED for one in self._record.watched(self.name))

    def untouched(self) -> set[Key]:
        """The rows that nobody has written on."""
        self._editor.forget([self.name, *(self._listed or ())])
        blocks = [block for page in self._pages()[0].values() for block in blocks_of(page.text)]
        return {block.row.key for block in blocks} - {block.row.key for block in blocks if is_written_on(block)}

    def publish(self) -> Changes:
        for proposal in self._record.watched(self.name):
            if proposal.reason == LIST_DELETED:
                raise RefusedError(
                    f"{proposal.page} has been deleted: create it again, even empty, or name another --worklist"
                )
        yield from self._update(with_new_rows=True)

    def tidy(self) -> Changes:
        """For a list that this run doesn't post to: takes down finished rows, and brings the others up to date."""
        yield from self._update(with_new_rows=False)

    def _update(self, *, with_new_rows: bool) -> Changes:
        pages, archive = self._pages()
        self._listed = None
        if not with_new_rows:
            pages = {name: page for name, page in pages.items() if has_list(page.text)}
        texts = {name: self._whole_text(page) for name, page in pages.items()}
        blocks = {name: blocks_of(text) for name, text in texts.items()}
        known = self._record.find({block.row.key for found in blocks.values() for block in found})
        leaving = {key: one for key, one in known.items() if not one.is_open or one.venue != self.name}
        written_on = [
            one for found in blocks.values() for one in found if one.row.key in leaving and is_written_on(one)
        ]
        carried = self._carried(written_on, leaving)
        written_on = [one for one in written_on if one.row not in carried]
        archive.convert()
        site = self._wiki.site
        finished = as_finished(site, self._readers, self.name, [leaving[one.row.key] for one in written_on])
        finders = [rows_as_written(self._editor, page, rows_of) for page in pages.values()]
        archived = archive.keep(
            written_on, finished, lambda key: next(filter(None, (one(key) for one in finders)), None)
        )
        lines = {key: table_row(site, proposal) for key, proposal in finished.items()}
        left = (leaving[row.key] for row in archived)
        yield [replace(one, archived=one.archived or not one.is_open, left_comments=True) for one in left]

        put = self._rows_to_put(texts, blocks, leaving, with_new_rows=with_new_rows)
        earlier = self._earlier_rows([proposal for _, proposal in put if proposal.key not in known], archive)
        marked = {
            key: replace(one, shown_mark=shown_mark(self._marks.marks(earlier[key])))
            for key, one in self._record.find(earlier).items()
        }
        yield list(marked.values())
        names = [self.name, *sorted(pages), *(name for name, _ in put)]
        plans = {name: _Plan(set(leaving), archived | carried, earlier, lines) for name in dict.fromkeys(names)}
        for name, proposal in put:
            plans[name].put.append(marked.get(proposal.key, proposal))
        links = [name for name in plans if name != self.name] + archive.titles
        judged = any(one.status in JUDGED and one.changed_by != OPERATOR for one in leaving.values())
        plans[self.name].links = links + [self._titles.statistics] * judged + [*filter(None, [self._titles.requests])]
        plans[self.name].notice = self._unhelped()
        # A list for orphans is made even if it is empty, to say so. Only once, so that a deletion stands.
        is_due = with_new_rows and (links or (self._kind == "orphans" and self.name not in self._record.bookmarks))
        for name, plan in plans.items():
            page = pages.get(name)
            # Trying the plan on the text at hand saves reading the page again, and waiting for a turn to edit.
            if plan.put or (self._draft(name, plan, [], page).text != page.text if page else is_due):
                yield from self._write(name, page.title if page else name, plan, plan.put)
        staying = {block.row.key for block in written_on if block.row not in archived}
        withdrawn = to_take_down(self._record.watched(self.name))
        yield [replace(proposal, takedown_owed_since=None) for proposal in withdrawn if proposal.key not in staying]

    def _unhelped(self) -> str:
        """Names only the orphans that the list's readers can still find."""
        titles = self._record.venues[self.name].unhelped or ()
        shown = sorted(self._readers.shown(self.name, titles[:MOST_UNHELPED])) if titles else []
        return unhelped_notice(self._wiki.site, shown, len(shown) + len(titles[MOST_UNHELPED:])) if shown else ""

    def _carried(self, blocks: Sequence[Block], leaving: Mapping[Key, Proposal]) -> set[Row]:
        """The rows whose comments have gone with them to another list, and so need no archive."""
        rows = [one.row for one in blocks if one.row.intact and one.separator.strip() in ("", "|-")]
        homes = {one.page for row in rows if (one := leaving[row.key]).status == Status.POSTED and one.venue != TALK}
        pages = read_lists(self._editor, [home for home in homes if not self._subpages.owns(home)]).values()
        there = {(row.key, row.notes.strip()) for page in pages for row in rows_of(without_notices(page.text))}
        return {row for row in rows if (row.key, row.notes.strip()) in there}

    def _rows_to_put(
        self, texts: dict[str, str], blocks: dict[str, list[Block]], leaving: Collection[Key], *, with_new_rows: bool
    ) -> list[tuple[str, Proposal]]:
        """New rows, rows that someone removed or altered, and rows that have changed, each with its page."""
        site = self._wiki.site
        present = {block.row.key: (name, block.row) for name, found in blocks.items() for block in found}
        due = {proposal.key for proposal in self._record.due(self.name)}
        rows = Counter(name for key, (name, _) in present.items() if key not in leaving)
        put, new = [], []
        for proposal in self._record.watched(self.name):
            is_posted = proposal.status == Status.POSTED
            if proposal.is_open and proposal.key in present:
                name, row = present[proposal.key]
                if not is_posted or proposal.page != name or row.restored(site, table_row(site, proposal)) != row:
                    put.append((name, proposal))
            elif not with_new_rows:
                continue
            elif is_posted and proposal.page in texts:
                put.append((proposal.page, proposal))
                rows[proposal.page] += 1
            elif is_posted or proposal.key in due:
                new.append(proposal)
        sizes = Counter({name: len(text.encode()) for name, text in texts.items()})
        return put + self._subpages.place(new, rows, sizes, self._foreign)

    def _earlier_rows(self, arriving: Sequence[Proposal], archive: Archive) -> dict[Key, Row]:
        """What people wrote on these rows where they last stood: on a list that has moved, or now in an archive."""
        moved = {one.key: one.page for one in arriving if one.page and not self._subpages.owns(one.page)}
        pages = read_lists(self._editor, set(moved.values())).values()
        found = {row.key: row for page in pages for row in rows_of(without_notices(page.text)) if row.key in moved}
        archived = {one.key for one in arriving if one.left_comments} - found.keys()
        found |= archive.rows(archived - moved.keys())
        for old in self._former_archives({moved[key] for key in archived & moved.keys()}):
            found |= old.rows(archived & moved.keys())
        return found

    def _former_archives(self, pages: Collection[str]) -> list[Archive]:
        """Of the lists that had these pages. A page is its list's first, a topic, or a continuation of either."""
        elsewhere = (page for page in pages if page and not self._subpages.owns(page))
        names = sorted({page.rsplit("/", levels)[0] for page in elsewhere for levels in range(3)})
        return Archive.below(self._editor, names)

    def _write(self, name: str, title: str, plan: _Plan, put: Sequence[Proposal]) -> Changes:
        outcome = self._editor.revise(title, partial(self._draft, name, plan, put))
        if isinstance(outcome, Done):
            yield [posted(proposal, self.name, name) for proposal in put]
        elif not put or isinstance(outcome, outcomes.Protected | outcomes.TooBig):
            raise RefusedError(f"{title}: {outcome.reason}; mend that on the wiki, or name another --worklist")
        else:
            yield from after_refusal(self._editor, put, outcome, partial(self._write, name, title, plan))

    def _draft(self, name: str, plan: _Plan, put: Sequence[Proposal], page: Revision | None) -> Draft:
        site = self._wiki.site
        lines = {proposal.key: table_row(site, proposal) for proposal in put}
        text = rewrite(
            site,
            without_notices(self._whole_text(page)),
            put=lines,
            drop=plan.drop,
            archived=plan.archived,
            earlier=plan.earlier,
            finished=plan.finished,
            as_written=rows_as_written(self._editor, page, rows_of),
        )
        text = with_instructions(site, text, self._titles, page.title if page else name)
        text = with_page_links(site, text, self.name, plan.links)
        old, new = ({row.key for row in rows_of(version)} for version in (page.text if page else "", text))
        first = [translation_notice(self._editor.language), plan.notice] * (name == self.name)
        notices = mark_notices(site, self._record.find(sorted(new & (old | plan.earlier.keys()))).values(), first)
        if self._moved_to:
            notices = notices_line([message(site.language, "notices.moved", link(self._moved_to))])
        below_the_table = re.compile(r"^\s*\|\}.*", re.MULTILINE).search(
            text, head.end() if (head := HEAD.search(text)) else 0
        )
        at = below_the_table.end() if below_the_table else len(text)
        summary = message(site.language, "worklist.update_summary", len(new - old), len(old - new))
        return Draft(text[:at] + notices + text[at:], summary)

    def _whole_text(self, page: Revision | None) -> str:
        """The page's text with a list in it. After a blanking the last list comes back, unless an admin removed it."""
        if page is None:
            return introduction(self._wiki.site, self._titles, self._kind) + "\n"
        text = page.text
        if not has_list(text):
            recent = versions(self._wiki, page)[: -VERSIONS_SEARCHED - 1 : -1]
            admins = {one.id for one in self._trust.by_admins(recent)}
            history = with_texts(self._wiki, recent, page)
            last = next((old if has_list(old) else "" for one, old in history if has_list(old) or one.id in admins), "")
            text = f"{text}\n\n{last or introduction(self._wiki.site, self._titles, self._kind)}".lstrip("\n")
        if format_of(text) <= FORMAT:
            return text
        # Anyone can type a number. Only the bot's own says that a newer release has been here.
        if format_of(last_own_text(self._wiki, page, self._editor.username)) > FORMAT:
            raise RefusedError(f"{page.title} was written by a newer version of desirelines: upgrade it")
        return HEAD.sub(lambda head: re.sub(r'data-format="\d+"', f'data-format="{FORMAT}"', head[0]), text)

    def _marks_of(self, text: str) -> dict[Key, Marks]:
        return joined_marks((row.key, self._marks.marks(row)) for row in rows_of(without_notices(text)))

    def _expected(self) -> set[str]:
        """The pages that should have rows."""
        waiting = (one for one in self._record.watched(self.name) if one.status in (Status.POSTED, Status.EXPIRED))
        return {one.page for one in waiting if one.posted_at and self._subpages.owns(one.page)}

    def _pages(self) -> tuple[dict[str, Revision], Archive]:
        """A subpage with a list or a redirect that the bot never wrote is somebody else's, and is left alone."""
        subpages = self._listed = self._subpages.existing() if self._listed is None else self._listed
        read_before = {page for page, at in self._record.bookmarks.items() if at}
        # The proposals of a list that has moved are its successor's, and no longer tell which pages it had.
        used = read_before if self._moved_to else {one.page for one in self._record.watched(self.name)}
        own = {self.name, *used, *read_before}
        names = [self.name, *(title for title in subpages if title in used or self._subpages.is_list_page(title))]
        archive = Archive(self._editor, self.name, subpages)
        self._editor.read([*names, *archive.titles])  # in one request
        pages = read_lists(self._editor, names)
        archive = self._moved_archive(pages.get(self.name)) or archive
        if self._moved_to:  # A page that was moved on the wiki is the new list's page too.
            new_names = {name: self._moved_to + name.removeprefix(self.name) for name in pages}
            theirs = {page.title for page in read_lists(self._editor, new_names.values()).values()}
            pages = {name: page for name, page in pages.items() if page.title not in theirs}
        self._foreign = {
            name
            for name, page in pages.items()
            if name not in own
            and (page.redirect or has_list(page.text))
            and not last_own_text(self._wiki, page, self._editor.username)
        }
        return {name: pages[name] for name in pages if name not in self._foreign}, archive

    def _moved_archive(self, page: Revision | None) -> Archive | None:
        """After a move on the wiki, the archives have either gone along, or stayed below a title that has no list."""
        if page is None:
            return None
        first = any_of(endings(self._wiki.site.language, 1))
        linked = [title for title in re.findall(rf"\[\[([^\[\]|]+){first}\|", page.text) if title != self.name]
        lists = self._editor.read(linked)
        former = [title for title in linked if title not in lists or lists[title].redirect]
        if not former and page.title == self.name:
            return None
        found = Archive.below(self._editor, [*former, self.name, page.title])
        return found[0] if found else Archive(self._editor, page.title, [])


def worklist_title(editor: Editor, worklist: str, along: Collection[str]) -> str:
    """Normalised by the wiki, so that the store knows the list by one spelling. `along` are read in the same go."""
    asked = editor.wiki.site.title(worklist)
    editor.wiki.check_editable(asked)
    if page := editor.read([asked, *along]).get(asked):
        return page.title
    pages = editor.wiki.request("query", titles=asked)["query"].get("pages", [])
    if len(pages) != 1 or pages[0].get("invalid"):
        raise SettingsError(f"worklist: {asked!r} is not a valid title")
    return str(pages[0]["title"])


def read_lists(editor: Editor, names: Collection[str]) -> dict[str, Revision]:
    """A page that was moved is followed. Any other redirect is not, since anyone could point it anywhere."""
    wiki, pages = editor.wiki, editor.read(names)
    moved = wiki.read([name for name, page in pages.items() if page.redirect], follow=True)
    return pages | {
        name: page for name, page in moved.items() if has_list(page.text) and not wiki.site.is_article(page.title)
    }
