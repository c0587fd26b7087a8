import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.wiki.exclusion import Exclusions, excludes
from miner.wikitext.site import Site

ME = "Link Bot"


@pytest.mark.parametrize(
    "text",
    [
        "{{nobots}}",
        "{{ NoBots\n}}",
        "{{Template:Nobots}}",
        "{{nobots<!-- please -->}}",
        "{{nobots|allow=Other}}",
        "{{bots|deny=all}}",
        "{{bots|deny=Other, link_Bot}}",
        "{{bots| Deny = User:Link Bot <!-- noisy -->}}",
        "{{bots|deny=desirelines}}",
        "{{bots|allow=none}}",
        "{{bots|allow=Other,Link Bot II}}",
        "{{bots|optout=all}}",
        "{{bots|optout=nosource,desirelines}}",
        "{{bots|allow=all|deny=Link Bot}}",
        "{{bots}} {{bots|deny=Other}} {{bots|deny=Link Bot}}",
        "{{banner shell|1={{nobots}}}}",
        "''unclosed <div> {{nobots}}",
        "{{no robots}}",
        "{{No_robots|deny=Link Bot}}",
    ],
)
def test_shut_out(text):
    assert excludes(Site(), f"Before\n{text}\nafter", ME, ["No robots"])


@pytest.mark.parametrize(
    "text",
    [
        "No bots here, and nobots too.",
        "{{bots}}",
        "{{bots|allow=all}}",
        "{{bots|allow=Other,Link Bot}}",
        "{{bots|deny=none}}",
        "{{bots|deny=Link Bot II}}",
        "{{bots|optout=nosource}}",
        "{{no robots|deny=Other}}",
        "<!-- {{nobots}} -->",
        "<nowiki>{{nobots}}</nowiki>",
        "<pre>{{nobots}}</pre>",
        "{{tl|nobots}} [[Template:Nobots]]",
        "{{robots}}",
    ],
)
def test_welcome(text):
    assert excludes(Site(), text, ME, ["No robots"]) is None


@given(st.lists(st.sampled_from(["{{", "}}", "[[", "]]", "|", "=", "'''", "bots", "deny", "<b>", "\n", "{|", " "])))
def test_no_broken_markup_hides_the_template(parts):
    assert excludes(Site(), "".join(parts) + " {{nobots}}", ME)


def test_the_wikis_aliases_and_transcluded_copies(mediawiki):
    mediawiki.configure("$wgLanguageCode = 'de';")
    templates = {
        "Template:Bots": "<noinclude>Use {{nobots}} to keep all out.</noinclude>",
        "Template:Nobots": "#REDIRECT [[Template:Bots]]",
        "Template:Keep out": "#REDIRECT [[Template:Bots]]",
        "Template:Header": "{{Inner}}",
        "Template:Inner": "<includeonly>{{bots|deny=Link Bot}}</includeonly>",
        "Template:Harmless": "{{bots|deny=Other}}<noinclude>{{nobots}}</noinclude>",
    }
    pages = {"Talk:A": "{{Vorlage:Keep out}}", "Talk:B": "{{Header}}", "Talk:C": "{{Harmless}}", "D": "Plain"}
    mediawiki.add_pages(templates | pages)

    forbidden = Exclusions(mediawiki.connect(login=False), ME).forbidden(pages | {"Talk:Missing": ""})
    assert forbidden == {"Talk:A": "{{Vorlage:Keep out}}", "Talk:B": "{{bots|deny=Link Bot}} in Vorlage:Inner"}
