"""Finds the pretrained model that the adapters fit: in the operator's folder, in the cache or on the model hub."""

import hashlib
import logging
import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError, SettingsError, TemporaryError
from config.settings import on_toolforge
from miner.files.cache import Cache

log = logging.getLogger(__name__)

TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"


class Pretrained(NamedTuple):
    name: str
    revision: str
    checksums: dict[str, str]
    adapters: Path


ENGLISH = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
    Path(__file__).with_name("adapters.safetensors"),
)
MULTILINGUAL = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    Path(__file__).with_name("adapters-multilingual.safetensors"),
)


def model_for(language: str) -> Pretrained:
    return ENGLISH if language.split("-")[0] in ("en", "simple") else MULTILINGUAL


def model_folder(model: Pretrained, name: str, cache_dir: Path) -> Path:
    """`name` is "auto", the model's name or a folder. What is damaged in the cache is fetched again."""
    if name in ("auto", model.name):
        cache, download = Cache(cache_dir / "encoders"), partial(_download, model, cache_dir)
        if not _unsound_file(model, folder := cache.get(model.revision, "files", download)):
            return folder
        log.warning("The encoder in the cache is damaged")
        cache.remove(model.revision)
        folder = cache.get(model.revision, "files", download)
    elif not os.path.isdir(folder := Path(os.path.expanduser(name))):  # noqa: PTH111, PTH112 - these never raise.
        raise SettingsError(f'encoder: {name} is not a folder. Use "auto", "none" or a folder with {model.name}')
    if file := _unsound_file(model, folder):
        raise InputError(folder / file, f"it is missing, damaged, or not from {model.name} at {model.revision}")
    return folder


def _unsound_file(model: Pretrained, folder: Path) -> str | None:
    for name, checksum in model.checksums.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                    return name
        except OSError:
            return name
    return None


def _download(model: Pretrained, cache_dir: Path, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if on_toolforge():  # The hub's library writes to the home folder, which is the checkout there.
        os.environ.setdefault("HF_HOME", str(cache_dir / "hub"))
    from huggingface_hub import hf_hub_download

    log.info("Fetching the encoder %s from the model hub", model.name)
    try:
        for file in model.checksums:
            # Forced, since a copy in the library's own cache may be damaged too.
            hf_hub_download(model.name, file, revision=model.revision, local_dir=folder, force_download=True)
    except Exception as error:  # noqa: BLE001 - the library raises many kinds, and all mean the same here.
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise TemporaryError(f"the encoder {model.name} is out of reach: {cause}") from None
