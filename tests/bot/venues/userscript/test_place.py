from bot.venues.userscript.place import fingerprint

TEXT = "First. Otters hunt crabs by the salt marsh. Last.\nOtters sleep."


def place(text, anchor="Otters", after=0):
    start = text.index(anchor, after)
    return fingerprint(text, start, start + len(anchor))


def test_the_recipe_is_that_of_rows_already_posted():
    assert place(TEXT) == "7f65195a-1-1"


def test_other_sentences_and_other_links_do_not_matter():
    changed = TEXT.replace("First", "New start").replace("Last", "End")
    assert place(changed.replace("crabs", "[[crab]]s").replace("salt marsh", "[[Marsh|salt marsh]]")) == place(TEXT)


def test_the_sentence_and_the_place_in_it_do():
    assert place(TEXT.replace("crabs", "eels")) != place(TEXT) != place(TEXT, after=20)


def test_twin_sentences_are_told_apart():
    twins = "Otters hunt.\nOtters hunt."
    assert [place(twins, after=after)[-4:] for after in (0, 1)] == ["-1-2", "-2-2"]
