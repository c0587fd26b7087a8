import bz2
import gzip
import lzma
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from miner.pages import dump
from miner.wikitext.site import Site
from tests.miner.pages.exports import corpus_of, export, links_of, page, pages_of, revision, texts_of, write

OTTER = page("Otter", revision("Eats [[fish]] & <more>."))
FISH = page("Fish", revision("Swims."))
WHOLE = export(OTTER, FISH)
TEXTS = {"Otter": "Eats [[fish]] & <more>.", "Fish": "Swims."}


def articles(content):
    return list(dump.read_pages(write("wiki.xml", content), Site(), lambda _: None))


FORMS = {
    "plain.xml": WHOLE,
    "older.xml": export(OTTER, FISH, version="0.10"),
    "windows.xml": b"\xef\xbb\xbf" + WHOLE.replace(b"\n", b"\r\n"),
    "wide.xml": WHOLE.decode().encode("utf-16"),
    "bare.xml": f"<mediawiki>{OTTER}{FISH}</mediawiki>".replace("<ns>0</ns>", "").encode(),
    "a.xml.gz": gzip.compress(WHOLE, mtime=0),
    "a.xml.xz": lzma.compress(WHOLE),
    "a.xml.bz2": bz2.compress(WHOLE),
    "multistream.xml.bz2": bz2.compress(WHOLE[:200]) + bz2.compress(WHOLE[200:]),
    "bzip2-by-another-name": bz2.compress(WHOLE),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_dump_gives_the_same_wiki(name):
    corpus = corpus_of(write(name, FORMS[name]))
    assert texts_of(corpus) == TEXTS
    assert links_of(corpus) == {("Otter", "Fish")}
    assert not corpus.plain


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("https://x.example/wiki/", "https://x.example/wiki/$1"),
        ("http://x/index.php?title=", "http://x/index.php?title=$1"),
    ],
)
def test_the_site_comes_from_the_header(base, url):
    siteinfo = f"""<base>{base}Wiki:St%C3%A4rt_page</base><case>case-sensitive</case>
        <namespaces><namespace key="0" /><namespace key="14">Kategorie</namespace></namespaces>"""
    site = pages_of(write("a.xml", export(OTTER, wiki="dewiktionary", language="de", siteinfo=siteinfo))).site
    assert (site.name, site.language, site.capitalises) == ("dewiktionary", "de", False)
    assert (site.main_page, site.article_url) == ("Wiki:Stärt page", url)
    assert site.namespace("Kategorie:X") == site.namespace("Category:X") == 14
    assert site.namespace("Bild:X") == 6


@pytest.mark.parametrize(("written", "language"), [("zh-Hans", "zh-hans"), ("", "en"), ("../de", "en")])
def test_only_a_language_code_is_taken_as_the_language(written, language):
    assert pages_of(write("a.xml", export(OTTER, language=written))).site.language == language


def test_only_wikitext_articles_and_their_redirects_are_read():
    found = articles(
        export(
            page("User:Otter", revision("mine"), ns=2),
            page("Q1", revision("{}", model="wikibase-item")),
            page("No revision"),
            page("Lost text", '<revision><text bytes="9" /></revision>'),
            page("Lutra", revision("#WEITERLEITUNG [[Otter]]"), redirect="Otter"),
            page("Otters", revision("#redirect [[otter#Kinds]]")),
        )
    )
    assert [(one.title, one.redirect) for one in found] == [
        ("Lost text", None),
        ("Lutra", "Otter"),
        ("Otters", "otter#Kinds"),
    ]


@given(st.permutations(range(2001, 2006)), st.integers(100, 400))
def test_the_newest_revision_counts_in_any_order(years, block):
    history = page("Otter", *(revision(f"In {year}", f"{year}-01-01T00:00:00Z") for year in years))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dump, "BLOCK_BYTES", block + 20)
        assert [one.text for one in articles(export(history, FISH))] == ["In 2005", "Swims."]


@pytest.mark.parametrize("name", ["plain.xml", "a.xml.gz", "a.xml.xz", "a.xml.bz2", "multistream.xml.bz2"])
@pytest.mark.parametrize("share", [0.4, 0.8, 0.99])
def test_a_cut_off_dump_is_an_error(name, share):
    with pytest.raises(InputError, match=f"{name}: the file is cut off"):
        corpus_of(write(name, FORMS[name][: int(len(FORMS[name]) * share)]))


def test_a_multistream_dump_cut_between_streams_is_an_error():
    with pytest.raises(InputError, match="cut off"):
        corpus_of(write("a.xml.bz2", bz2.compress(WHOLE.removesuffix(b"</mediawiki>\n"))))


@pytest.mark.parametrize("offset", [0, 5, 11, 60], ids=["stream's mark", "block's mark", "checksum", "data"])
def test_a_damaged_stream_in_the_middle_is_never_skipped(offset):
    head, tail = export("@").split(b"@")
    noise = random.Random(0)
    streams = [bz2.compress(page(f"P{n}", revision(noise.randbytes(20_000).hex())).encode()) for n in range(20)]
    damaged = bytearray(streams[15])
    damaged[offset] ^= 0x10
    content = b"".join([bz2.compress(head), *streams[:15], damaged, *streams[16:], bz2.compress(tail)])
    with pytest.raises(InputError, match=r"a\.xml\.bz2"):
        corpus_of(write("a.xml.bz2", content))


BAD = {
    "empty.xml": (b"", "the file is empty"),
    "empty.xml.gz": (gzip.compress(b""), "the file is empty"),
    "rows.tsv": (b"Otter\tFish\n", "not a MediaWiki XML export"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a MediaWiki XML export"),
    "404.xml": (b"<!DOCTYPE html><html><body>Not found</body></html>", "not a MediaWiki XML export"),
    "404.xml.bz2": (b"<html><body>Not found</body></html>", "bzip2"),
    "entities.xml": (b'<!DOCTYPE mediawiki [<!ENTITY a "b">]>' + WHOLE.replace(b"Swims", b"&a;"), "DOCTYPE"),
    "broken.xml": (WHOLE.replace(b"</title>", b"</titel>"), "the XML is damaged.*line 3"),
    "undeclared.xml": (WHOLE.replace(b"Swims", b"&nbsp;"), "the XML is damaged"),
    "talk.xml": (export(page("Talk:A", revision("x"), ns=1)), "holds no articles"),
    "nothing.xml": (b"<mediawiki/>", "holds no"),
    "long-stub.xml": (export(*[page("A", '<revision><text bytes="9" /></revision>')] * 200, FISH), "stub dump"),
    "stub.xml": (export(page("A", '<revision><text bytes="9" id="1" /></revision>')), "stub dump"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_its_cause(name):
    content, cause = BAD[name]
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        corpus_of(write(name, content))


def test_a_missing_file_or_a_pipe_is_refused_at_once():
    with pytest.raises(InputError, match=r"gone\.xml: no such file"):
        pages_of("gone.xml")
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="pipe: this must be a regular file"):
        pages_of("pipe")


@pytest.mark.parametrize("name", ["plain.xml", "a.xml.gz", "a.xml.bz2"])
def test_progress_adds_up_to_the_files_size(name):
    amounts = []
    list(dump.read_pages(write(name, FORMS[name]), Site(), amounts.append))
    assert sum(amounts) == pytest.approx(len(FORMS[name]), abs=16)


@pytest.mark.parametrize(
    ("name", "articles", "redirects"),
    [
        ("dumps/ltgwiki-2017-09-pages-articles.xml.bz2", 903, 141),
        ("dumps/aawiki-20260101-pages-meta-current.xml.bz2", 1, 1),
        ("dumps/enwiki-gensim-shortened.xml.bz2", 106, 13),
        ("multistream", 274, 0),
    ],
)
def test_real_dumps(real_data, name, articles, redirects):
    corpus = corpus_of(real_data / "wikimedia" / name)
    assert (len(corpus.titles), len(corpus.redirects)) == (articles, redirects)


def test_a_real_cut_off_dump(real_data):
    with pytest.raises(InputError, match="cut off"):
        corpus_of(real_data / "wikimedia/dumps/jawiki-2022-wp2txt.xml.bz2")
