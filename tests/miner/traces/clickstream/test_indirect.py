"""The pruned walk beside the random-walk estimate, solved exactly with dense algebra."""

import random

import numpy as np
import pytest

from miner.traces.clickstream import routes

PAGES = 400


@pytest.fixture(scope="module")
def wiki():
    """Made-up rows with heavy-tailed traffic, in which about a third of the views lead to a click."""
    rng = np.random.default_rng(7)
    entries = np.ceil(rng.lognormal(6, 1.5, PAGES))
    shares = rng.lognormal(0, 1.5, (PAGES, PAGES)) * (rng.random((PAGES, PAGES)) < 0.04)
    np.fill_diagonal(shares, 0)
    shares *= rng.uniform(0.1, 0.6, (PAGES, 1)) / shares.sum(axis=1, keepdims=True)
    clicks = np.floor(np.linalg.solve(np.eye(PAGES) - shares.T, entries)[:, None] * shares)
    rows = [f"other-search {page} external {count:.0f}" for page, count in enumerate(entries)]
    rows += [f"{source} {target} link {clicks[source, target]:.0f}" for source, target in np.argwhere(clicks)]

    views = entries + clicks.sum(axis=0)
    visits = np.linalg.inv(np.eye(PAGES) - clicks / views[:, None])
    # q(s,t) = visits(s,t) / visits(t,t) solves q(s,t) = Σ p(s,u)·q(u,t) with q(t,t) = 1.
    flows = views[:, None] * visits / visits.diagonal()
    exact = {(str(s), str(t)): flows[s, t] for s, t in np.argwhere(clicks == 0) if s != t}
    two_click_routes = ((clicks > 0).sum(axis=0) * (clicks > 0).sum(axis=1)).sum()
    return rows, exact, two_click_routes


def largest(flows, count):
    return sorted(flows, key=flows.get, reverse=True)[:count]


def flows_of(pairs):
    return {pair: row["indirect"] for pair, row in pairs.items()}


def prune_hard(monkeypatch, two_click_routes):
    """Scales every budget down, to where one two-click route in fifty is followed."""
    scale = 0.02 * two_click_routes / routes.BUDGETS[0]
    monkeypatch.setattr(routes, "BUDGETS", [int(budget * scale) for budget in routes.BUDGETS])
    monkeypatch.setattr(routes, "_PART_PAGES", 50)
    monkeypatch.setattr(routes, "MOST_PAIRS", int(routes.MOST_PAIRS * scale))


def test_a_small_file_is_within_two_percent_of_the_exact_flows(wiki, write, mined):
    rows, exact, _ = wiki
    found = flows_of(mined(write(rows), top=5000))
    assert largest(found, 20) == largest(exact, 20)
    assert [found[pair] for pair in largest(exact, 500)] == pytest.approx(
        [exact[pair] for pair in largest(exact, 500)], rel=0.02
    )


def test_the_top_survives_hard_pruning(wiki, write, mined, monkeypatch):
    rows, exact, two_click_routes = wiki
    prune_hard(monkeypatch, two_click_routes)
    found = flows_of(mined(write(rows)))
    assert len(found) < len(exact) / 100
    assert len(set(largest(found, 100)) & set(largest(exact, 100))) >= 95
    assert all(0.8 * exact[pair] < found[pair] for pair in largest(exact, 100))
    assert all(flow <= exact[pair] + 1e-3 for pair, flow in found.items())


@pytest.mark.parametrize(("option", "end"), [("sources", 0), ("targets", 1)])
def test_an_unpopular_page_is_not_pruned_when_asked_for(wiki, write, mined, monkeypatch, option, end):
    rows, exact, two_click_routes = wiki
    prune_hard(monkeypatch, two_click_routes)
    file = write(rows)
    listed = {pair[end] for pair in mined(file)}
    page = next(str(page) for page in range(PAGES) if str(page) not in listed)
    best = largest({pair: flow for pair, flow in exact.items() if pair[end] == page}, 3)
    found = flows_of(mined(file, **{option: [page]}))
    assert [found[pair] for pair in best] == pytest.approx([exact[pair] for pair in best], rel=0.05)


def test_the_order_of_the_rows_does_not_matter(wiki, write, mined, monkeypatch):
    rows, _, two_click_routes = wiki
    prune_hard(monkeypatch, two_click_routes)
    shuffled = random.Random(1).sample(rows, len(rows))
    assert list(mined(write(shuffled)).values()) == list(mined(write(rows)).values())


def test_readers_who_go_round_in_circles_arrive_once(write, mined):
    rows = ["other-search A external 100", "A B link 100", "B C link 300", "C B link 200"]
    assert flows_of(mined(write(rows))) == {("A", "C"): 100}
