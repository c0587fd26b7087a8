"""Writes navigation games as the access log that a wiki would have kept, which knows nothing of their targets."""

from collections.abc import Sequence
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

from benchmarks.made_up_log import BROWSERS, HOST, START
from miner.traces.games import read_games
from miner.traces.logs.trees import game_trees


def write_replay(path: Path, games: Sequence[Path]) -> None:
    """Each game is one client. A back click makes no request, as in a browser."""
    views = game_trees(read_games(games))
    urls = ["/wiki/" + quote(title.replace(" ", "_")) for title in views["page"]]
    with path.open("w", encoding="ascii") as log:
        for number, (game, parent) in enumerate(views.select("client", "parent").rows()):
            time = datetime.fromtimestamp(START + 10 * number, UTC)
            referrer = "-" if parent is None else HOST + urls[parent]
            log.write(
                f"{ip_address('10.0.0.0') + game} - - [{time:%d/%b/%Y:%H:%M:%S %z}] "
                f'"GET {urls[number]} HTTP/1.1" 200 20000 "{referrer}" "{BROWSERS[0]}"\n'
            )
