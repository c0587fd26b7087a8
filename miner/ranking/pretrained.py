"""Finds the one pretrained model that the adapters fit: in the operator's folder, in the cache or on the model hub."""

import hashlib
import logging
import os
from functools import partial
from pathlib import Path

from config.errors import InputError, SettingsError, TemporaryError
from config.settings import on_toolforge
from miner.files.cache import Cache

log = logging.getLogger(__name__)

MODEL, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
CHECKSUMS = {
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}


def model_folder(name: str, cache_dir: Path) -> Path:
    """`name` is "auto", the model's name or a folder. What is damaged in the cache is fetched again."""
    if name in ("auto", MODEL):
        cache, download = Cache(cache_dir / "encoders"), partial(_download, cache_dir)
        if not _unsound_file(folder := cache.get(REVISION, "files", download)):
            return folder
        log.warning("The encoder in the cache is damaged")
        cache.remove(REVISION)
        folder = cache.get(REVISION, "files", download)
    elif not os.path.isdir(folder := Path(os.path.expanduser(name))):  # noqa: PTH111, PTH112 - these never raise.
        raise SettingsError(f'encoder: {name} is not a folder. Use "auto", "none" or a folder that holds {MODEL}')
    if file := _unsound_file(folder):
        raise InputError(folder / file, f"it is missing, damaged, or not that of {MODEL} at revision {REVISION}")
    return folder


def _unsound_file(folder: Path) -> str | None:
    for name, checksum in CHECKSUMS.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                    return name
        except OSError:
            return name
    return None


def _download(cache_dir: Path, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if on_toolforge():  # The hub's library writes to the home folder, which is the checkout there.
        os.environ.setdefault("HF_HOME", str(cache_dir / "hub"))
    from huggingface_hub import hf_hub_download

    log.info("Fetching the encoder %s from the model hub", MODEL)
    try:
        for file in CHECKSUMS:
            # Forced, since a copy in the library's own cache may be damaged too.
            hf_hub_download(MODEL, file, revision=REVISION, local_dir=folder, force_download=True)
    except Exception as error:  # noqa: BLE001 - the library raises many kinds, and all mean the same here.
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise TemporaryError(f"the encoder {MODEL} is out of reach: {cause}") from None
