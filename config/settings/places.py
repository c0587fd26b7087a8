"""Where files go by default. On Toolforge only $TOOL_DATA_DIR outlives a job."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of the settings file and the store."""
    return Path(os.environ.get("TOOL_DATA_DIR", "."))


def cache() -> Path:
    return home() / "cache" if "TOOL_DATA_DIR" in os.environ else platformdirs.user_cache_path("desirelines")
