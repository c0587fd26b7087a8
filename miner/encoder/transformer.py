"""Runs the pretrained encoder with the project's adapters, in NumPy. benchmarks/reader/network.py trains them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from miner.encoder.tokens import FIRST_OF_TARGET, PARTS, Tokens

LAYERS, HEADS = 6, 12
"""Of a deeper model, only the lower layers are used."""
CLASSES = ("valuable", "minor", "sense", "span", "overlink", "linked")
"""A link is right, and worth a reader's while or not. Or else it is wrong in one of four ways."""
ADAPTED = {
    "query": ["attention.self.query"],
    "key_value": ["attention.self.key", "attention.self.value"],
    "attended": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}
"""A layer's linear maps, with their names in the pretrained model."""

WORDS = "embeddings.word_embeddings.weight"

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]


class Transformer:
    def __init__(self, model: Path, adapters: Path) -> None:
        self._trained = {name: values.astype(np.float32) for name, values in load_file(adapters).items()}
        self._model, self._embeddings = model, _read("embeddings.", model)
        self._layers = [
            Layer(_read(f"encoder.layer.{number}.", model), _under(f"layers.{number}.", self._trained))
            for number in range(LAYERS)
        ]

    def chances(self, tokens: Tokens) -> Floats:
        """Of each class. One sentence at a time, so that no result depends on a batch."""
        ids, sides, parts, marks = tokens
        # They are most of the file, and a map of it that stayed open would soon hold them all in memory.
        file: Any = safe_open(self._model, "numpy")
        words = np.concatenate([file.get_slice(WORDS)[token : token + 1] for token in ids.tolist()])
        places, types = (self._embeddings[f"{kind}_embeddings.weight"] for kind in ("position", "token_type"))
        states = _normalised(words + places[: len(ids)] + types[sides], self._embeddings)
        states += self._trained["marks"][marks]
        *lower, last = self._layers
        for layer in lower:
            states = layer(states, states)
        # The last layer works on each part's mean, which saves most of its cost.
        means = last(np.stack([states[parts == part].mean(0) for part in range(PARTS)]), states)
        features = np.concatenate([means, means * means[FIRST_OF_TARGET:].mean(0)]).ravel()
        return _softmax(self._trained["head.weight"] @ features + self._trained["head.bias"])


class Layer:
    def __init__(self, pretrained: Weights, trained: Weights) -> None:
        self._norms = _under("attention.output.", pretrained, "LayerNorm"), _under("output.", pretrained, "LayerNorm")
        self._maps = {}
        for name, theirs in ADAPTED.items():
            weight, bias = (
                np.concatenate([pretrained[f"{it}.{kind}"] for it in theirs]) for kind in ("weight", "bias")
            )
            self._maps[name] = (weight + trained[f"{name}.up"] @ trained[f"{name}.down"]).T.copy(), bias

    def __call__(self, asking: Floats, states: Floats) -> Floats:
        """The next states of those that ask."""
        query, key, value = (
            it.reshape(len(it), HEADS, -1).swapaxes(0, 1)
            for it in (self._mapped("query", asking), *np.hsplit(self._mapped("key_value", states), 2))
        )
        found = _softmax(query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5) @ value
        attended = self._mapped("attended", found.swapaxes(0, 1).reshape(asking.shape))
        asking = _normalised(asking + attended, self._norms[0])
        return _normalised(asking + self._mapped("narrow", _gelu(self._mapped("widen", asking))), self._norms[1])

    def _mapped(self, name: str, states: Floats) -> Floats:
        weight, bias = self._maps[name]
        return states @ weight + bias


def _read(prefix: str, model: Path) -> Weights:
    """A part at a time, since the file's map and the weights before merging would each take as much memory again."""
    file: Any = safe_open(model, "numpy")
    return _under(prefix, {name: file.get_tensor(name) for name in {*file.keys()} - {WORDS} if name.startswith(prefix)})


def _under(prefix: str, weights: Weights, kind: str = "") -> Weights:
    return {name.removeprefix(prefix): values for name, values in weights.items() if name.startswith(prefix + kind)}


def _normalised(states: Floats, norm: Weights) -> Floats:
    centred = states - states.mean(1, keepdims=True)
    standard: Floats = centred / np.sqrt((centred * centred).mean(1, keepdims=True) + 1e-12)
    return standard * norm["LayerNorm.weight"] + norm["LayerNorm.bias"]


def _softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def _gelu(states: Floats) -> Floats:
    """The usual approximation, since the error function is slow."""
    gate = 0.5 + 0.5 * np.tanh(states * (0.7978846 + 0.0356774 * states * states))
    return np.asarray(states * gate, np.float32)
