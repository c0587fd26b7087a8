"""Reads and writes the file of a trained ranker."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from bot.legacy.ranker import TreeRanker
from config.errors import InputError
from miner.files.opening import open_text
from miner.ranking.model import Model, Trained

MOST_CHARACTERS = 200_000_000
ANY_VERSION: TypeAdapter[Model | TreeRanker] = TypeAdapter(
    Annotated[Model | TreeRanker, Field(discriminator="version")]
)


def read_model(path: Path) -> Trained:
    with open_text(path) as stream:
        text = stream.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise InputError(path, "this is too large to be a ranker")
    try:
        return ANY_VERSION.validate_json(text)
    except ValidationError as error:
        raise InputError(path, _what_is_wrong(error)) from None


def _what_is_wrong(error: ValidationError) -> str:
    # A fault's place begins with the version.
    faults = {str(fault["loc"][1]) if fault["loc"][1:] else fault["type"]: fault for fault in error.errors()}
    if faults.keys() & {"json_invalid", "dict_type", "union_tag_not_found", "format"}:
        return "this is not a ranker that `desirelines train` wrote, or it is cut off"
    if "union_tag_invalid" in faults:
        return "this ranker is from another release of desirelines: upgrade, or train it again"
    place, fault = next(iter(faults.items()))
    return f"this ranker is damaged ({place}: {fault['msg']})"


def check_destination(path: Path) -> None:
    """Fails before the training does its work, and so that a mistyped name destroys nothing."""
    if not path.parent.is_dir():
        raise InputError(path, "its folder does not exist")
    if path.is_dir() or (path.exists() and path.stat().st_size):
        try:
            read_model(path)
        except InputError:
            raise InputError(path, "this exists and is not a ranker, so it is left alone: use another name") from None


def write_model(model: Model, path: Path) -> None:
    """A reader sees the old file or the new one, whole."""
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_text(model.model_dump_json(), encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from None
