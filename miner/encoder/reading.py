"""Reads a mention's sentence beside its target with a fine-tuned encoder, on the CPU. No text leaves the machine."""

import logging
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from config.errors import DesirelinesError
from miner.encoder.pretrained import TOKENIZER, WEIGHTS, model_folder, model_for
from miner.encoder.tokens import Layout
from miner.encoder.tokens import Sentence as Sentence
from miner.encoder.transformer import CLASSES, Transformer
from miner.workers import in_order

log = logging.getLogger(__name__)

READINGS = tuple(f"read_{name}" for name in CLASSES)


class Encoder:
    def __init__(self, folder: Path, adapters: Path) -> None:
        self._layout, self._network = Layout(folder / TOKENIZER), Transformer(folder / WEIGHTS, adapters)
        self.version = sha256(adapters.read_bytes()).hexdigest()

    def read(self, sentences: Sequence[Sentence]) -> pl.DataFrame:
        """The chance of each class, in the columns of `READINGS`. A row adds up to 1."""
        with threadpool_limits(1):  # The matrices are too small to share out.
            rows = list(in_order(self._network.chances, map(self._layout.tokens, sentences)))
        return pl.DataFrame(np.array(rows, np.float32).reshape(-1, len(READINGS)), READINGS, orient="row")


def reading_signals(chances: pl.DataFrame, language: str) -> pl.DataFrame:
    """What `Encoder.read` gives, for the scorer. It trusts each of the two models as far as that has earned."""
    right = (pl.col("read_valuable") + pl.col("read_minor")).clip(1e-4, 1 - 1e-4)
    return chances.select(
        pl.col(READINGS).clip(1e-4).log(),
        read_right=(right / (1 - right)).log(),
        read_at_all=pl.lit(1),
        read_in_english=pl.lit(model_for(language) == model_for("en")),
    ).cast(pl.Float32)


@cache
def open_encoder(name: str, language: str, cache_dir: Path) -> Encoder | None:
    """`name` is the setting. Says so if there is none to use."""
    if name.lower() == "none":
        log.info("Ranking from the wiki alone, since encoder is none")
        return None
    model = model_for(language)
    try:
        return Encoder(model_folder(model, name, cache_dir), model.adapters)
    except DesirelinesError as problem:
        log.warning("Ranking from the wiki alone: %s", problem)
        return None


def check_encoder(name: str, language: str, cache_dir: Path) -> str:
    """Says what a run would read with, or raises what keeps it from reading. It fetches the model as a run would."""
    if name.lower() == "none":
        return "not used, since encoder is none"
    model = model_for(language)
    return f"{model.name}, in {model_folder(model, name, cache_dir)}"
