import lxml.html
import pytest

from bot.output.pages import render_page
from bot.output.plots import plot
from bot.output.tables import Column, Link, Table, print_report

ODD_TITLE = "[bold]<script>x</script> $1 and $2 :smile: 東京"


def render(*parts):
    return lxml.html.fromstring(render_page(ODD_TITLE, "", parts))


def curve(axes):
    axes.loglog([1, 1000], [0.001, 1], "o-", label=ODD_TITLE)
    axes.legend()


def test_wiki_text_is_printed_as_it_is_but_for_control_characters(capsys):
    print_report(Table("Pages", [Column("Title")], [[ODD_TITLE], ["red\x1b[31m\u202e"]]), ODD_TITLE)
    printed = capsys.readouterr().out
    assert printed.count(ODD_TITLE) == 2
    assert "\x1b" not in printed and "\u202e" not in printed


def test_a_piped_row_stays_on_one_line(capsys):
    print_report(Table("", [Column("Words"), Column("Share", ".1%")], [["word " * 100, 0.25]]))
    assert capsys.readouterr().out.splitlines()[-1].split() == ["word"] * 100 + ["25.0%"]


@pytest.mark.parametrize(("cell", "shown"), [(1234, "1,234"), (None, "–"), (float("nan"), "–"), ("n/a", "n/a")])
def test_cells_of_a_number_column(cell, shown):
    assert Column("Count", ",").show(cell) == shown


def test_wiki_text_stays_text_in_a_page_and_only_web_addresses_are_linked():
    rows = [[ODD_TITLE], [Link("Otter", "https://wiki.example/Otter")], [Link("Stoat", "javascript:x")]]
    page = render(Table("Pages", [Column("Title")], rows))
    assert not page.xpath("//script")
    assert page.findtext(".//h1") == ODD_TITLE
    assert [cell.text_content() for cell in page.iter("td")] == [ODD_TITLE, "Otter", "Stoat"]
    assert page.xpath("//a/@href") == ["https://wiki.example/Otter"]


def test_plots_repeat_keep_their_text_and_share_no_ids():
    first, second = plot("One", "", curve), plot("Two", "", curve)
    assert first == plot("One", "", curve)
    page = render([first, second])
    assert {ODD_TITLE, "1,000", "0.001"} <= set(page.xpath("//text/text()"))
    ids = page.xpath("//@id")
    assert ids and len(ids) == len(set(ids))


def test_no_table_is_cut_off_on_a_phone(tab):
    cells = [Link("Llanfairpwllgwyngyll" * 3, "https://wiki.example/L"), "A sentence of some words. " * 4, *[1e6] * 6]
    columns = [Column("Article"), Column("Evidence"), *[Column("No slower than humans", ",")] * 6]
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.set_content(render_page("", "", [Table("", columns[:count], [cells[:count]]) for count in (2, 3, 4, 8)]))
    assert tab.locator(".scroll").evaluate_all("all => all.map((one) => one.scrollWidth - one.clientWidth)") == [0] * 4
    assert tab.locator("table").last.locator("td").nth(1).bounding_box()["width"] > 250
