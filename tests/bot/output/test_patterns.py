import pytest

from tests.conftest import SAMPLE
from tests.mediawiki.install import BOT
from tests.miner.studies.patterns.wiki import FILLER, dump_of
from tests.miner.traces.logs.traffic import Log

PAGE = f"User:{BOT}/Patterns"
TEXTS = dict.fromkeys(["Kelp", "Opium", "Fraud", "Gout", "Lighthouse", "Water"], "A thing.")
TEXTS |= dict.fromkeys(["1990", "1991", "1992"], "A year.") | {
    "Template:Alive": "<includeonly>[[Category:Living people]]</includeonly>",
    "Otter": f"In the [[sea]].\n\n{FILLER}\n== &#123;&#123;x&#125;&#125; &#91;&#91;Y&#93;&#93; ==\n[[Lighthouse]]",
    "Sea": "Much [[water]].",
    "Ann Quick": "A singer.\n[[Category:Living people]]",
    "Bo Stern": "A banker. {{Alive}}",
    "Eve Tern": "A keeper.\n[[Category:Living people]]",
    "Beacon": "A light that Eve Tern keeps.",
    "Cy Vague": "{{Infobox person}}A painter.",
    "Di Olde": "{{Infobox person}}A queen.\n[[Category:1700 births]][[Category:1760 deaths]]",
}
WANTED = [("Otter", "Kelp"), ("Di Olde", "Gout"), ("Ann Quick", "Opium"), ("Fraud", "Bo Stern"), ("Cy Vague", "Opium")]
WANTED += [("Eve Tern", "Beacon")]


def access_log():
    log = Log().triangle("Otter", "Sea", "Water").triangle("1990", "1991", "1992").walks(30, "Otter", "Lighthouse")
    for source, target in WANTED:
        for reader in log.readers(15):
            reader.view(source).jump(source, target)
    return log.write()


def test_posting_is_on_request_and_spares_living_people(desirelines, mediawiki):
    mediawiki.add_pages(TEXTS)
    command = ["patterns", "--logs", access_log(), "--from", "Ann Quick", "--from", "Otter"]
    printed = desirelines(*command, env=mediawiki.env).stdout
    assert all(title in printed for pair in WANTED for title in pair)
    assert mediawiki.contributions(BOT) == []

    desirelines(*command, "--post", env=mediawiki.env)
    text = mediawiki.text(PAGE)
    rendered = mediawiki.render(text, PAGE)
    assert {link["title"] for link in rendered["links"]} == {
        *("Otter", "Kelp", "Di Olde", "Gout", "Lighthouse", "Sea", "Water", "1990", "1991", "1992"),
        *("Eve Tern", "Beacon"),
    }
    assert "Ann Quick" not in text
    assert "Otter]] || [[Sea]] || [[Water]] || 19% (25 / 130) || 67% (20 / 30)" in text
    assert rendered["templates"] == []

    desirelines(*command, "--post", env=mediawiki.env)
    assert mediawiki.contributions(BOT) == [PAGE]


def test_the_page_in_a_browser(desirelines, tab, tmp_path):
    articles = {title: text for title, text in TEXTS.items() if ":" not in title}
    done = desirelines(
        "patterns", "--logs", access_log(), "--pages", dump_of(articles), "--from", "Otter", "--format", "html"
    )
    (tmp_path / "patterns.html").write_text(done.stdout, encoding="utf-8")
    tab.goto((tmp_path / "patterns.html").as_uri())
    assert tab.locator("h3").all_inner_texts() == [
        "Reading list: Otter",
        "Should mention",
        "Much used links that stand late",
        "Walking through a list",
        "Following first links",
    ]
    assert tab.locator("table").last.locator("td").all_inner_texts()[:3] == ["Otter", "Sea", "Water"]
    tab.set_viewport_size({"width": 375, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], "need the articles"), (["--pages", SAMPLE / "pages.xml", "--from", "Otter"], "whole trails")],
)
def test_what_a_clickstream_cannot_give_is_refused(desirelines, flags, cause):
    assert cause in desirelines("patterns", "--clickstream", SAMPLE / "clickstream.tsv", *flags, code=2).stderr
