"""Runs the made-up cases in cases/. All those of one language share a wiki.

A case is a source's `text` and a `target`. ⟦ ⟧ marks the words to link; without a mark nothing may be suggested.
Optional keys: `lang`, `redirects` {from: to}, `target_text` (null: no such page), `pages` (more titles), `replacement`.
"""

import json
from functools import cache
from pathlib import Path

import pytest

from miner.mentions.check import relocate
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.links import link_in
from miner.wikitext.site import Site
from tests.miner.mentions.finding import edits_of, mentions_of

CASES = {
    f"Case {file.stem} {number}": {"lang": "en"} | json.loads(line)
    for file in sorted(Path(__file__).with_name("cases").glob("*.jsonl"))
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
}


def unmarked(case):
    return case["text"].replace("⟦", "").replace("⟧", "")


def pages_of(source, case):
    target = case["target"]
    yield Page(source, unmarked(case))
    if (text := case.get("target_text", f"'''{target}''' is a subject.")) is not None:
        yield Page(target, text)
        for number in range(3):
            yield Page(f"Filler {source} {number}", f"It concerns [[{target}|{target.split(' (')[0]}]].")
    for title, to in case.get("redirects", {}).items():
        yield Page(title, "", source if to == "@source" else to)
    for title in case.get("pages", []):
        yield Page(title, "A subject.")


@cache
def mentions_in(language):
    cases = {source: case for source, case in CASES.items() if case["lang"] == language}
    # A target that several cases share gets the text that one of them gives it.
    in_order = sorted(cases.items(), key=lambda item: "target_text" in item[1])
    pages = {page.title: page for source, case in in_order for page in pages_of(source, case)}
    corpus = build_corpus(Site(language=language), pages.values())
    found = mentions_of(corpus, [(source, case["target"]) for source, case in cases.items()])
    return dict(zip(found["source"], edits_of(corpus, found), strict=True))


@pytest.mark.parametrize("source", CASES, ids=[f"{case['lang']}: {case['name']}" for case in CASES.values()])
def test_case(source):
    case, text = CASES[source], unmarked(CASES[source])
    mention = mentions_in(case["lang"]).get(source)
    marked = f"{text[: mention.start]}⟦{mention.anchor}⟧{text[mention.end :]}" if mention else text
    assert marked == case["text"]
    if "replacement" in case:
        assert mention.replacement == case["replacement"]
    if mention:
        site = Site(language=case["lang"])
        link = link_in(site, mention.replacement) if "#" in str(case.get("redirects")) else ""
        assert relocate(site, source, text, case["target"], mention.anchor, mention.context, link) == mention
