"""Reads a mention's sentence with a pretrained encoder, on the CPU. No text leaves the machine."""

import logging
import os
import shutil
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from config.errors import TemporaryError
from config.settings import on_toolforge
from miner.files.cache import Cache, digest
from miner.pages.corpus import Corpus
from miner.ranking.graph import Signals, evenly, table_of
from miner.records import Mention
from miner.wikitext.reading import short_description
from miner.workers import in_order

log = logging.getLogger(__name__)

FOR_ENGLISH = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
# The most tokens before, in and after the words.
IN_SENTENCE, IN_DESCRIPTION = (20, 12, 12), (0, 12, 32)
UNRELATED_ARTICLES = 12

Vector = NDArray[np.float32]


class Reading(NamedTuple):
    """Vectors of unit length."""

    before: Vector
    """The token before the words."""
    first: Vector
    last: Vector
    after: Vector
    words: Vector
    sentence: Vector


class Encoder:
    def __init__(self, tokenizer: Path, model: Path) -> None:
        # Without this, the import alone makes a device id and a queue of reports in the user's cache folder.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._encode = partial(Tokenizer.from_file(tokenizer).compile().encode, padding=None, truncation=None)
        self._opening, *_, self._closing = self._encode("").ids
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._described: dict[tuple[str, str], Reading] = {}

    def signals(self, corpus: Corpus, targets: Sequence[int], mentions: Sequence[Mention]) -> pl.DataFrame:
        """How well each mention fits its target, and how closely its words hold to their neighbours."""
        sample = corpus.sample or corpus
        others = self._articles(sample, evenly(len(sample.lengths), UNRELATED_ARTICLES).tolist())
        here = Reading(*np.stack(list(in_order(partial(self._read, IN_SENTENCE), [it.around for it in mentions])), 1))
        there = Reading(*np.stack(self._articles(corpus, targets), 1))
        # Each encoder and language has its own cosine for texts that have nothing in common.
        unrelated = np.stack([article.sentence for article in others])
        usual = min(float(np.median(unrelated @ unrelated.T)), 0.9)

        def cosines() -> Signals:
            for name, one, other in (
                ("sentence_and_target", here.sentence, there.sentence),
                ("words_and_target", here.words, there.sentence),
                ("words_and_title", here.words, there.words),
                ("words_and_sentence", here.words, here.sentence),
                ("words_and_word_before", here.first, here.before),
                ("words_and_word_after", here.last, here.after),
            ):
                yield name, (np.einsum("ij,ij->i", one, other) - usual) / (1 - usual)

        return table_of(cosines())

    def _articles(self, corpus: Corpus, pages: Sequence[int]) -> list[Reading]:
        """Each title as the words, in a sentence that says what the article is about."""
        texts = {
            page: (title, short_description(corpus.site, corpus.text(page), title, plain=corpus.plain))
            for page in set(pages)
            for title in [corpus.site.bare_title(corpus.titles[page])]
        }
        new = list({*texts.values()} - self._described.keys())
        read = in_order(partial(self._read, IN_DESCRIPTION), [("", title, f": {about}") for title, about in new])
        self._described |= dict(zip(new, read, strict=True))
        return [self._described[texts[page]] for page in pages]

    def _read(self, most: tuple[int, int, int], parts: tuple[str, str, str]) -> Reading:
        """One text at a time: a quantised model's results would otherwise depend on the rest of the batch."""
        before, words, after = (self._encode(part.strip(), add_special_tokens=False).ids for part in parts)
        before, words = before[max(len(before) - most[0], 0) :], words[: most[1]] or [self._closing]
        ids = np.array([[self._opening, *before, *words, *after[: most[2]], self._closing]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        start, end = 1 + len(before), 1 + len(before) + len(words)
        vectors = np.stack([*tokens[[start - 1, start, end - 1, end]], tokens[start:end].mean(0), tokens.mean(0)])
        return Reading(*vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@cache
def open_encoder(name: str, language: str, cache_dir: Path) -> Encoder | None:
    """`name` is the setting. Says so if there is none to use."""
    if name.lower() == "none" or (name == "auto" and language.split("-")[0] not in ("en", "simple")):
        log.info(
            "Ranking from the wiki alone, since %s", "encoder is none" if name != "auto" else "it is not in English"
        )
        return None
    name = FOR_ENGLISH if name == "auto" else name
    try:
        folder = Path(name).expanduser()
        if not folder.is_dir():
            if on_toolforge():  # The hub's library keeps its own copy in the home folder, which is the checkout there.
                os.environ.setdefault("HF_HOME", str(cache_dir / "hub"))
            folder = Cache(cache_dir / "encoders").get(digest(name), "files", partial(_download, name))
        model = next((file for file in map(folder.joinpath, MODELS) if file.is_file()), folder / MODELS[0])
        encoder = Encoder(folder / TOKENIZER, model)
        encoder._read(IN_SENTENCE, ("A ", "trial", " run."))
    except Exception as error:  # noqa: BLE001 - the three libraries raise many kinds, and all mean the same here.
        cause = str(error).strip().partition("\n")[0][:200]
        log.warning("Ranking from the wiki alone, since the encoder %s is out of reach: %s", name, cause)
        return None
    return encoder


def _download(name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    log.info("Fetching the encoder %s from the model hub", name)
    (folder / "onnx").mkdir(parents=True)
    failure: Exception | None = None
    for model in MODELS[:2]:
        try:
            for file in (model, TOKENIZER):
                shutil.copyfile(hf_hub_download(name, file), folder / file)
        except OSError as error:
            failure = failure or error
        else:
            return
    raise TemporaryError(str(failure))
