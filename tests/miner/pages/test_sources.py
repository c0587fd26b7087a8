import bz2

import pytest

from config.errors import InputError, SettingsError
from tests.miner.pages.exports import anchors_of, corpus_of, export, links_of, page, pages_of, revision, texts_of, write

PARTS = [
    export(page("Otter", revision("[[Fishes]]"))),
    export(page("Fish", revision("x")), page("Fishes", revision(""), redirect="Fish")),
]
SHARDS = ["testwiki-2026-01-01-p1p1.xml.bz2", "testwiki-2026-01-01-p2p3.xml.bz2"]


def write_parts(names):
    return [write(f"dump/{name}", bz2.compress(part)) for name, part in zip(names, PARTS, strict=False)]


def write_checksums():
    write("dump/SHA256SUMS", "".join(f"{'0' * 64}  {name}\n" for name in SHARDS).encode())


def test_parts_make_one_wiki_in_any_order_or_as_a_folder():
    one, two = write_parts([f"testwiki-20260101-pages-articles-multistream{n}.xml-p{n}p{n}.bz2" for n in (1, 2)])
    write("dump/testwiki-20260101-pages-articles-multistream-index1.txt-p1p1.bz2", bz2.compress(b"1:1:Otter"))
    for paths in [one, two], [two, one, two], ["dump"]:
        corpus = corpus_of(*paths)
        assert corpus.titles.to_list() == ["Otter", "Fish"]
        assert links_of(corpus) == {("Otter", "Fish")}


def test_a_folder_of_shards_must_be_complete():
    shards = write_parts(SHARDS)
    with pytest.raises(InputError, match="no SHA256SUMS"):
        pages_of("dump")
    write_checksums()
    assert links_of(corpus_of("dump")) == {("Otter", "Fish")}
    shards[1].unlink()
    with pytest.raises(InputError, match=f"lists {SHARDS[1]}, which is missing"):
        pages_of("dump")


@pytest.mark.parametrize(
    ("parts", "missing"),
    [
        (["1.xml", "3.xml"], "part 2"),
        (["2.xml-p3p4", "3.xml-p5p6"], "part 1"),
        (["1.xml-p1p2", "1.xml-p7p9"], "the file with pages 3 to 6"),
        (["1.xml-p1p2", "2.xml-p3p4"], "testwiki-20260101-pages-articles3.xml-p5p6.bz2"),
    ],
)
def test_a_numbered_part_that_is_left_out(parts, missing, caplog):
    files = write_parts([f"testwiki-20260101-pages-articles{part}.bz2" for part in parts])
    names = [*(file.name for file in files), "testwiki-20260101-pages-meta-current4.xml.bz2"]
    write("dump/testwiki-20260101-md5sums.txt", "".join(f"00  {name}\n" for name in [*names, missing]).encode())
    with pytest.raises(InputError, match=f"lacks {missing}"):
        pages_of("dump")
    assert len(corpus_of(*files).titles) == 2
    assert f"lacks {missing}" in caplog.text


@pytest.mark.parametrize(("language", "alias"), [("nn", "Kategori"), ("uk", "Категория"), ("ko", "분류")])
def test_a_category_under_any_name_that_mediawiki_knows(language, alias):
    dump = export(page("Otter", revision(f"An animal. [[{alias}:Mammals]]")), language=language)
    assert pages_of(write("pages.xml", dump)).in_category("Category:Mammals", 0) == {"Otter"}


def test_different_dumps_are_not_mixed():
    write_parts(["testwiki-20260101-pages-articles.xml.bz2", "testwiki-20260101-pages-meta-history1.xml.bz2"])
    with pytest.raises(InputError, match="different dumps"):
        pages_of("dump")
    with pytest.raises(InputError, match=r"b\.xml: this is a dump of dewiki, unlike a\.xml"):
        pages_of(write("a.xml", PARTS[0]), write("b.xml", export(wiki="dewiki")))


@pytest.fixture
def texts():
    write("texts/%C3%89ire.txt", b"\xef\xbb\xbf   An isle with\r\n   [[Empty]] marshes.")
    write("texts/Salt_marsh.TXT", b"Wet.")
    write("texts/Empty.txt", b"")
    write("texts/._Empty.txt", b"\xff")
    write("texts/notes.md", b"Not an article")
    return write("texts/links.txt", b"# A comment\n%C3%89ire\tSalt_marsh\nsalt marsh\t\xc3\x89ire\nEmpty\tElsewhere\n")


def test_plain_texts_take_their_links_from_the_links_file(texts):
    corpus = corpus_of("texts", links=texts)
    assert corpus.plain
    assert texts_of(corpus) == {"Éire": "   An isle with\n   [[Empty]] marshes.", "Empty": "", "Salt marsh": "Wet."}
    assert links_of(corpus) == {("Éire", "Salt marsh"), ("Salt marsh", "Éire")}
    assert anchors_of(corpus) == {("Salt marsh", "Salt marsh"): (1, 1), ("Éire", "Éire"): (1, 1)}


def test_texts_and_links_need_each_other(texts):
    with pytest.raises(SettingsError, match="need --links"):
        pages_of("texts")
    with pytest.raises(SettingsError, match=r"a\.xml is not a folder"):
        pages_of(write("a.xml", PARTS[0]), links=texts)
    with pytest.raises(InputError, match=r"gone\.tsv: no such file"):
        pages_of("texts", links="gone.tsv")
    with pytest.raises(InputError, match=r"other\.tsv: none of its sources"):
        corpus_of("texts", links=write("other.tsv", b"A\tB\n"))


@pytest.mark.parametrize(
    ("name", "content", "cause"), [("Latin.txt", b"caf\xe9", "not UTF-8"), ("salt marsh.txt", b"x", "the same as")]
)
def test_a_bad_text_is_named(texts, name, content, cause):
    write(f"texts/{name}", content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        corpus_of("texts", links=texts)


def test_a_folder_without_pages_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no XML dumps"):
        pages_of(tmp_path)
