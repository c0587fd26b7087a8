"""A made-up wiki whose readers want pages that their articles don't name."""

from tests.bot.run.harness import NAMES, Bot

UNMENTIONED, ORPHANS = "User:TestBot/Unmentioned", "User:TestBot/Orphans"
SHORE = "In spring many terns nest on its shore, where each tern feeds on sand eels."
CLIFFS = "The cliffs are made of grey rock and little else."
FOOT = "== References ==\n<references/>\n\n[[Category:Bays]]"


class WordlessBot(Bot):
    """Each bay's readers want a tern, which links the bay. `usual` has the pairs that are mentioned.

    A bay has no opening section, which the miner might choose for the sentence.
    """

    def __init__(self, wiki, sources=2, **defaults):
        super().__init__(
            wiki, sources, **{"unmentioned": True, "limit": 10, "ranker": "learned", "least_confidence": 0} | defaults
        )
        self.usual, self.pairs, texts = self.pairs, [], {}
        for name in NAMES[-sources:]:
            bay, tern = f"{name} Cove", f"{name}ling"
            self.pairs.append((bay, tern))
            texts[bay] = f"== Birds ==\n{SHORE}\n\n== Geology ==\n{CLIFFS}\n\n{FOOT}"
            texts[tern] = (
                f"The '''{tern}''' is a made-up tern. It feeds on sand eels, and nests at [[{bay}]] in spring."
            )
        wiki.add_pages(texts)
        wanted = [(*pair, "other", 900 - 5 * rank) for rank, pair in enumerate(self.pairs + self.usual)]
        self.month = self.clickstream("2020-01", wanted)

    def row(self, pair, title=UNMENTIONED):
        [line] = [line for line in self.wiki.text(title).split("\n") if f'data-target="{pair[1]}"' in line]
        return line
