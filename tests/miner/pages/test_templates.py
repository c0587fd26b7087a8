"""Links that templates make. The templates here are made up."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.records import Pair
from miner.wikitext.braces import parse_braces
from miner.wikitext.expansion import Library, expanded
from miner.wikitext.links import linked_titles
from miner.wikitext.site import Site
from tests.miner.pages.exports import export, page, pages_of, revision, write

TEMPLATES = {
    "Template:Infobox river": "{{#if:{{{mouth|}}}|[[{{{mouth}}}]]|[[Sea]]}} {{{note|}}}<noinclude>[[Basalt]]",
    "Template:Infobox River": "#REDIRECT [[Template:Infobox river]]",
    "Template:Rivers": "{{Box|list=[[Otter|otters]] and [[lutra]]|hidden=[[Basalt]]}}",
    "Template:Box": "{{{!}}\n{{!}} {{{list}}}\n{{!}}}",
    "Template:Kind": "{{#switch:{{lc:{{{1}}}}}|a|b=[[Otter]]|1=[[Basalt]]|#default=[[Sea]]|c=}}",
    "Template:Same": "{{{{{|safesubst:}}}#ifeq:{{{1}}}|{{{2|x}}}|[[Otter]]|[[Sea]]}}",
    "Template:Auto": "{{safesubst:<noinclude />#ifexist:{{{1}}}|[[{{{1}}}]]|[[Sea]]}}",
    "Template:Own": "<includeonly>{{#ifeq:{{NAMESPACE}}|{{ns:0}}|[[{{PAGENAME}} delta]]}}</includeonly>",
    "Template:Loop": "[[Otter]]{{Loop}}",
    "Template:Navbox": "{{#invoke:Navbox|navbox}}",
    "Template:Mammals": "{{Navbox|title=Basalt|list1=* [[Otter]]}}",
    "Module:Navbox": "return { navbox = function(frame) return frame:getParent().args.list1 end }",
}
TARGETS = {"Otter": "An animal.", "Sea": "Water.", "Basalt": "<onlyinclude>[[Sea]]</onlyinclude>", "Linn delta": "Mud."}
CASES = {
    "{{Infobox river|mouth=otter|note=Basalt}}": {"Otter"},
    "{{infobox_River <!-- old -->\n| mouth = \n| note = a=b }}": {"Sea"},
    "{{Infobox river|mouth=[[Linn delta|Otter]]}}": {"Linn delta"},
    "{{Infobox river|mouth=Lutra}}": {"Otter"},
    "{{Template:Rivers}}": {"Otter"},
    "{{Kind|A}}{{Kind|c}}": {"Otter"},
    "{{Kind|01}}{{Kind|z}}": {"Basalt", "Sea"},
    "{{Same|x}}": {"Otter"},
    "{{Same|2=y|1=x}}": {"Sea"},
    "{{Auto|Basalt}}": {"Basalt"},
    "{{Auto|Granite}}": {"Sea"},
    "{{Own}}": {"Linn delta"},
    "{{Loop}}": {"Otter"},
    "{{Mammals}}": {"Otter"},
    "{{:Basalt}}": {"Sea"},
    "<nowiki>{{Rivers}}</nowiki> <!-- {{Rivers}} --> {{Missing|Otter}} {{Rivers": set(),
}


def dump(texts):
    numbers = {"Template": 10, "Module": 828}
    pages = [page(title, revision(text), ns=numbers.get(title.partition(":")[0], 0)) for title, text in texts.items()]
    return write("pages.xml", export(*pages))


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_a_dump_knows_the_links_that_templates_make(text, expected):
    pages = pages_of(dump(TEMPLATES | TARGETS | {"Linn": text, "Lutra": "#REDIRECT [[Otter]]"}))
    asked = [Pair("Linn", target) for target in [*TARGETS, "Nothing"]] + [Pair("Nothing", "Otter")]
    assert {pair.target for pair in pages.linked(asked)} == expected


def test_mediawiki_makes_the_same_links(mediawiki):
    mediawiki.add_pages(TEMPLATES | TARGETS | {"Lutra": "#REDIRECT [[Otter]]"}, links=False)
    for text, expected in CASES.items():
        links = mediawiki.human.api("parse", text=text, title="Linn", prop="links")["parse"]["links"]
        assert {link["title"].replace("Lutra", "Otter") for link in links} & TARGETS.keys() == expected, text


def test_the_newer_version_of_a_template_counts():
    versions = [("[[Otter]]", "2026-02-01T00:00:00Z"), ("[[Sea]]", "2026-01-01T00:00:00Z")]
    pages = [page("Template:Box", revision(*version), ns=10) for version in versions]
    pages += [page(title, revision("{{Box}}")) for title in ("Linn", "Otter", "Sea")]
    asked = [Pair("Linn", "Otter"), Pair("Linn", "Sea")]
    assert pages_of(write("pages.xml", export(*pages))).linked(asked) == {asked[0]}


def test_suggest_leaves_out_what_an_infobox_links(desirelines):
    text = "{{Infobox river|mouth=Otter|note=Basalt}}\nHere an otter swims, and the bed is of basalt."
    result = desirelines("suggest", "--pages", dump(TEMPLATES | TARGETS | {"Linn": text}), "--format", "jsonl")
    assert [json.loads(line)["target"] for line in result.stdout.splitlines()] == ["Basalt"]


def as_text(nodes):
    def braces(node):
        return "{" * (size := 2 + node.is_parameter) + "|".join(map(as_text, node.parts)) + "}" * size

    return "".join(node if isinstance(node, str) else braces(node) for node in nodes)


@given(st.lists(st.sampled_from(["{", "{{", "}", "}}", "[[", "]]", "|", "=", "a", "#if:", "#switch:"])).map("".join))
def test_parsing_loses_nothing_and_any_tree_expands(text):
    assert as_text(tree := parse_braces(text)) == text
    assert expanded(Site(), "A", f"[[B]]{text}", Library(lambda _: tree, bool)).startswith("[[B]]")


@pytest.mark.parametrize(
    "text", ["{{0}}", "{{#if:x|" * 20_000 + "}}" * 20_000, "{" * 50_000 + "}" * 50_000, "{{a|" * 50_000], ids=len
)
def test_expansion_ends_soon_on_pages_that_are_built_to_stall_it(text):
    def doubling(name):
        return parse_braces(f"{{{{{name}0}}}}{{{{{name}1}}}}")

    started = time.process_time()
    assert linked_titles(Site(), expanded(Site(), "A", f"[[B]]{text}", Library(doubling, bool))) == {"B"}
    assert time.process_time() - started < 3
