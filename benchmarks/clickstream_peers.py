"""The clickstream job as an analyst would script it: clickstream_peers duckdb|pandas|inflate FILE LIMIT."""

import csv
import sys

# Without the cuts at a share of 2% and at 5 readers, the join of two clicks doesn't fit in memory.
QUERY = """
    with visits as (select target as page, sum(clicks) as views from month group by page),
    links as materialized (select source, target, clicks from month where kind = 'link'),
    onward as (
        select source as middle, target, clicks / views as share
        from links join visits on page = source
        where clicks >= 0.02 * views
    ),
    two_clicks as (
        select links.source, onward.target, sum(clicks * share) as readers
        from links join onward on links.target = middle
        where clicks * share >= 5 and links.source != onward.target
        group by links.source, onward.target
    ),
    wanted as (
        select source, target, readers from two_clicks anti join links using (source, target)
        union all
        select source, target, clicks from month where kind = 'other'
    )
    select source, target, sum(readers) as demand from wanted group by source, target order by demand desc limit $limit
"""
COLUMNS = {"source": "varchar", "target": "varchar", "kind": "varchar", "clicks": "integer"}


def with_duckdb(file: str, limit: int) -> None:
    """Unlinked transitions and two-click flows."""
    import duckdb

    database = duckdb.connect(config={"preserve_insertion_order": False})
    database.execute(
        "create table month as select * from read_csv($file, columns = $columns, sep = '\t', quote = '', "
        "escape = '', header = false, auto_detect = false)",
        {"file": file, "columns": COLUMNS},
    )
    csv.writer(sys.stdout).writerows(database.execute(QUERY, {"limit": limit}).fetchall())


def with_pandas(file: str, limit: int) -> None:
    """Unlinked transitions only."""
    import pandas

    month = pandas.read_table(file, names=list(COLUMNS), quoting=csv.QUOTE_NONE, na_filter=False)
    views = month.groupby("target", sort=False)["clicks"].sum().rename("views")
    month.query("kind == 'other'").nlargest(limit, "clicks").join(views, on="source").to_csv(sys.stdout)


def inflate(file: str, _limit: int) -> None:
    """What no reader of the file can go below."""
    from xopen import xopen

    with xopen(file, "rb", threads=0, format="gz") as text:
        print(sum(map(len, iter(lambda: text.read(1 << 20), b""))))


if __name__ == "__main__":
    {"duckdb": with_duckdb, "pandas": with_pandas, "inflate": inflate}[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
