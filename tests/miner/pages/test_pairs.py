import pytest

from config.errors import InputError
from miner.pages.pairs import read_pairs


@pytest.mark.parametrize(
    "text",
    [
        "# Links\n\nZ%C3%BCrich\tBarre%2C_Vermont\nNull\t1987\n",
        "\ufeffZürich\tBarre, Vermont\r\n\t\r\nNull\t1987",
        'Later links,\nSource,Target\nZürich,"Barre, Vermont"\nNull,1987\n',
        "sep=;\nZürich;Barre, Vermont;\nNull; 1987;\n",
        ',Target,Source,Year\n0,"Barre, Vermont",Zürich,2020\n1,1987,Null,\n',
        "Zu\u0308rich\tBarre, Vermont\nNull\t1987\n",
        "Later links\nZürich\tBarre, Vermont\nNull\t1987\n",
    ],
)
def test_pairs_as_people_save_them(tmp_path, text):
    (tmp_path / "links").write_bytes(text.encode())
    assert read_pairs(tmp_path / "links").rows() == [("Zürich", "Barre, Vermont"), ("Null", "1987")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A\tB\nC", "cut off"),
        ("A\tB\tlink\t10\n", "--clickstream"),
        ("prev\tcurr\ttype\tn\nA\tB\tother\t10\n", "--clickstream"),
        ("A\nB\n", "found none"),
        ("A,B,C\n", "line 1"),
    ],
)
def test_other_files_are_refused(tmp_path, text, cause):
    (tmp_path / "links").write_text(text)
    with pytest.raises(InputError, match=f"links: .*{cause}"):
        read_pairs(tmp_path / "links")
