"""Small made-up wikis."""

from tests.miner.pages.exports import export, page, pages_of, revision, write

FILLER = "The weather there changes often, and little else happens for most of the year. " * 10


def dump_of(texts, redirects=None):
    articles = [page(title, revision(text)) for title, text in texts.items()]
    others = [page(title, revision(f"#REDIRECT [[{to}]]"), redirect=to) for title, to in (redirects or {}).items()]
    return write("pages.xml", export(*articles, *others))


def wiki_of(texts, redirects=None):
    return pages_of(dump_of(texts, redirects))
