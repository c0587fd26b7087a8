"""A made-up store with a million finished suggestions."""

import sqlite3
from contextlib import closing
from pathlib import Path

from storage.opening import open_store
from storage.schema import VERSION

STORED = 1_000_000
WORKLIST = "User:TestBot/Worklist"
PLACEMENT = '{"start": 0, "end": 5, "replacement": "", "section": 0, "heading": "", "highlight": [0, 5], "size": 1}'

# Five years of finished rows, with their history and a month's clicks. The newest is over a month old.
OLD_ROWS = f"""
INSERT INTO wikis (id, name, address) VALUES (1, 'bench', '');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {STORED}),
    dated(i, t) AS (SELECT i, datetime('now', '-40 days', '-' || (({STORED} - i) * 150) || ' seconds') FROM n)
INSERT INTO proposals (wiki_id, source, target, source_page, target_page, status, reason, changed_by, kind,
    proposed_at, changed_at, posted_at, venue, page, anchor, context, why, placement, evidence, linked_revision, acts)
SELECT 1, 'Old source ' || (i % 200000), 'Old target ' || i, 100000 + i % 200000, 100000 + i,
    CASE WHEN i % 10 < 6 THEN 'accepted' WHEN i % 10 < 9 THEN 'declined' ELSE 'expired' END, '', '', 'clickstream',
    t, t, t, '{WORKLIST}', '{WORKLIST}', 'words', hex(zeroblob(80)), hex(zeroblob(40)), '{PLACEMENT}', '{{}}',
    CASE WHEN i % 10 < 6 THEN i END,
    CASE WHEN i % 10 < 9 THEN json_object(iif(i % 10 < 6, 'link', 'decline'), json_array('', t, i)) END FROM dated;
INSERT INTO changes (proposal_id, changed_at, status, changed_by, reason) SELECT id, changed_at, status, '', ''
    FROM proposals;
INSERT INTO clicks SELECT id, '2020-01', 10 + id % 500 FROM proposals WHERE status = 'accepted';
INSERT INTO counted_months SELECT 1, month, SUM(clicks) FROM clicks GROUP BY month;
INSERT INTO venue_clicks (wiki_id, venue, month, clicks) SELECT 1, '{WORKLIST}', month, clicks FROM counted_months;
"""


def large_store(scratch: Path) -> Path:
    kept, draft = scratch / f"store-{VERSION}-{STORED}.sqlite", scratch / "draft.sqlite"
    if not kept.exists():
        draft.unlink(missing_ok=True)
        with open_store(str(draft), "create"), closing(sqlite3.connect(draft)) as store:
            store.executescript(f"BEGIN; {OLD_ROWS} COMMIT;")
        draft.rename(kept)
    return kept
