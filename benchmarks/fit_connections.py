"""Fits the stages for links whose words are not there yet: `connection`, `welcome` and `place`.

    python -m benchmarks.fit_connections DATA_FOLDER WORK_FOLDER

It rewrites their files in miner/ranking/weights. The examples are kept in WORK_FOLDER: empty it when the signals or
the labels change.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import polars as pl
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks import connections as examples
from benchmarks.connections import LATER, WIKISPEEDIA
from benchmarks.examples import open_dump
from benchmarks.labelling.articles import part_of
from miner.knowledge.whole import WholeWiki
from miner.pages.corpus import Corpus
from miner.ranking import scorer
from miner.ranking.network import Network
from miner.ranking.scorer import CONNECTED, RIGHT, with_outputs
from miner.studies.training import Effort, fit_network
from miner.traces.demand import PAIR

WHOLE_WIKIS = ("papwiki-2022-07", "gdwiki-2009-07", "vlswiki-2009-04", "enwiki-2006-03")
EFFORTS = {
    "connection": Effort(units=48, members=3, passes=12, penalty=0.05),
    "welcome": Effort(units=24, members=3, passes=50, penalty=1, linear_share=0.3, linear_c=0.03),
    "place": Effort(members=0, linear_share=1, linear_c=0.01),
}
SIGNALS = pl.selectors.by_dtype(pl.Float32)
SPARSE_SHARE, SHORTENED_SHARE, PLACES_A_SOURCE = 0.3, 0.3, 5
FOLDS = 5


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    def kept(make: Callable[[Corpus, str], pl.DataFrame], name: str, wikis: tuple[str, ...]) -> pl.DataFrame:
        files = {wiki: work / f"{name}.{wiki}.parquet" for wiki in wikis}
        for wiki in (wiki for wiki in wikis if not files[wiki].exists()):
            make(open_dump(data, wiki, work), wiki).write_parquet(files[wiki])
        return pl.concat(map(pl.read_parquet, files.values()))

    pairs = pl.concat([kept(partial(_later, data, work), "later", tuple(LATER)), kept(_hidden, "hidden", WHOLE_WIKIS)])
    connection = _fitted("connection", pairs, CONNECTED)
    _fitted("place", kept(_paragraphs, "paragraphs", WHOLE_WIKIS), "held")
    labels = examples.labels("training")
    labelled = with_outputs(kept(_labelled, "labelled", tuple(sorted(set(labels["wiki"])))), [connection])
    _fitted("welcome", labelled, RIGHT)
    _validate(labelled)


def _fitted(name: str, rows: pl.DataFrame, output: str) -> Network:
    network = fit_network(rows.select(SIGNALS), rows.select(output), EFFORTS[name])
    plain = json.loads(network.model_dump_json(), parse_float=lambda number: float(f"{float(number):.5g}"))
    Path(scorer.__file__).with_name("weights").joinpath(f"{name}.json").write_text(json.dumps(plain) + "\n")
    click.echo(f"{name}: {len(rows):,} examples")
    return network


def _later(data: Path, work: Path, corpus: Corpus, wiki: str) -> pl.DataFrame:
    is_list = LATER[wiki].endswith(".tsv")
    links = examples.later_links(corpus, data / LATER[wiki] if is_list else open_dump(data, LATER[wiki], work))
    sources = sorted(filter(examples.is_fitted, set(links["source"])))
    if wiki != WIKISPEEDIA:
        return _judged(corpus, sources, links)
    wanted = examples.wanted_on_wikispeedia(data, work).filter(pl.col("source").is_in(sources))
    return _judged(corpus, sources, links, wanted, examples.judged_on_wikispeedia(data))


def _hidden(corpus: Corpus, wiki: str) -> pl.DataFrame:
    documents, links = examples.shortened(corpus, SHORTENED_SHARE)
    return _judged(examples.edited(corpus, documents), sorted(set(links["source"])), links)


def _judged(
    corpus: Corpus,
    sources: list[str],
    links: pl.DataFrame,
    wanted: pl.DataFrame | None = None,
    among: set[str] | None = None,
) -> pl.DataFrame:
    """The pairs that would be proposed from the sources, and whether each is among the links."""
    whole, sparse = examples.views(corpus)
    pairs = pl.concat([examples.proposed(whole, sources), *([] if wanted is None else [wanted.select(PAIR)])])
    pairs = pairs.filter(among is None or pl.col("target").is_in(among)).unique(maintain_order=True)
    pairs = pairs.with_columns(pl.struct(PAIR).is_in(links.select(PAIR).to_struct().implode()).alias(CONNECTED))
    return pl.concat(
        [
            examples.with_signals(whole, pairs),
            examples.with_signals(sparse, pairs.sample(fraction=SPARSE_SHARE, seed=0)),
        ]
    )


def _paragraphs(corpus: Corpus, wiki: str) -> pl.DataFrame:
    documents, links = examples.shortened(corpus, 1)
    links = links.drop_nulls().sample(fraction=1, shuffle=True, seed=0)
    links = links.filter(pl.int_range(pl.len()).over("source") < PLACES_A_SOURCE)
    rows = examples.with_paragraphs(WholeWiki(corpus), documents, links)
    return rows.filter(pl.col("held").any().over(PAIR), pl.len().over(PAIR) > 1)


def _labelled(corpus: Corpus, wiki: str) -> pl.DataFrame:
    labels = examples.labels("training").filter(wiki=wiki).select(*PAIR, (pl.col("label") == "yes").alias(RIGHT))
    return pl.concat(
        examples.with_signals(view, labels).with_columns(is_whole=not sparse)
        for sparse, view in enumerate(examples.views(corpus))
    )


def _validate(labelled: pl.DataFrame) -> None:
    folds, parts = labelled["target"].map_elements(lambda it: part_of(it[::-1]) % FOLDS, pl.Int64), []
    for held in (folds == fold for fold in range(FOLDS)):
        known, new = labelled.filter(~held), labelled.filter(held, "is_whole")
        network = fit_network(known.select(SIGNALS), known.select(RIGHT), EFFORTS["welcome"])
        parts.append(new.select(RIGHT, score=expit(network.log_odds(new).to_series().to_numpy())))
    rows = pl.concat(parts)
    click.echo(f"welcome, cross-validated by target: AUC {roc_auc_score(rows[RIGHT], rows['score']):.3f}")
    bands = rows.group_by(fifth=pl.col("score") // 0.2)
    click.echo(bands.agg(pl.len(), pl.col("score", RIGHT).mean()).sort("score"))


if __name__ == "__main__":
    main()
