"""Fits the scorer's two last stages, which weigh what another wiki does with a pair. Run it after `fit_weights`.

    python -m benchmarks.fit_borrowing DATA_FOLDER WORK_FOLDER [--sheet]

The examples are West Flemish, and Gaelic articles that the suite `borrowing` doesn't measure, with English of 2006.
"""

import random
import zlib
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import polars as pl
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks import examples
from benchmarks.labelling.articles import group_of
from benchmarks.labelling.candidates import MENTION, PAIR
from benchmarks.labelling.files import LABELS, read_labels
from benchmarks.suites.borrowing import MEASURED, OWN_LABELS, borrower, shared_articles, write_sheet
from bot.mining import Miner
from miner.mentions.check import Wanted
from miner.ranking import scorer
from miner.ranking.borrowing import SIGNALS, borrowed
from miner.ranking.network import Network
from miner.ranking.rank import Ranker
from miner.ranking.scorer import (
    BORROWED_LINK,
    BORROWING,
    BORROWING_WITHOUT_WORDS,
    RIGHT,
    after_borrowing,
    shipped,
    with_outputs,
)
from miner.records import Document
from miner.studies.training import Effort, fit_network

WIKIS = ("vlswiki-2009-04", "gdwiki-2009-07")
EFFORT, FOLDS = Effort(members=0, linear_share=1, linear_c=1), 5
"""A few hundred labels bear no more than a logistic regression."""
LEAST_LABELLED = 0.02


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--sheet", is_flag=True, help="Write the candidates that have no label to WORK_FOLDER instead.")
def main(data: Path, work: Path, sheet: bool) -> None:
    measured, stages = set(shared_articles(borrower(data, MEASURED, work))), defaultdict[str, list[pl.DataFrame]](list)
    for wiki in WIKIS:
        miner, left_out = borrower(data, wiki, work), measured if wiki[:6] == MEASURED[:6] else set()
        sources = [it for it in shared_articles(miner) if it not in left_out and group_of(it) == "training"]
        documents = miner.pages.documents(sources)
        labels = pl.concat([read_labels(OWN_LABELS / wiki), read_labels(LABELS / "training" / wiki)])
        labels = labels.unique(MENTION, keep="first").select(*MENTION, ok=pl.col("label") == "ok")
        found = candidates(miner, documents)
        if sheet:
            write_sheet(data, wiki, found.join(labels, MENTION, "anti"), work)
            continue
        answers = pl.read_csv(OWN_LABELS / "unmentioned.tsv", separator="\t", quote_char=None).filter(wiki=wiki)
        stages[BORROWING] += found.join(labels, MENTION), by_editors(miner, documents)
        answers = answers.select(*PAIR, ok=pl.col("label") == "yes", by_editors=pl.lit(None, pl.Float32))
        stages[BORROWING_WITHOUT_WORDS].append(connections(miner, documents, answers))
    for name, parts in stages.items():
        rows = pl.concat(parts, how="diagonal").sort(*PAIR, RIGHT, "ok")
        print(f"\n{name}")
        report(rows)
        file = Path(scorer.__file__).with_name("weights") / f"{name}.json"
        file.write_text(fit(rows).model_dump_json() + "\n", encoding="utf-8")


def connections(miner: Miner, documents: dict[str, Document], pairs: pl.DataFrame) -> pl.DataFrame:
    """Those of the pairs that have no mention, and of which the lender knows."""
    lenders, ranker, sources = miner.demand().lenders, miner.ranker, list(documents.values())
    assert lenders and isinstance(ranker, Ranker)
    rows = ranker.connections(sources, pairs.select(PAIR)).select(*PAIR, "score").join(pairs, PAIR)
    rows = rows.hstack(borrowed(lenders, rows, sources, pairs, 0)).with_columns(**{RIGHT: logit(rows["score"])})
    return rows.filter(pl.col("kind").is_null(), pl.col(BORROWED_LINK).is_not_null())


def candidates(miner: Miner, documents: dict[str, Document], ranker: Ranker | None = None) -> pl.DataFrame:
    """Those of which the lender knows, with the earlier stages' outputs: before the encoder's reading, and after."""
    assert isinstance(miner.ranker, Ranker)
    ranker = ranker or miner.ranker
    rows = ranker.candidates(list(documents.values()), Wanted.anything_in(list(documents)), 0, miner.demand().lenders)
    rows = rows.filter(pl.col("signals").struct[BORROWED_LINK].is_not_null())
    views = (
        view.select(*MENTION, "end").hstack(with_outputs(view["signals"].struct.unnest(), shipped()))
        for view in (rows, ranker.closer(rows, lambda titles: miner.pages.documents(titles) | documents))
    )
    found = pl.concat(views, how="diagonal").with_columns(pl.col("start").cast(pl.Int64))
    return found.filter(pl.col(RIGHT) >= logit(LEAST_LABELLED))


def by_editors(miner: Miner, documents: dict[str, Document]) -> pl.DataFrame:
    """With a third of the links hidden: whether editors had linked the words. These rows have a level of their own."""
    corpus, chance = miner.pages.corpus([]), random.Random(0)
    texts = {
        title: examples._hide(corpus, it.text, examples.HIDDEN["third"], chance) for title, it in documents.items()
    }
    others = examples._with_sample(corpus, [page for page, title in enumerate(corpus.titles) if title not in texts])
    rows = candidates(miner, {title: Document(title, page.text) for title, page in texts.items()}, Ranker(others))
    done = pl.Series(examples._done(corpus, texts, rows))
    return rows.with_columns(ok=done == "linked", by_editors=pl.lit(1, pl.Float32)).filter(done != "unclear")


def fit(rows: pl.DataFrame) -> Network:
    """What editors did with the words counts in all for as much as the model labels."""
    is_label = rows["by_editors"].is_null().to_numpy()
    weights = np.where(is_label, 1, is_label.sum() / max((~is_label).sum(), 1))
    return fit_network(rows.select(RIGHT, *SIGNALS, "by_editors"), rows.select(**{RIGHT: "ok"}), EFFORT, weights)


def report(rows: pl.DataFrame) -> None:
    """Cross-validated by source."""
    folds, unseen = np.array([zlib.crc32(it.encode()) // 10 % FOLDS for it in rows["source"]]), np.zeros(len(rows))
    for held in (folds == fold for fold in range(FOLDS)):
        unseen[held] = after_borrowing(rows.filter(held), fit(rows.filter(~held)))
    kinds = ["by_editors", *SIGNALS]
    print(rows.unique([*PAIR, *kinds]).group_by(kinds).agg(pl.len(), pl.col("ok").mean()).sort(kinds))
    for (is_editors,), part in rows.with_columns(unseen=unseen).group_by("by_editors", maintain_order=True):
        for name, chances in {"before": expit(part[RIGHT]), "after": expit(part["unseen"])}.items():
            figures = f"AUC {roc_auc_score(part['ok'], chances):.3f}, log loss {log_loss(part['ok'], chances):.3f}"
            print(f"{'Hidden links' if is_editors else 'Model labels'}, {name}: {figures}")


if __name__ == "__main__":
    main()
