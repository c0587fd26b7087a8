import pytest

ARTICLES = ["other-search Otter external 5000", "Otter Kelp other 60", "Otter River link 400"]


def main_page_rows(title, views, searches):
    return [
        f"other-empty {title} external {views}",
        f"Otter {title} other 500",
        f"River {title} link 100",
        f"{title} Featured link 300",
        *(f"{title} Sought_{number} other 20" for number in range(searches)),
    ]


@pytest.mark.parametrize(
    ("title", "views", "searches", "given"),
    [
        ("Main_Page", 1000, 1, None),
        ("Pagina_principale", 1000, 1, "Pagina principale"),
        ("メインページ", 3000, 30, None),
        ("Wikipédia:Accueil_principal", 5_000_000, 1, None),
        ("Hauptseite", 3000, 30, "Wikipedia:Hauptseite"),
    ],
)
def test_the_main_page_is_no_source_target_or_way(write, mined, title, views, searches, given):
    assert list(mined(write(ARTICLES + main_page_rows(title, views, searches)), main_page=given)) == [("Otter", "Kelp")]


@pytest.mark.parametrize("entry", ["other-search Hit external 5000000", "other-empty Hit external 9000"])
def test_a_popular_article_is_not_taken_for_the_main_page(write, mined, entry):
    assert ("Hit", "Sequel") in mined(write([*ARTICLES, entry, "Hit Sequel other 90"]))


def test_the_mark_for_an_unknown_title_is_no_page(write, mined):
    assert list(mined(write([*ARTICLES, "Otter - other 900", "Otter Hyphen-minus other 900"]))) == [("Otter", "Kelp")]


def test_the_news_is_discounted_except_from_the_page_that_most_of_its_readers_left(write, mined):
    everywhere = [f"Page_{number} News other 100" for number in range(40)]
    pairs = mined(write([*ARTICLES, *everywhere, "Background News other 3000"]))
    assert [(pair, row["demand"]) for pair, row in pairs.items()][:2] == [
        (("Background", "News"), 3000),
        (("Otter", "Kelp"), 60),
    ]
    assert pairs["Page 0", "News"]["unlinked"] == 100


def test_a_page_that_everything_links_to_is_discounted(write, mined):
    hub = [f"Page_{number} Country link 10" for number in range(399)]
    pairs = mined(write(["A B link 200", "B Country link 100", "B Village link 100", *hub]))
    assert (pairs["A", "Village"]["demand"], pairs["A", "Country"]["demand"]) == (100, 50)


def test_a_transition_that_nearly_every_viewer_makes_is_discounted(write, mined):
    rows = [
        "other-empty Script external 1000",
        "Script X other 1000",
        "other-search Read external 9000",
        "Read Y other 600",
    ]
    assert [row["demand"] for row in mined(write(rows)).values()] == [600, 500]
