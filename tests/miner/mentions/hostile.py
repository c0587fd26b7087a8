"""Pages built to stall a parser: one piece of markup, repeated up to MediaWiki's size limit."""

from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page
from miner.wikitext.site import Site

# Each is what the first half of the page repeats, and what the second half does.
HOSTILE = {
    "nested templates": ("{{a|", "}}"),
    "nested links": ("[[a|", "]]"),
    "nested tags": ("<b>", "</b>"),
    "nested tables": ("\n{|", "\n|}"),
    "nested quotations": ("“a ", "” "),
    "open templates": ("{{", "{{main|"),
    "open links": ("[[a|", "[http://a "),
    "open references": ("<ref>", "<ref "),
    "open comments": ("<!--", "<nowiki>"),
    "unknown tags": ("<a>", "<a "),
    "stray closers": ("}} ]] ", "</b>"),
    "apostrophes": ("''a'''", " 'a"),
    "quotation marks": (' "basalt" ', '"'),
    "headings": ("\n==a==", "="),
    "one long heading": ("\n=", "= "),
    "list items": ("\n*", ". "),
    "entities": ("&amp;", "&a"),
    "spaces": (" ", "\n "),
    "indirect links": ("[[../a::", "{{#ask:[[a::b]]}}"),
    "names as code": ("<code>a_", "<code>a.b</code>"),
    "underscores": ("_", "__a"),
    "hatnotes": ("{{main|a}}", "{{main|a{{b}}"),
    "mentions in names": ("Big Basalt ", "basalts-"),
    "brackets in a label": ("[[a|[b", "[b]"),
    "templates in open tables": ("\n{|\n{{a}}", "\n{{a}}\n \n "),
    "runs of apostrophes": ("l'''a ", "\n''a'''"),
    "earlier names": ("[[Big Chalk, a", " Big Chalk|"),
    "one long word": ("basalt", "a"),
}


def hostile_wiki(pieces: tuple[str, str], size: int) -> tuple[Corpus, list[tuple[str, str]]]:
    """The page mentions Basalt before the markup and Chalk after it, and is itself the target of another page."""
    markup = "".join(piece * (size // 2 // len(piece)) for piece in pieces)
    pages = [
        Page("Hostile", f"The cliff is basalt here.\n\nSo {markup} is chalk."),
        Page("Basalt", "A rock."),
        Page("Chalk", "A hostile rock."),
    ]
    pairs = [("Hostile", "Basalt"), ("Hostile", "Chalk"), ("Chalk", "Hostile")]
    return build_corpus(Site(), pages), pairs
