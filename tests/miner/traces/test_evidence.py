import pytest

from miner.traces.evidence import explain


@pytest.mark.parametrize(
    ("evidence", "kind", "readers", "why"),
    [
        ({"unlinked": 312.0}, "clickstream", 312, "312 readers a month went from here to Basalt without a link."),
        (
            {"paths": 1, "two_click": 7.5, "via": ["Lava", "Rock", "Tide"]},
            "paths",
            1,
            "1 reader passed through here on the way to Basalt. The usual detour is through Lava or Rock.",
        ),
        ({"indirect": 0.3}, "clickstream", 0.3, "Readers' clicks lead from here to Basalt in two or more steps."),
        (
            {"triangle": 451, "triangle_of": 1946, "baseline": 4599, "baseline_of": 91948, "via": ["Lava"]},
            "logs",
            451,
            "Of the readers who went from here to Lava, 23% (451 of 1,946) went on to Basalt, "
            "against 5% (4,599 of 91,948) of all its readers.",
        ),
        (
            {"simulated": 40},
            "simulated",
            0,
            "Simulated, not real readers: 40 automated searches for Basalt passed through here.",
        ),
    ],
)
def test_evidence_in_an_editors_words(evidence, kind, readers, why):
    assert explain(evidence, "Basalt", "en") == (kind, readers, why)


def test_a_language_without_texts_gets_english():
    assert explain({"paths": 2}, "{A}", "xx").why == "2 readers passed through here on their way to {A}."
