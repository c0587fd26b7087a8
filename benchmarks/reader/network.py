"""The encoder in PyTorch, with what is trained on top of it. miner.encoder.transformer is the same in NumPy."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from miner.encoder.tokens import FIRST_OF_TARGET, MARKS, PARTS, Tokens
from miner.encoder.transformer import ADAPTED, CLASSES, HEADS, LAYERS

WIDTH, RANK = 384, 16
DROPOUT = 0.1


class Adapted(nn.Module):
    """A frozen linear map, plus a trained one of low rank."""

    def __init__(self, pretrained: dict[str, Tensor], *names: str) -> None:
        super().__init__()
        self.weight = torch.cat([pretrained[f"{name}.weight"] for name in names])
        self.bias = torch.cat([pretrained[f"{name}.bias"] for name in names])
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, 1)
        mapped = functional.linear(rows, self.weight, self.bias)
        mapped.addmm_(rows @ self.down.to(rows.dtype).T, self.up.to(rows.dtype).T)
        return mapped.unflatten(0, states.shape[:2])


class Norm:
    def __init__(self, pretrained: dict[str, Tensor], name: str) -> None:
        self._scale, self._shift = pretrained[f"{name}.LayerNorm.weight"], pretrained[f"{name}.LayerNorm.bias"]

    def __call__(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, (WIDTH,), self._scale, self._shift, 1e-12)


class Layer(nn.Module):
    def __init__(self, pretrained: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.query, self.key_value, self.attended, self.widen, self.narrow = (
            Adapted(pretrained, *(f"{name}.{it}" for it in theirs)) for theirs in ADAPTED.values()
        )
        self.first_norm = Norm(pretrained, f"{name}.attention.output")
        self.second_norm = Norm(pretrained, f"{name}.output")

    def forward(self, asking: Tensor, states: Tensor, is_token: Tensor) -> Tensor:
        query, key, value = (
            it.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for it in (self.query(asking), *self.key_value(states).chunk(2, 2))
        )
        # PyTorch's fused attention is slow to differentiate in bfloat16.
        scores = (query * query.shape[3] ** -0.5) @ key.transpose(2, 3)
        found = scores.masked_fill(~is_token[:, None, None], -torch.inf).softmax(3) @ value
        asking = self.first_norm(asking + self.attended(found.transpose(1, 2).flatten(2)))
        return self.second_norm(asking + self.narrow(functional.gelu(self.widen(asking))))


class Network(nn.Module):
    """Its `state_dict` holds only what is trained. Of a deeper model it takes the lower layers."""

    def __init__(self, weights: Path, precision: torch.dtype) -> None:
        super().__init__()
        pretrained = {name: values.to(precision) for name, values in load_file(weights).items()}
        self.words, self.places, self.sides = (
            pretrained[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        self.norm = Norm(pretrained, "embeddings")
        self.marks = nn.Parameter(torch.zeros(MARKS, WIDTH))
        self.layers = nn.ModuleList(Layer(pretrained, f"encoder.layer.{number}") for number in range(LAYERS))
        self.head = nn.Linear(2 * PARTS * WIDTH, len(CLASSES))
        nn.init.zeros_(self.head.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        """The logarithm of each class's chance."""
        ids, sides, _, marks = tokens.clamp(min=0).unbind(2)
        is_token, in_part = tokens[..., 0] >= 0, tokens[:, None, :, 2] == torch.arange(PARTS)[:, None]
        states = self.norm(self.words[ids] + self.places[: ids.shape[1]] + self.sides[sides])
        states = states + functional.embedding(marks, self.marks).to(states.dtype)
        *lower, last = self.layers
        for layer in lower:
            states = layer(states, states, is_token)
        parts = last((in_part / in_part.sum(2, keepdim=True)).to(states.dtype) @ states, states, is_token).float()
        features = torch.cat([parts, parts * parts[:, FIRST_OF_TARGET:].mean(1, keepdim=True)], 1).flatten(1)
        return functional.log_softmax(self.head(functional.dropout(features, DROPOUT, self.training)), 1)


def padded(batch: Sequence[Tokens]) -> Tensor:
    """To one of a few lengths, since each new shape costs a compilation."""
    table = nn.utils.rnn.pad_sequence([torch.from_numpy(tokens.T) for tokens in batch], True, -1)
    return functional.pad(table, (0, 0, 0, -table.shape[1] % 4), value=-1)
