"""Two made-up wikis about the same coast: a small one, and a larger one in English that has readers."""

from pathlib import Path

from tests.miner.pages.exports import export, page, revision, write

NAMES = {
    "Skerra": "Skerrow",
    "Basalte": "Basalt",
    "Loutra": "Otter",
    "Kelpa": "Kelp",
    "Puffa": "Puffin",
    "Tarn": "Lake",
}
CLICKS = [
    ("Skerrow", "Otter", "link", 900),
    ("Lake", "Kelp", "link", 4200),
    ("Skerrow", "Basalt", "link", 850),
    ("Lake", "Puffin", "other", 120),
    ("other-search", "Lake", "external", 50_000),
    ("Lake", "Elsewhere", "link", 7000),
]
BY_CLICKS = [("Tarn", "Kelpa"), ("Skerra", "Loutra"), ("Skerra", "Basalte"), ("Tarn", "Puffa")]
PROSE = {
    "Skerra": "'''Skerra''' es un isla. Su roca es basalte, e in le baia vive un loutra con su pullos.",
    "Tarn": "'''Tarn''' es un laco. Un puffa vola supra, e in le aqua cresce kelpa. Un loutra lo visita a vices.",
}
ENGLISH = {
    "Skerrow": "'''Skerrow''' is an island of [[basaltic rock]], where an [[otter]] lives.",
    "Lake": "A '''lake''' may have [[kelp]] in it, and an otter on its bank.",
    "Basaltic rock": "#REDIRECT [[Basalt]]",
}


def small(prefix="en", names=NAMES):
    """With no prefix it has no language links."""
    return {
        title: PROSE.get(title, f"Un cosa del costa, numero {len(title)}.") + f"\n[[{prefix}:{other}]]" * bool(prefix)
        for title, other in names.items()
    }


def english(prefix=""):
    linked = {other: f"\n[[{prefix}:{title}]]" * bool(prefix) for title, other in NAMES.items()}
    return ENGLISH | {title: ENGLISH.get(title, "A thing of the coast.") + link for title, link in linked.items()}


def dump(name, texts, wiki, language):
    pages = (page(title, revision(text), number=number) for number, (title, text) in enumerate(texts.items(), 1))
    base = f"<base>https://{language}.wikipedia.org/wiki/Main_Page</base>"
    return write(name, export(*pages, wiki=wiki, language=language, siteinfo=base))


def month(name="clickstream-enwiki-2026-09.tsv", rows=CLICKS):
    return write(name, "".join("\t".join(map(str, row)) + "\n" for row in rows).encode())


def settings_file(text):
    Path("desirelines.toml").write_text(text)
