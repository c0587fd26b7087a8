"""Editors at work in real browsers. All tests share one wiki, and each takes articles of its own."""

import os
import re
import threading
import time
from contextlib import chdir
from functools import cache, partial

import pytest
from playwright.sync_api import expect

from bot.venues.userscript.place import fingerprint
from bot.venues.userscript.script import script_text
from tests.bot.run.harness import Bot
from tests.bot.venues.userscript.scene import PATIENCE, SCRIPT, WORKLIST, install, like_wikipedia, new_context, publish
from tests.bot.venues.worklist.test_rows import FIRST_FORMAT
from tests.browser import chromium
from tests.mediawiki.install import ADMIN, HUMAN

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def bot(module_mediawiki, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("bot")):
        bot = Bot(module_mediawiki, sources=36, limit=0)
    like_wikipedia(bot.wiki)
    publish(bot.wiki, bot.folder)
    install(bot.wiki, ADMIN)
    bot.run()
    return bot


@pytest.fixture
def wiki(bot):
    yield bot.wiki
    bot.wiki.recover()


@pytest.fixture(scope="module")
def context_for(bot):
    """Tests share each editor's browser, whose cache spares the wiki most of its work."""
    with chromium() as browser:
        yield cache(partial(new_context, browser, bot.wiki))


@pytest.fixture
def visit(context_for, wiki):
    tabs, errors = [], []

    def page(title=WORKLIST, name=ADMIN, query="", **options):
        tabs.append(tab := context_for(name, **options).new_page())
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(wiki.page_url(title) + query)
        return tab

    yield page
    for tab in tabs:
        tab.evaluate("localStorage.removeItem('desirelines:User:TestBot/Script index')")
        tab.close()
    assert errors == []


@pytest.fixture
def pairs(bot):
    """The last two suggestions of the list that no test has had. They are in one article."""
    return [bot.pairs.pop(), bot.pairs.pop()][::-1]


def row(tab, pair):
    return tab.locator("td, li", has=tab.locator(f'.desirelines-row[data-target="{pair[1]}"]'))


def press(where, name, times=1):
    """After the pause that tells a new tap from the second half of a double one."""
    button = where.get_by_role("button", name=name, exact=True)
    button.page.wait_for_timeout(500)
    button.click(click_count=times, delay=40)
    return where


def double_tap(where, name):
    """With a finger, and as slowly as people do, so that the second tap finds what the first has drawn."""
    button = where.get_by_role("button", name=name, exact=True)
    tab = button.page
    button.click(trial=True)
    tab.wait_for_timeout(500)
    box, session, start = button.bounding_box(), tab.context.new_cdp_session(tab), time.time()
    for delay in (0, 0.35):
        point = {"x": box["x"] + box["width"] / 2 + 20 * delay, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": start + delay})
        tab.wait_for_timeout(350)
    return where


def ready(review):
    """The target that is shown, once it can be added."""
    expect(review.get_by_role("button", name="Add")).to_be_enabled()
    return review.locator(".desirelines-target b").inner_text()


def picture(tab, name):
    if folder := os.environ.get("SCREENSHOTS"):
        tab.screenshot(path=f"{folder}/{name}.png")


def shows(where, text):
    expect(where.get_by_role("status")).to_contain_text(text)


def fits(tab, locator):
    box, column = locator.bounding_box(), tab.locator("#mw-content-text").bounding_box()
    return box["x"] >= column["x"] - 1 and box["x"] + box["width"] <= column["x"] + column["width"] + 1


def test_from_finding_the_list_to_twenty_stored_verdicts(bot, wiki, visit):
    tab = visit(name=HUMAN)
    tab.get_by_role("link", name=SCRIPT).click()
    line = tab.locator("#mw-content-text pre").inner_text().split("\n")[3]
    tab.go_back()
    tab.get_by_role("link", name="your common.js").click()
    tab.goto(tab.url + ("&" if "?" in tab.url else "?") + "action=edit")
    tab.locator("#wpTextbox1").fill(line)
    with tab.expect_navigation():
        tab.locator("#wpSave").click()
    tab.goto(wiki.page_url(WORKLIST))
    press(tab, "Review one by one")
    assert tab.locator(".desirelines-install").is_hidden()

    review, judged = tab.get_by_role("dialog"), bot.listed()[:21]
    expect(review.locator(".desirelines-paragraph")).to_contain_text(f"{judged[0][0]} is a made-up bay. In spring")
    for number, (_, target) in enumerate(judged):
        expect(review.locator(".desirelines-target")).to_contain_text(f"The {target} is a made-up thing.")
        expect(review.get_by_role("button", name="Add")).to_be_enabled()
        tab.keyboard.type({3: "d1", 4: "d2", 5: "d3", 6: "s"}.get(number, "a"))
    shows(review, "Added")

    bot.run()
    assert [bot.verdict(pair)[0] for pair in judged] == ["accepted"] * 3 + ["declined"] * 3 + ["posted"] + [
        "accepted"
    ] * 14
    assert [bot.verdict(pair)[1:] for pair in judged[3:6]] == [
        (reason, HUMAN) for reason in ("Everyone knows it", "Wrong target", "Wrong words")
    ]
    faults = bot.sql("SELECT fault FROM proposals WHERE status = 'declined' ORDER BY id")
    assert faults == [("everyday",), ("sense",), ("span",)]
    source, target = judged[0]
    assert wiki.history(source)[1]["comment"] == f"Link to [[{target}]], which readers looked for"


def test_two_editors_are_told_what_the_other_did(bot, wiki, visit, pairs):
    install(wiki, HUMAN)
    first, second = visit(), visit(name=HUMAN, phone=True)
    linked, declined = pairs
    row(second, linked).get_by_role("button", name="Add").wait_for()
    second.wait_for_load_state("networkidle")
    shows(press(row(first, linked), "Add"), "Added")
    press(row(first, declined), "Decline").get_by_label("Another reason").fill("Common || word {{done}}")
    first.keyboard.press("Enter")
    shows(row(first, declined), "Declined")
    before = wiki.contributions(HUMAN)

    shows(press(row(second, linked), "Add"), "Nothing was saved: the article already has this link")
    expect(row(second, declined).get_by_role("button", name="Add anyway")).to_be_visible()
    second.reload()
    shows(row(second, linked), "already has this link")
    shows(row(second, declined), "marked as declined")
    assert row(second, linked).get_by_role("button").count() == 0

    bot.run()
    shows(press(row(second, declined), "Add anyway"), "no longer on the list")
    assert wiki.contributions(HUMAN) == before
    assert bot.verdict(declined) == ("declined", "Common || word {{done}}", ADMIN)
    assert bot.verdict(linked)[0] == "accepted"


def test_an_edit_that_arrives_just_before_ours(bot, wiki, visit, pairs):
    tab = visit()
    wiki.before(lambda _: bot.link(pairs[0]))
    shows(press(row(tab, pairs[0]), "Add"), "Nothing was saved: the article already has this link")
    wiki.before(lambda _: bot.write_on(pairs[1], "{{not done}} no"))
    shows(press(press(row(tab, pairs[1]), "Decline"), "Wrong words"), "someone has just commented")
    assert [wiki.history(title)[-1]["user"] for title in (pairs[0][0], WORKLIST)] == [HUMAN, HUMAN]

    wiki.before(lambda _: wiki.human.append(pairs[1][0], "\n\n== More ==\nAdded meanwhile."))
    shows(press(row(tab, pairs[1]), "Add anyway"), "Added")
    assert re.search(rf"(?s)\[\[{pairs[1][1]}\]\].*Added meanwhile", wiki.text(pairs[1][0]))


def test_undo_takes_back_only_what_the_editor_did(bot, wiki, visit, pairs):
    tab = visit()
    (source, _), article = pairs[0], wiki.text(pairs[0][0])
    shows(press(row(tab, pairs[0]), "Add"), "Added")
    shows(press(press(row(tab, pairs[1]), "Decline"), "Wrong target"), "Declined")
    bot.reword(source, "a made-up bay", "a small bay")
    bot.write_on(pairs[1], "Are you sure?")
    for pair in pairs:
        press(row(tab, pair), "Undo").get_by_role("button", name="Add").wait_for()
    assert wiki.text(source) == article.replace("a made-up bay", "a small bay")
    assert "</code></span> Are you sure?\n" in wiki.text(WORKLIST)
    bot.run()
    assert [bot.verdict(pair)[0] for pair in pairs] == ["posted", "posted"]

    shows(press(row(tab, pairs[0]), "Add"), "Added")
    shows(press(press(row(tab, pairs[1]), "Decline"), "Wrong target"), "Declined")
    bot.run()
    assert [bot.verdict(pair)[0] for pair in pairs] == ["accepted", "declined"]
    # The first row has left the list, so it gets no buttons back.
    expect(press(row(tab, pairs[0]), "Undo")).to_have_attribute("data-desirelines-state", "gone")
    press(row(tab, pairs[1]), "Undo").get_by_role("button", name="Add").wait_for()
    bot.run()
    assert [bot.verdict(pair)[0] for pair in pairs] == ["posted", "posted"]
    assert [bot.listed().count(pair) for pair in pairs] == [1, 1]


def test_a_failed_save_keeps_the_reason_and_a_lost_reply_saves_once(bot, wiki, visit, pairs):
    tab = visit()
    wiki.fail("readonly")
    mine = press(row(tab, pairs[0]), "Decline")
    mine.get_by_label("Another reason").fill("It is in the infobox")
    shows(press(mine, "Decline"), "Nothing was saved")
    assert press(mine, "Decline").get_by_label("Another reason").input_value() == "It is in the infobox"
    wiki.fail("lost reply")
    shows(press(mine, "Decline"), "Declined")
    assert wiki.text(WORKLIST).count("It is in the infobox") == 1

    wiki.fail("lost request")
    shows(press(row(tab, pairs[1]), "Add"), "Nothing was saved: the wiki did not answer")


def test_a_failure_behind_the_review_stays_in_sight(wiki, visit):
    tab = visit(phone=True)
    review = press(tab, "Review one by one").get_by_role("dialog")
    first = review.locator(".desirelines-target b").inner_text()
    wiki.fail("ratelimited")
    shows(press(review, "Add"), f"{first} · Nothing was saved")
    second = ready(review)
    shows(press(review, "Add"), f"{second} · Added")
    shows(review, f"{first} · Nothing was saved")
    picture(tab, "failure-phone")
    tab.keyboard.press("u")
    assert ready(review) == second
    expect(press(review, "Show").locator(".desirelines-target b")).to_have_text(first)
    shows(press(review, "Add"), "Added")
    press(review, "Undo")
    expect(review.get_by_role("button", name="Add")).to_be_enabled()
    assert f"[[{first}]]" not in wiki.text(review.locator("header b").inner_text())


def test_in_the_article_several_links_are_one_edit(bot, wiki, visit, pairs):
    source = pairs[0][0]
    bot.reword(source, "== Geology ==", f"{{| \n| {pairs[1][1]}\n|}}\n== Geology ==")
    before, edits = wiki.text(source), len(wiki.history(source))
    tab = visit(source, phone=True)
    words = tab.locator("p .desirelines-words")
    expect(words).to_have_text([target for _, target in pairs])
    words.first.tap()
    review = press(tab.get_by_role("dialog"), "Add")
    assert words.last.bounding_box()["y"] < review.bounding_box()["y"]
    press(review, "Add")
    bot.run()
    assert wiki.text(source) == before
    shows(press(review, "Save in one edit (2)"), "Added")

    bird, rock = (target for _, target in pairs)
    assert wiki.text(source) == before.replace(bird, f"[[{bird}]]").replace(f"of {rock}", f"of [[{rock}]]")
    assert len(wiki.history(source)) == edits + 1
    bot.run()
    assert [bot.verdict(pair)[0] for pair in pairs] == ["accepted", "accepted"]


def test_declining_in_the_article_and_what_other_pages_pay(bot, wiki, visit, pairs):
    wiki.anonymous.edit("User:TestBot/Script index", '<pre>{"open": {}}</pre>')
    wiki.requests.clear()
    tab = visit(pairs[0][1])
    tab.wait_for_function("Object.keys(localStorage).some((key) => key.startsWith('desirelines'))")
    tab.goto(wiki.page_url(pairs[1][1]), wait_until="networkidle")
    assert [request.params.get("titles") for request in wiki.requests] == ["User:TestBot/Script index"]

    tab.goto(wiki.page_url(pairs[0][0]))
    review = press(tab, "Suggested links: 2").get_by_role("dialog")
    tab.keyboard.type("d1")
    shows(review, "Declined")
    tab.reload()
    expect(tab.locator(".desirelines-words")).to_have_text([pairs[1][1]])
    bot.run()
    assert bot.verdict(pairs[0]) == ("declined", "Everyone knows it", ADMIN)


def test_a_changed_article_is_reported_and_left_alone(bot, wiki, visit, pairs):
    tab = visit()
    source = pairs[0][0]
    bot.reword(source, "In spring", "In autumn")
    bot.reword(source, pairs[1][1], f"[[Tide|{pairs[1][1]}]]")
    for pair in pairs:
        shows(press(row(tab, pair), "Add"), "sentence has changed")
        expect(row(tab, pair).get_by_role("link", name="edit source")).to_be_visible()
    assert wiki.history(source)[-1]["user"] == HUMAN


def test_an_altered_row_saves_nothing(bot, wiki, visit, pairs):
    [line] = [line for line in wiki.text(WORKLIST).split("\n") if f'data-target="{pairs[0][1]}"' in line]
    words, other = pairs[0][1], pairs[1][1]
    forgeries = [(words, f"[[{words}]] is bad"), (words, f"[[{other}|{words}]]"), (other, f"[[{other}|{words}]]")]
    rows = [
        re.sub('data-replacement="[^"]*"', f'data-replacement="{entities(replacement)}"', line)
        .replace(f'data-target="{words}"', f'data-target="{target}"')
        .replace('data-id="', f'data-id="{number}')
        for number, (target, replacement) in enumerate(forgeries, 1)
    ]
    wiki.human.edit("Project:Altered", '{| class="desirelines-worklist"\n' + "\n|-\n".join(rows) + "\n|}")
    before = wiki.contributions(ADMIN)
    tab = visit("Project:Altered")
    for number in range(len(rows)):
        shows(press(tab.locator("td").nth(number), "Add anyway"), "has been altered")
    assert wiki.contributions(ADMIN) == before


def test_the_script_warns_of_comments_until_the_bot_has_read_them(bot, wiki, visit, pairs):
    bot.write_on(pairs[0], "No-one minds")
    bot.reword(WORKLIST, f"<b>[[{pairs[1][1]}]]</b>", f"<s><b>[[{pairs[1][1]}]]</b></s>")
    tab = visit()
    for pair in pairs:
        shows(row(tab, pair), "There is a newer comment")
        expect(row(tab, pair).get_by_role("button", name="Add anyway")).to_be_visible()
    row(tab, pairs[0]).scroll_into_view_if_needed()
    picture(tab, "comment-desktop")
    bot.run()
    tab.reload()
    expect(row(tab, pairs[0]).get_by_role("button", name="Add", exact=True)).to_be_visible()
    expect(row(tab, pairs[0]).get_by_role("status")).to_have_text("")
    assert [bot.verdict(pair)[0] for pair in pairs] == ["posted", "declined"]


def test_typed_words_are_no_commands_and_undo_is_about_the_card_shown(bot, wiki, visit):
    tab = visit()
    review = press(tab, "Review one by one").get_by_role("dialog")
    by_target = {target: (source, target) for source, target in bot.pairs}
    added = by_target[ready(review)]
    tab.keyboard.press("a")
    shows(review, "Added")
    declined = by_target[ready(review)]
    tab.keyboard.type("dtoo obvious, as in 1 and 2")
    picture(tab, "reason-desktop")
    tab.keyboard.press("Enter")
    shows(review, "Declined")
    third, edits = ready(review), wiki.contributions(ADMIN)
    tab.keyboard.type("too obvious")
    assert ready(review) == third
    tab.wait_for_timeout(1000)

    for key in ("ArrowLeft", "ArrowLeft", "u"):
        tab.keyboard.press(key)
    assert ready(review) == added[1]
    tab.keyboard.press("u")
    tab.go_back()
    expect(review).to_have_count(0)
    expect(row(tab, declined)).to_have_attribute("data-desirelines-state", "declined")
    assert wiki.contributions(ADMIN) == [*edits, added[0]] and f"[[{added[1]}]]" not in wiki.text(added[0])
    bot.run()
    assert bot.verdict(declined) == ("declined", "too obvious, as in 1 and 2", ADMIN)


@pytest.mark.parametrize("phone", [False, True])
def test_a_double_tap_on_any_control_of_a_row_is_one_tap(wiki, visit, pairs, phone):
    twice = double_tap if phone else partial(press, times=2)
    mine, before = row(visit(phone=True) if phone else visit(), pairs[0]), wiki.contributions(ADMIN)
    expect(twice(mine, "Decline").locator("form")).to_be_visible()
    picture(mine.page, f"reasons-{'phone' if phone else 'desktop'}")
    expect(twice(mine, "Cancel").locator("form")).to_have_count(0)
    for choice in ("Everyone knows it", "Decline"):
        shows(twice(twice(mine, "Decline"), choice), "Declined")
        twice(mine, "Undo")
    shows(twice(mine, "Add"), "Added")
    twice(mine, "Undo").get_by_role("button", name="Add").wait_for()
    assert wiki.contributions(ADMIN) == [*before, *[WORKLIST] * 4, *[pairs[0][0]] * 2]


def test_a_double_tap_on_any_control_of_the_review_is_one_tap(wiki, visit, pairs):
    tab, before = visit(pairs[0][0], phone=True), wiki.contributions(ADMIN)
    address, review = tab.url, tab.get_by_role("dialog")
    double_tap(tab, "Suggested links: 2")
    for control, shown in [("Skip", 1), ("Previous", 0), ("Add", 1), ("Undo", 0), ("Add", 1)]:
        assert ready(double_tap(review, control)) == pairs[shown][1]
    expect(double_tap(review, "Decline").locator("form")).to_be_visible()
    picture(tab, "article-phone")
    assert ready(double_tap(review, "Cancel")) == pairs[1][1]
    assert ready(double_tap(double_tap(review, "Skip"), "Back to the skipped")) == pairs[1][1]
    shows(double_tap(double_tap(review, "Decline"), "Wrong words"), "Declined")
    shows(double_tap(review, "Save in one edit (1)"), "Added")
    double_tap(review.locator("footer"), "Close")
    expect(review).to_have_count(0)
    assert (tab.url, wiki.contributions(ADMIN)) == (address, [*before, WORKLIST, pairs[0][0]])

    tab = visit(phone=True)
    review = double_tap(tab, "Review one by one").get_by_role("dialog")
    wiki.fail("readonly")
    first = ready(review)
    assert ready(double_tap(double_tap(review, "Add"), "Show")) == first
    double_tap(review, "Close")
    expect(review).to_have_count(0)
    assert tab.url.startswith(wiki.page_url(WORKLIST)) and tab.evaluate("history.state") is None
    assert len(wiki.contributions(ADMIN)) == len(before) + 2


def test_a_save_that_fails_after_close_is_told(wiki, visit, pairs):
    tab, closed = visit(pairs[0][0]), threading.Event()
    review = press(tab, "Suggested links: 2").get_by_role("dialog")
    wiki.before(lambda _: closed.wait(PATIENCE / 1000))
    wiki.fail("readonly")
    press(press(press(review, "Decline"), "Wrong words"), "Close")
    expect(review).to_have_count(0)
    closed.set()
    expect(tab.locator(".mw-notification")).to_contain_text(f"{pairs[0][1]}Nothing was saved")
    expect(tab.locator(".mw-notification")).to_have_css("opacity", "1")
    picture(tab, "after-close")


def test_a_link_that_someone_has_just_added_is_not_declined(bot, wiki, visit, pairs):
    tab = visit()
    mine, before = press(row(tab, pairs[0]), "Decline"), wiki.text(WORKLIST)
    tab.wait_for_load_state("networkidle")
    bot.link(pairs[0])
    shows(press(mine, "Wrong target"), "Nothing was saved: the article already has this link")
    assert wiki.text(WORKLIST) == before


def test_a_protected_article_is_known_before_saving(wiki, visit, pairs):
    install(wiki, HUMAN)
    wiki.admin.protect(pairs[0][0])
    mine = row(visit(name=HUMAN, phone=True), pairs[0])
    shows(mine, "it is protected")
    expect(mine.get_by_role("button")).to_have_text(["Decline"])
    mine.scroll_into_view_if_needed()
    picture(mine.page, "protected-phone")
    review = press(visit(pairs[0][0], name=HUMAN), "Suggested links: 2").get_by_role("dialog")
    expect(review).to_contain_text("it is protected")
    expect(review).to_contain_text("is a made-up thing")
    review.page.wait_for_timeout(1000)
    picture(review.page, "protected-desktop")
    expect(review.get_by_role("button", name="Add")).to_be_disabled()
    shows(press(press(review, "Decline"), "Wrong target"), "Declined")
    shows(press(row(visit(), pairs[1]), "Add"), "Added")


def test_under_parsoid_words_with_an_entity_are_highlighted(bot, wiki, visit):
    source, bird = "Entity Bay", bot.pairs[0][1]
    words = bird.replace(" ", "&nbsp;")
    wiki.add_pages({source: f"'''{source}''' is a bay. At 5&nbsp;m the {words} nests on its shore."})
    wanted = [("other-search", source, "external", 9000), (source, bird, "other", 500)]
    options = {"db": str(bot.folder / "entity.sqlite"), "clickstream": [bot.clickstream("2020-03", wanted)]}
    bot.run(worklist="Project:Entities", **options)
    tab = visit("Project:Entities", query="&useparsoid=1")
    expect(tab.locator("section[data-mw-section-id] td").get_by_role("button", name="Add")).to_be_visible()
    tab.goto(wiki.page_url(source) + "&useparsoid=1")
    expect(tab.locator('.desirelines-words:has([typeof="mw:Entity"])')).to_have_text(bird)
    tab.locator(".desirelines-words").click()
    picture(tab, "parsoid-desktop")
    shows(press(press(tab.get_by_role("dialog"), "Add"), "Save in one edit (1)"), "Added")
    assert f"{words}]] nests" in wiki.text(source)


def test_a_list_in_the_first_format_has_its_buttons(wiki, visit):
    wiki.human.edit("Project:First format", FIRST_FORMAT)
    expect(visit("Project:First format").get_by_role("button", name="Add", exact=True)).to_have_count(6)


def test_a_transcluded_list_has_buttons_and_shows_only_declines_that_count(bot, wiki, visit, pairs):
    judged, new = pairs
    bot.write_on(judged, "{{not done}} LOL", who=wiki.anonymous)
    bot.run()
    bot.write_on(new, "{{not done}} LOL", who=wiki.anonymous)
    bot.write_on(new, "Who wrote this?")
    wiki.human.edit("Project:Tasks", f"{{{{No such template}}}}\n{{{{{WORKLIST}}}}}")
    tab = visit("Project:Tasks")
    for pair in pairs:
        expect(row(tab, pair)).to_have_attribute("data-desirelines-state", "open")
    shows(press(press(row(tab, judged), "Decline"), "Wrong target"), "Declined")
    assert wiki.history(WORKLIST)[-1]["user"] == ADMIN
    tab.reload()
    shows(row(tab, judged), "marked as declined")
    expect(row(tab, new)).to_have_attribute("data-desirelines-state", "open")


def entities(text):
    return "".join(f"&#{ord(character)};" for character in text)


def test_the_script_finds_the_place_that_python_named(wiki, visit):
    """Beyond the basic plane, in a twin sentence that is longer than the checksum's reach."""
    sentence = "𠮷" * 1200 + "[[Tide|潮]]のobsidianは" + "🦦" * 1200 + "。"
    text = f"obsidian。{sentence}\n{sentence}"
    start = text.rindex("obsidian")
    data = {"source": "Twins", "target": "Obsidian", "anchor": "obsidian", "replacement": entities("[[obsidian]]")}
    data["place"] = fingerprint(text, start, start + len("obsidian"))
    attributes = " ".join(f'data-{name}="{value}"' for name, value in data.items())
    wiki.admin.edit("Twins", text)
    wiki.admin.edit("Obsidian", "A glass.")
    wiki.admin.edit("Talk:Twins", f'* <span class="desirelines-row" {attributes}>[[Obsidian]]</span>')

    shows(press(row(visit("Talk:Twins"), ("Twins", "Obsidian")), "Add"), "Added")
    assert wiki.text("Twins") == text[:start] + text[start:].replace("obsidian", "[[obsidian]]")
    assert wiki.history("Twins")[-1]["comment"] == "Link to [[Obsidian]]"


@pytest.mark.parametrize(("phone", "width"), [(True, 360), (False, 1280)])
def test_the_list_fits_its_column_with_and_without_the_script(bot, wiki, visit, phone, width):
    pair = bot.listed()[0]
    bot.write_on(pair, "See_" + "a_very_long_word_" * 12)
    tab = visit(phone=phone, java_script_enabled=False)
    assert fits(tab, tab.locator(".desirelines-worklist td").first)
    tab = visit(phone=True) if phone else visit()
    assert fits(tab, press(row(tab, pair), "Decline").locator("form"))
    assert row(tab, pair).locator(".desirelines-context").bounding_box()["width"] > width / 2
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_on_a_talk_page_beside_the_reply_tool(bot, wiki, visit):
    source, birds = "Zarn Bay", ["Zarnwick tern", "Zarnwick gull"]
    texts = {source: f"'''{source}''' is a bay. In spring the {birds[0]} nests here. So does the {birds[1]} at times."}
    wiki.add_pages(texts | {bird: f"The '''{bird}''' is a made-up thing." for bird in birds})
    wanted = [
        ("other-search", source, "external", 9000),
        *((source, bird, "other", 500 - at) for at, bird in enumerate(birds)),
    ]
    options = {"talk": True, "db": str(bot.folder / "talk.sqlite"), "clickstream": [bot.clickstream("2020-02", wanted)]}
    bot.run(**options)
    assert visit(f"Talk:{source}", phone=True).locator(".mw-heading2").bounding_box()["height"] < 200
    tab = visit(f"Talk:{source}")
    row(tab, (source, birds[0])).get_by_role("button", name="Add").wait_for()
    tab.get_by_role("button", name="Reply").click()
    tab.locator(".ext-discussiontools-ui-replyWidget [contenteditable=true]").first.click()
    tab.keyboard.type("{{not done}} for the second, it is in the infobox. The first is fine.", delay=10)
    tab.locator(".ext-discussiontools-ui-replyWidget").get_by_role("button", name="Reply").first.click()
    shows(row(tab, (source, birds[0])), "There is a newer comment")
    assert "<nowiki>" in wiki.text(f"Talk:{source}")
    bot.run(**options)
    tab.reload()
    shows(row(tab, (source, birds[1])), "marked as declined")
    expect(tab.locator(".desirelines-notices")).to_contain_text(f"Declined: {birds[1]}")
    picture(tab, "talk-desktop")
    picture(visit(f"Talk:{source}", phone=True, java_script_enabled=False), "talk-phone")

    tab.goto(wiki.page_url(source))
    press(press(press(tab, "Suggested links: 1").get_by_role("dialog"), "Add"), "Save in one edit (1)")
    shows(tab.get_by_role("dialog"), "Added")
    bot.run(**options)
    store, bot.db = bot.db, options["db"]
    verdicts = [bot.verdict((source, bird))[0] for bird in birds]
    bot.db = store
    assert verdicts == ["accepted", "declined"]


@pytest.fixture
def by_hand(bot, wiki, visit, context_for):
    """Opens a row's link for an editor with no script who prefers the visual editor. The words stand twice."""
    wiki.human.edit(f"User:{HUMAN}/common.js", "")
    wiki.configure("$wgVisualEditorUseSingleEditTab = true;")
    context_for.cache_clear()  # A browser keeps the wiki's settings for five minutes.
    hidden = "hidebetawelcome", "hidetabdialog", "hideusered", "hidesourceswitchpopup", "hidevisualswitchpopup"
    choices = ["tabs=prefer-ve", *(f"{one}=1" for one in hidden)]
    wiki.human.act("options", change="|".join(f"visualeditor-{one}" for one in choices))

    def follow(pair, link, **options):
        bot.reword(pair[0], "and little else.", f"and little else. Its dust is also {pair[1]} by weight.")
        bot.run()
        tab = visit(name=HUMAN, **options)
        mine = row(tab, pair)
        expect(mine).to_contain_text("In the section Geology.")
        mine.scroll_into_view_if_needed()
        picture(tab, f"by-hand-{link}")
        phrase, paste = mine.locator("code").all_inner_texts()
        mine.get_by_role("link", name=link).click()
        return tab, phrase, paste

    yield follow
    wiki.configure("$wgVisualEditorUseSingleEditTab = false;")
    wiki.human.act("options", reset=1)


def assert_added_by_hand(bot, pair):
    saved = bot.wiki.history(pair[0])[-1]
    assert f"made of [[{pair[1]}]] and little else. Its dust is also {pair[1]} by" in saved["text"]
    assert saved["comment"].endswith(f"Link to [[{pair[1]}]], which readers looked for")
    bot.run()
    assert bot.verdict(pair) == ("accepted", "", HUMAN)


def test_by_hand_in_the_edit_box_on_a_phone(bot, by_hand, pairs):
    tab, phrase, paste = by_hand(pairs[1], "edit source", phone=True)
    text = tab.locator("#wpTextbox1").input_value()
    assert text.startswith("== Geology ==") and text.count(phrase) == 1
    picture(tab, "edit-box-phone")
    tab.locator("#wpTextbox1").fill(text.replace(phrase, phrase.replace(pairs[1][1], paste)))
    with tab.expect_navigation():
        tab.locator("#wpSave").click()
    assert_added_by_hand(bot, pairs[1])


def test_by_hand_in_the_visual_editor(bot, by_hand, pairs):
    tab, phrase, _ = by_hand(pairs[1], "visual editor")
    words = pairs[1][1]
    tab.locator(".ve-ce-paragraphNode", has_text=phrase).click()
    tab.keyboard.press("Home")
    for key in ["ArrowRight"] * len("The cliffs are made of ") + ["Shift+ArrowRight"] * len(words):
        tab.keyboard.press(key)
    tab.locator(".ve-init-target .oo-ui-toolbar .oo-ui-tool-name-link").first.click()
    choice = tab.locator(".mw-widget-titleOptionWidget", has_text=words).first
    choice.wait_for()
    picture(tab, "visual-editor")
    choice.click()
    expect(choice).to_be_hidden()
    tab.locator(".ve-ui-toolbar-saveButton:not(.oo-ui-widget-disabled)").click()
    tab.locator(".ve-ui-mwSaveDialog .oo-ui-processDialog-actions-primary a").click()
    tab.locator(f'.mw-parser-output a[title="{words}"]:not(.ve-ce-annotation)').wait_for()
    assert_added_by_hand(bot, pairs[1])


def test_pasted_whole_into_common_js_it_speaks_the_wikis_language(bot, wiki, visit, pairs):
    """MediaWiki refuses to serve a common.js in a JavaScript newer than it can parse."""
    wiki.human.edit(f"User:{HUMAN}/common.js", script_text(["sysop"]))
    wiki.configure("$wgLanguageCode = 'de';")
    try:
        tab = visit(name=HUMAN)
        shows(press(press(row(tab, pairs[0]), "Ablehnen"), "Falsches Ziel"), "Abgelehnt · Das zählt erst")
        saved = wiki.history(WORKLIST)[-1]
    finally:
        wiki.configure("$wgLanguageCode = 'en';")
    assert saved["comment"] == "Link von [[{}]] auf [[{}]] abgelehnt".format(*pairs[0])
    mark = '<span class="desirelines-reason desirelines-uncounted" data-reason="target">Falsches Ziel</span>'
    assert f"abgelehnt: {mark}" in saved["text"]
