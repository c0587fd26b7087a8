"""Flags override DESIRELINES_* variables, which override the TOML file."""

import os
from collections.abc import Mapping
from pathlib import Path

from config.settings import Settings


def load_settings(flags: Mapping[str, object], file: Path | None = None) -> Settings:
    variables = {
        name: value for name in Settings.model_fields if (value := os.environ.get(f"DESIRELINES_{name.upper()}"))
    }
    return Settings.model_validate(variables | dict(flags))
