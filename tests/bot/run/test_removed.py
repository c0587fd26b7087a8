"""What the wiki has removed is in none of the bot's own words after a run. All of it on a real wiki."""

import os
import random
import shutil

import pytest

from tests.bot.run.harness import ARCHIVE, NEVER, STATISTICS, WORKLIST, Bot
from tests.bot.run.wordless import WordlessBot
from tests.bot.venues.userscript.scene import publish
from tests.mediawiki.install import PASSWORD

MARKER = "Zzlibel"
SEEDS = os.environ.get("REMOVAL_SEEDS", "1").split()


@pytest.fixture
def bot(mediawiki):
    mediawiki.allow_hiding()
    return Bot(mediawiki)


def venue_of(pair, talk):
    return f"Talk:{pair[0]}" if talk else WORKLIST


def dump_of(bot):
    dump = bot.folder / "dump.xml"
    dump.write_text(bot.wiki.anonymous.api("query", generator="allpages", gaplimit="max", export=1)["query"]["export"])
    return dump


def quoting(bot, marker=MARKER):
    return [title for title, text in bot.pages().items() if marker.lower() in text.lower()]


def libel(bot, pair, marker=MARKER):
    """In the sentence, and in the target's description."""
    bot.reword(pair[0], f" {pair[1]} ", f" {pair[1]} of {marker} fame ")
    bot.reword(pair[1], "made-up thing", f"{marker} thing")


def clean(bot, pair):
    for title in pair:
        bot.restore(title)
        bot.wiki.hide(title, MARKER)


def redact(bot, title):
    bot.wiki.admin.edit(title, bot.wiki.text(title).replace(MARKER, "(redacted)"))


@pytest.mark.parametrize("talk", [False, True])
@pytest.mark.parametrize("redacted", [False, True])
def test_suppressed_libel_leaves_the_row_and_the_store(bot, talk, redacted):
    pair, page = bot.pairs[0], venue_of(bot.pairs[0], talk)
    libel(bot, pair)
    bot.run(talk=talk)
    assert bot.wiki.text(page).count(MARKER) == 2
    clean(bot, pair)
    if redacted:
        redact(bot, page)
        bot.wiki.hide(page, MARKER)
    bot.run(talk=talk)
    assert quoting(bot) == [] and MARKER not in bot.operator("export")
    assert bot.verdict(pair)[0] == "posted" and f"{pair[1]} is a made-up thing" in bot.wiki.text(page)
    assert "0 edits" in bot.run(talk=talk)


@pytest.mark.parametrize("talk", [False, True])
def test_what_an_admin_redacted_is_not_written_back_while_the_article_has_it(bot, talk):
    pair, page = bot.pairs[0], venue_of(bot.pairs[0], talk)
    libel(bot, pair)
    bot.run(talk=talk)
    bot.reword(page, MARKER, "vandalism")
    bot.run(talk=talk)
    assert quoting(bot) == [page]
    redact(bot, page)
    bot.run(talk=talk)
    assert quoting(bot) == [] and bot.verdict(pair)[:2] == ("expired", "an admin has redacted its row")
    assert "0 edits" in bot.run(talk=talk)
    clean(bot, pair)
    bot.run(talk=talk)
    assert quoting(bot) == [] and pair in bot.listed(page)


def test_the_operator_can_overrule_a_redaction(bot):
    libel(bot, bot.pairs[0])
    bot.run()
    redact(bot, WORKLIST)
    bot.run()
    bot.operator("reopen", *bot.pairs[0])
    for _ in range(2):
        bot.run()
        assert quoting(bot) == [WORKLIST]


def test_a_row_or_a_list_that_an_admin_took_out_is_not_put_back(bot):
    libel(bot, bot.pairs[0])
    bot.run()
    bot.wiki.admin.edit(WORKLIST, "\n".join(line for line in bot.wiki.text(WORKLIST).split("\n") if MARKER not in line))
    bot.wiki.hide(WORKLIST, MARKER)
    bot.run()
    assert (quoting(bot), bot.listed()) == ([], bot.pairs[1:5])
    bot.write_on(bot.pairs[1], f"{MARKER} wrote this.")
    bot.wiki.admin.edit(WORKLIST, "Blanked.")
    bot.run()
    assert (quoting(bot), bot.listed()) == ([], bot.pairs[1:5])


def test_a_redacted_archive_stays_so(bot):
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}}")
    bot.run()
    bot.wiki.admin.edit(ARCHIVE, bot.wiki.text(ARCHIVE).replace(bot.pairs[0][1], "Redacted"))
    assert "0 edits" in bot.run()


def test_libel_that_only_the_dump_has_is_not_posted(bot):
    libel(bot, bot.pairs[0])
    dump = dump_of(bot)
    clean(bot, bot.pairs[0])
    bot.run(pages=[dump])
    assert (quoting(bot), bot.listed()) == ([], bot.pairs[:4])


@pytest.mark.parametrize("talk", [False, True])
@pytest.mark.parametrize("mark", ["{{not done}} No.", "Hm."])
def test_a_comment_inside_a_removed_sentence_is_kept_without_it(bot, talk, mark):
    pair, page = bot.pairs[0], venue_of(bot.pairs[0], talk)
    libel(bot, pair)
    bot.run(talk=talk)
    bot.reword(page, f"of {MARKER} fame", f"of {mark} {MARKER} fame")
    bot.reword(page, f"is a {MARKER} thing", f"is First. a {MARKER} thing Second.")
    clean(bot, pair)
    bot.run(talk=talk)
    assert quoting(bot) == []
    bot.check(words=[mark, "First.", "Second."])


@pytest.mark.parametrize("talk", [False, True])
def test_a_deleted_page_leaves_rows_that_finished_long_ago(bot, talk):
    accepted, withdrawn = bot.pairs[0], bot.pairs[2]
    bot.run(talk=talk)
    for pair in (accepted, withdrawn):
        bot.write_on(pair, "Seen.", title=venue_of(pair, talk))
    bot.link(accepted)
    bot.operator("withdraw", "--target", withdrawn[1])
    bot.run(talk=talk)
    kept = f"Talk:{accepted[0]}" if talk else ARCHIVE
    assert accepted in bot.listed(kept) and "nests on its shore" not in bot.wiki.text(kept)
    bot.age(400)
    bot.wiki.admin.delete(accepted[1])
    bot.wiki.admin.move(withdrawn[1], "Renamed tern", redirect=False)
    bot.run(talk=talk)
    assert quoting(bot, accepted[1]) == quoting(bot, withdrawn[1]) == []
    assert "".join(bot.pages().values()).count("Seen.") == 2 and quoting(bot, "Renamed tern")
    assert "0 edits" in bot.run(talk=talk)


def test_a_post_is_followed_into_the_talk_pages_archive(bot):
    pair, page = bot.pairs[0], venue_of(bot.pairs[0], talk=True)
    libel(bot, pair)
    bot.run(talk=True)
    bot.wiki.human.edit(f"{page}/Archive 1", bot.wiki.text(page))
    bot.wiki.human.edit(page, "Archived.")
    clean(bot, pair)
    bot.run(talk=True)
    assert quoting(bot) == [] and pair in bot.listed(f"{page}/Archive 1")


def test_one_run_cleans_the_stores_other_lists(bot):
    libel(bot, bot.pairs[0])
    bot.run(limit=1)
    clean(bot, bot.pairs[0])
    bot.run(limit=1, worklist="User:TestBot/Other", list_name="other")
    assert (quoting(bot), bot.listed()) == ([], bot.pairs[:1])


def detour_through(bot, title, pair):
    bot.wiki.human.edit(title, f"A made-up stop before the [[{pair[1]}]].")
    bot.wiki.human.append(pair[0], f"\n\nSee [[{title}]].")
    paths = bot.folder / "paths.txt"
    with paths.open("a") as file:
        file.write(f"Main Page;{pair[0]};{title};{pair[1]}\n".replace(" ", "_") * 30)
    return paths


@pytest.mark.parametrize("store", ["kept", "lost"])
def test_a_deleted_detour_leaves_the_evidence(bot, store):
    paths = detour_through(bot, f"{MARKER} lane", bot.pairs[0])
    traces = {"paths": [paths], "pages": [dump_of(bot)]}
    bot.run(**traces)
    assert f"The usual detour is through {MARKER} lane" in bot.wiki.text(WORKLIST)
    bot.wiki.admin.delete(f"{MARKER} lane")
    if store == "lost":
        shutil.move(bot.db, "lost")
    bot.run(**traces)
    assert quoting(bot) == [] and "30 readers" in bot.wiki.text(WORKLIST) and MARKER not in bot.operator("export")


def test_a_bot_that_may_see_hidden_revisions_does_not_use_them(bot):
    bot.wiki.configure(
        "foreach ( [ 'deletedtext', 'deletedhistory', 'viewsuppressed' ] as $right ) {"
        "$wgGroupPermissions['bot'][$right] = $wgGrantPermissions['basic'][$right] = true; }"
    )
    bot.run()
    bot.write_on(bot.pairs[0], f"{MARKER} wrote this.")
    bot.wiki.human.edit(WORKLIST, "Blanked.")
    bot.wiki.hide(WORKLIST, MARKER)
    bot.run()
    assert (quoting(bot), bot.listed()) == ([], bot.pairs[:4])


def test_a_notice_goes_with_its_line_though_the_bots_version_is_hidden(bot):
    bot.run()
    line = f"\n* target: [[{MARKER}]]"
    bot.wiki.anonymous.append(NEVER, line)
    bot.run()
    bot.wiki.admin.edit(NEVER, bot.wiki.text(NEVER).removesuffix(line))
    bot.wiki.hide(NEVER, MARKER)
    assert quoting(bot) == [NEVER]
    bot.run()
    assert quoting(bot) == [] and bot.wiki.text(NEVER).count("should never suggest") == 1


class Vandalism:
    """Each kind plants a marker by one pair, and returns the ways in which MediaWiki lets an admin remove it."""

    def __init__(self, bot, rng):
        self.bot, self.wiki, self.rng = bot, bot.wiki, rng
        self.pairs = dict(enumerate(bot.pairs[::2]))

    def sentence(self, number, marker):
        source, target = self.pairs[number]
        self.bot.reword(source, f" {target} nests", f" {target} nests with {marker}")
        return self._text_removals(source, marker, f" with {marker}")

    def description(self, number, marker):
        self.bot.reword(self.pairs[number][1], "made-up", f"made-up {marker}")
        return self._text_removals(self.pairs[number][1], marker, f" {marker}")

    def short_description(self, number, marker):
        target, words = self.pairs[number][1], f"{{{{Short description|{marker}}}}}\n"
        self.wiki.human.edit(target, words + self.wiki.text(target))
        return self._text_removals(target, marker, words)

    def source_title(self, number, marker):
        source, target = self.pairs[number]
        self.wiki.human.move(source, f"{marker} Bay")
        self.pairs[number] = f"{marker} Bay", target
        return self._title_removals(f"{marker} Bay")

    def target_title(self, number, marker):
        source, target = self.pairs[number]
        self.wiki.human.move(target, f"{target} ({marker})")
        self.pairs[number] = source, f"{target} ({marker})"
        return self._title_removals(f"{target} ({marker})")

    def detour(self, number, marker):
        detour_through(self.bot, f"{marker} lane", self.pairs[number])
        return self._title_removals(f"{marker} lane")

    def user_name(self, number, marker):
        self.wiki.maintain("createAndPromote", marker, PASSWORD)
        return [lambda: self.wiki.admin.block(marker, expiry="infinite", hidename=1)]

    def _text_removals(self, title, marker, words):
        def edit():
            self.wiki.admin.edit(title, self.wiki.text(title).replace(words, ""))

        return [
            edit,
            lambda: (edit(), self.wiki.hide(title, marker, suppress=False)),
            lambda: (edit(), self.wiki.hide(title, marker)),
            lambda: self.wiki.admin.edit(title, "#REDIRECT [[Main Page]]"),
            lambda: self.wiki.admin.delete(title),
            lambda: (self.wiki.admin.delete(title), self.wiki.admin.edit(title, "A new made-up page.")),
        ]

    def _title_removals(self, title):
        other = f"Page {self.rng.randrange(10**6)}"
        return [
            lambda: self.wiki.admin.delete(title),
            lambda: self.wiki.admin.move(title, other, redirect=False),
            lambda: self.wiki.admin.move(title, f"User:Human/{other}", redirect=False),
        ]


KINDS = ["sentence", "description", "short_description", "source_title", "target_title", "detour", "user_name"]


@pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_marker_that_is_removed_in_any_way_is_nowhere(mediawiki, talk, seed):
    mediawiki.allow_hiding()
    bot, rng = (
        Bot(mediawiki, sources=3 * len(KINDS), limit=0, talk=talk, rows_per_page=15),
        random.Random(f"{seed}{talk}"),
    )
    publish(mediawiki, bot.folder)
    vandalism, kinds = Vandalism(bot, rng), rng.sample(KINDS * 3, 3 * len(KINDS))
    markers = [f"{MARKER}{letter}" for letter in "abcdefghijklmnopqrstu"]
    removals = [rng.choice(getattr(vandalism, kind)(at, markers[at])) for at, kind in enumerate(kinds)]
    pairs = list(vandalism.pairs.values())
    bot.defaults |= {"paths": [bot.folder / "paths.txt"]}
    if rng.random() < 0.5:
        bot.defaults |= {"pages": [dump_of(bot)]}
    bot.run()
    assert all(quoting(bot, marker) for marker, kind in zip(markers, kinds, strict=True) if kind != "user_name")

    words = []
    for at, pair in enumerate(pairs):
        [(page,)] = bot.sql("SELECT page FROM suggestions WHERE source = ? AND target = ?", *pair)
        who = mediawiki.person(markers[at]) if kinds[at] == "user_name" else mediawiki.human
        fate = rng.choice(["open", "comment", "declined", "accepted"])
        if fate != "open":
            words.append(f"Comment {at}.")
            bot.write_on(pair, "{{not done}} " * (fate == "declined") + words[-1], title=page, who=who)
        if fate == "accepted":
            anchor = bot.pairs[2 * at][1]
            who.edit(pair[0], mediawiki.text(pair[0]).replace(anchor, f"[[{anchor}]]"))
    bot.month = bot.clickstream("2020-02", [(*pair, "link", 50) for pair in pairs])
    bot.run()
    assert "most used links" in mediawiki.text(STATISTICS)
    bot.age(rng.choice([0, 400]))

    for remove in rng.sample(removals, len(removals)):
        remove()
    earlier = len(mediawiki.contributions("TestBot"))
    bot.run()
    assert quoting(bot) == []
    edits = mediawiki.anonymous.api("query", list="usercontribs", ucuser="TestBot", uclimit="max", ucdir="newer")
    summaries = [edit["comment"] for edit in edits["query"]["usercontribs"][earlier:]]
    assert summaries and MARKER not in "".join(summaries)
    everything = "".join(bot.pages().values())
    assert [word for word in words if word not in everything] == []
    assert "; 0 edits" in bot.run()


class WordlessVandalism(Vandalism):
    """The same for what the row of a link with no words quotes."""

    def __init__(self, bot, rng):
        super().__init__(bot, rng)
        self.pairs = dict(enumerate(bot.pairs))

    def _planted(self, title, after, words, marker):
        self.bot.reword(title, after, after + words)
        return self._text_removals(title, marker, words)

    def paragraph(self, number, marker):
        """In each, since the miner chooses one."""
        self.bot.reword(source := self.pairs[number][0], ".\n", " here.\n")
        return self._planted(source, " here", f" at {marker}", marker)

    def heading(self, number, marker):
        self.bot.reword(source := self.pairs[number][0], " ==\n", " here ==\n")
        return self._planted(source, " here", f" at {marker}", marker)

    def quote(self, number, marker):
        return self._planted(self.pairs[number][1], "in spring", f" with {marker}", marker)

    def _shared(self, number, words, marker):
        for title in self.pairs[number]:
            self.wiki.human.append(title, words)
        return self._text_removals(self.rng.choice(self.pairs[number]), marker, words)

    def category(self, number, marker):
        return self._shared(number, f"\n[[Category:{marker}]]", marker)

    def shared_link(self, number, marker):
        self.wiki.human.edit(marker, "Rubbish.")
        return self._shared(number, f"\n{{{{Box|[[{marker}]]}}}}", marker)


@pytest.mark.parametrize("talk", [False, True], ids=["worklist", "talk"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_marker_that_is_removed_is_on_no_row_without_words(mediawiki, talk, seed):
    mediawiki.allow_hiding()
    kinds, rng = ["paragraph", "heading", "quote", "category", "shared_link"] * 2, random.Random(f"{seed}{talk}")
    bot = WordlessBot(mediawiki, sources=len(kinds), talk=talk)
    vandalism, markers = WordlessVandalism(bot, rng), [f"{MARKER}{letter}" for letter in "abcdefghij"]
    removals = [rng.choice(getattr(vandalism, kind)(at, markers[at])) for at, kind in enumerate(kinds)]
    if rng.random() < 0.5:
        bot.defaults |= {"pages": [dump_of(bot)]}
    bot.run()
    assert [kind for marker, kind in zip(markers, kinds, strict=True) if not quoting(bot, marker)] == []

    words = []
    for at, pair in enumerate(bot.pairs):
        [(page,)] = bot.sql("SELECT page FROM suggestions WHERE source = ? AND target = ?", *pair)
        if mark := rng.choice(["", "", "Hm.", "{{not done}}"]):
            words.append(f"Comment {at}.")
            bot.write_on(pair, f"{mark} {words[-1]}", title=page)
    bot.run()
    for remove in rng.sample(removals, len(removals)):
        remove()
    bot.run()
    everything = "".join(bot.pages().values())
    assert quoting(bot) == [] and [word for word in words if word not in everything] == []
    assert "; 0 edits" in bot.run()
