"""Takes the network through examples."""

import copy
import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from benchmarks.reader.examples import CLASSES_OF, Example
from benchmarks.reader.network import Network, padded
from miner.encoder.pretrained import TOKENIZER, WEIGHTS
from miner.encoder.tokens import Layout
from miner.encoder.transformer import CLASSES

log = logging.getLogger(__name__)

BATCH, SORTED_AT_ONCE = 32, 1_024
WARM_UP = 40
HEAD_RATE = 0.15
"""The head has many inputs, so a step of the adapters' size would jolt it."""
AVERAGED_STEPS = 120


class Trainer:
    """It reads with, and saves, a moving average of the weights, which is as steady in mid-training as at the end."""

    def __init__(self, model: Path, precision: torch.dtype = torch.bfloat16) -> None:
        torch.manual_seed(0)
        self.network, self.layout = Network(model / WEIGHTS, precision), Layout(model / TOKENIZER)
        adapters = [self.network.marks, *self.network.layers.parameters()]
        groups = [{"params": adapters, "share": 1}, {"params": self.network.head.parameters(), "share": HEAD_RATE}]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self._shuffler, self._steps = random.Random(0), 0
        self._average = copy.deepcopy(self.network).eval().requires_grad_(False)

    def learn(self, examples: Sequence[Example], first_rate: float, last_rate: float) -> None:
        """One pass, in random order."""
        rows = [(self.layout.tokens(it.sentence), [name in CLASSES_OF[it.kind] for name in CLASSES]) for it in examples]
        self._shuffler.shuffle(rows)
        batches = []
        for start in range(0, len(rows), SORTED_AT_ONCE):
            alike = sorted(rows[start : start + SORTED_AT_ONCE], key=lambda row: row[0].size)
            batches += [alike[at : at + BATCH] for at in range(0, len(alike), BATCH)]
        self._shuffler.shuffle(batches)
        began, total = time.process_time(), 0.0
        for batch, rate in zip(batches, np.linspace(first_rate, last_rate, len(batches)), strict=True):
            self._steps += 1
            for group in self._optimiser.param_groups:
                group["lr"] = float(rate) * group["share"] * min(self._steps / WARM_UP, 1)
            tokens, possible = zip(*batch, strict=True)
            loss = -self.network(padded(tokens)).masked_fill(~torch.tensor(possible), -torch.inf).logsumexp(1).sum()
            (loss / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
            self._optimiser.step()
            self._optimiser.zero_grad()
            for average, weight in zip(self._average.parameters(), self.network.parameters(), strict=True):
                average.lerp_(weight.detach(), 1 / min(self._steps, AVERAGED_STEPS))
            total += loss.item()
        log.info("%d examples, loss %.3f, %.0f CPU s", len(rows), total / len(rows), time.process_time() - began)

    def read(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        """Each class's chance."""
        tokens = [self.layout.tokens(example.sentence) for example in examples]
        order, chances = np.argsort([it.size for it in tokens]), np.zeros((len(tokens), len(CLASSES)), np.float32)
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            chances[batch] = self._average(padded([tokens[row] for row in batch])).exp().numpy()
        return chances

    def save(self, adapters: Path) -> None:
        save_file({name: values.half() for name, values in self._average.state_dict().items()}, adapters)

    def load(self, adapters: Path) -> None:
        for network in (self.network, self._average):
            network.load_state_dict(load_file(adapters))
