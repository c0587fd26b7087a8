"""Takes the sample through every stage, with files where a real run has a wiki."""

import shutil
from pathlib import Path

import click
import polars as pl

from bot.mining import Miner
from bot.output.suggestions import print_list, suggestions_page
from bot.venues.worklist.render import worklist_text
from config.errors import SettingsError
from config.settings import Settings
from miner.pages.corpus import Corpus
from miner.records import Suggestion
from storage.opening import open_store
from storage.records import Key, Proposal
from storage.wiki import WikiStore

SAMPLE = Path(__file__).with_name("sample")
WORKLIST = "User:Example/Missing links"


def take_tour(folder: Path, cache: Path) -> None:
    if folder.is_dir() and any(folder.iterdir()):
        raise SettingsError(f"{folder} is not empty: name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    for file in SAMPLE.iterdir():
        shutil.copyfile(file, folder / file.name)
    settings = Settings(
        pages=(folder / "pages.xml",),
        paths=(folder / "paths.txt",),
        clickstream=(folder / "clickstream.tsv",),
        db=str(folder / "desirelines.sqlite"),
        cache_dir=cache,
        limit=8,
        encoder="none",
    )
    pages = (miner := Miner(settings)).pages
    demand, corpus, suggestions = miner.demand(), pages.corpus([]), miner.for_wiki()
    _step(f"1. Mine. The made-up readers of {len(corpus.titles)} made-up articles wanted {len(demand.pairs):,} links.")
    _step("2. Check and rank. These are the best of those that an article mentions without linking:")
    print_list(suggestions)

    with open_store(settings.db, "create") as database:
        store = WikiStore.register(database, pages.site.name, "skerrow.example")
        run = store.start_run()
        store.save(
            run, [(None, Proposal(_key(corpus, suggestion), suggestion, WORKLIST)) for suggestion in suggestions]
        )
        store.finish_run(run, 0, f"{len(suggestions)} queued by the demo")
        remembered = store.pairs_from({suggestion.source for suggestion in suggestions})
    _step(f"3. Record. The store now holds {len(remembered)} pairs, which no run would propose again.")

    worklist = worklist_text(pages.site, suggestions)
    (folder / "worklist.wiki").write_text(worklist, encoding="utf-8")
    (folder / "suggestions.html").write_text(suggestions_page(suggestions, pages.site), encoding="utf-8")
    _step(f"4. Post. With a wiki, `run` would save a worklist of {len(worklist):,} characters in the bot's user space.")


def _key(corpus: Corpus, suggestion: Suggestion) -> Key:
    return Key(*map(int, corpus.ids(pl.Series(suggestion.pair))))


def _step(text: str) -> None:
    click.secho(f"\n{text}", bold=True)
