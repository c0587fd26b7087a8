"""What a clickstream file's name tells."""

import re
from pathlib import Path


def published_name(wiki_name: str, month: str) -> str:
    return f"clickstream-{wiki_name}-{month}.tsv.gz"


def month_of(file: Path) -> str | None:
    """Such as 2024-10. Until 2017 names were like 2016_02_en_clickstream.tsv."""
    found = re.search(r"(?<!\d)(20\d\d)[-_](0[1-9]|1[0-2])(?!\d)", file.name)
    return f"{found[1]}-{found[2]}" if found else None


def wiki_of(file: Path) -> str | None:
    found = re.match(r"clickstream-(\w+wiki)-", file.name)
    return found[1] if found else None
