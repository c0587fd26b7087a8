"""What every group of settings shares."""

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """A field's docstring is its description in `init`'s file and in the docs."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)
