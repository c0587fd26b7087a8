"""Works out which suggestions of a post one reply refuses. Where that is in doubt, it refuses none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.venues.marks import EDGES, LONGEST_COMMENT, SENTENCE_END, SIGNS, Comment, Mark, MarkReader
from bot.venues.wording import whole
from bot.venues.worklist.inert import inert
from bot.venues.worklist.rows import Row
from miner.wikitext.links import LINK
from miner.wikitext.site import split_qualifier
from storage.records import Key

FIRST_NAME = 0xE000
NAME = "[\ue000-\uf8ff]"
"""While a reply is read, one private character stands for each name in it."""
QUOTES = "\"'“”‘’„«»「」"
SHORTEST_HINT = 4


class Reading(NamedTuple):
    marks: list[tuple[Key, Comment]]
    named: set[Key]
    clear: set[Key]
    """The rows that it refuses or approves of."""
    unclear: set[Key]
    """Those that it may have been meant to refuse."""


class _Clause(NamedTuple):
    text: str
    sentence: int
    named: set[Key]
    about: set[Key]
    """The rows that it says something of. In "Otter is explained under Basalt" that is Otter."""
    mark: Mark | None
    approves: bool
    aside: bool
    """Whether it asks, or turns against what came before."""


class Post:
    """A reply may call a suggestion by its target, with or without a qualifier, by its words, or by its order."""

    def __init__(self, reader: MarkReader, rows: Sequence[Row]) -> None:
        self._reader, self._wording = reader, reader.wording
        self._keys = [row.key for row in rows]
        self._names: dict[str, set[Key]] = {}
        for proposal in filter(None, (row.proposal("") for row in rows)):
            target = proposal.pair.target
            for name in filter(None, (target, split_qualifier(target)[0], proposal.suggestion.mention.anchor)):
                self._names.setdefault(name.lower(), set()).add(proposal.key)

    def read(self, text: str, signer: str, inherited: set[Key], *, answers_the_bot: bool) -> Reading:
        """`inherited` are the rows that the comment above it names."""
        comment = self._reader.comment(text, answers_the_bot)._replace(signer=signer, marks=1)
        clauses = list(self._clauses(text[:LONGEST_COMMENT], answers_the_bot))
        named = {key for clause in clauses for key in clause.named}
        everything = inherited or set(self._keys)
        marks, in_doubt = [], False
        for at, clause in enumerate(clauses):
            if clause.mark:
                whole_reply = set() if named or self._is_qualified(clauses, at, len(everything)) else everything
                keys = clause.about or self._subject(clauses, at) or whole_reply
                keys = set() if clause.mark is Mark.NOT_DONE and self._is_taken_back(clauses, at) else keys
                fault = self._wording.fault(" ".join(one.text for one in _statement(clauses, at))) or comment.fault
                made = comment._replace(mark=clause.mark, fault=fault, general=not (named or inherited))
                marks += [(key, made) for key in keys]
                in_doubt |= not keys and clause.mark is Mark.NOT_DONE
        marks += [(key, comment) for key in named or everything if comment.mark is Mark.CLOSED]
        words = " ".join(clause.text for clause in clauses)
        clear = {key for key, _ in marks} | {key for clause in clauses if clause.approves for key in clause.about}
        if not (marks or named or in_doubt or self._wording.is_courtesy(words)) and answers_the_bot:
            in_doubt = not self._wording.is_harmless(words)
            clear = set() if in_doubt else everything
        doubtful = everything if in_doubt else named if answers_the_bot else set()
        return Reading(marks, named, clear, doubtful - clear)

    def _subject(self, clauses: Sequence[_Clause], at: int) -> set[Key]:
        """What a mark that names nothing is about: "No, Otter is explained", or "Basalt? No"."""
        if clauses[at].named:
            return set()
        undecided = [one for one in clauses if one.named and not (one.mark or one.approves)]
        after = next((one for one in clauses[at + 1 :] if one.named or one.mark), None)
        if after in undecided and after and not after.aside:
            is_sure = after.sentence == clauses[at].sentence or len(undecided) == 1
            is_praised = any(one.approves for one in _statement(clauses, clauses.index(after)))
            return after.about if is_sure and not is_praised else set()
        is_answered = at and undecided == [clauses[at - 1]] and not self._wording.has(clauses[at].text, "part")
        return clauses[at - 1].about if is_answered else set()

    def _is_taken_back(self, clauses: Sequence[_Clause], at: int) -> bool:
        """In its own sentence: "Basalt: no, or not yet". Praise for the other rows takes nothing back."""
        has, sentence = self._wording.has, clauses[at].sentence
        rest = (one for one in _statement(clauses, at)[1:] if one.sentence == sentence and not has(one.text, "part"))
        return any(one.approves or has(one.text, "doubt") for one in rest)

    def _is_qualified(self, clauses: Sequence[_Clause], at: int, rows: int) -> bool:
        """Whether a mark may be meant for only some rows, or for none: "No, but…", "No to the bird one"."""
        text, wording = " ".join(clause.text for clause in clauses), self._wording
        is_refusal = clauses[at].mark is Mark.NOT_DONE
        is_asked = any(one.text.endswith("?") for one in clauses[:at])
        turns = any(wording.has(one.text, "contrast") for one in clauses[at + 1 :])
        if is_asked or turns or wording.has(text, "doubt") or (is_refusal and any(one.approves for one in clauses)):
            return True
        hints = {word for name in self._names for word in name.split() if len(word) >= SHORTEST_HINT}
        others = [
            whole(hints, r"\w{0,2}"),
            wording.pattern("part"),
            rf"{whole(wording.ordinals)}(?! {wording.pattern('place')})",
            r"(?<!\w)[1-9](?!\w)",
            rf"(?:{wording.pattern('not_done', 'no')}|{SIGNS[Mark.NOT_DONE]}) {wording.pattern('about')}",
        ]
        return rows > 1 and bool(re.search("|".join(others), text, re.IGNORECASE))

    def _clauses(self, wikitext: str, answers_the_bot: bool) -> Iterator[_Clause]:
        wording = self._wording
        text, names = self._with_names_coded(wikitext)
        text = re.sub(rf" {wording.pattern('about')} {wording.pattern('all')}", "", text, flags=re.IGNORECASE)
        because = whole(set(wording.words("because")) - set(wording.words("about")))
        ends = rf"[,、，]|\s[-–—]\s|(?={wording.pattern('contrast')})|\s{because}|\s{wording.pattern('and')}\s"
        sentences = (part for sentence in SENTENCE_END.split(text) for part in re.split(r"(?<=[?？])", sentence))
        for number, sentence in enumerate(sentences):
            parts = (part.strip(EDGES + ".!。；") for part in re.split(ends, sentence, flags=re.IGNORECASE))
            for part in _with_lists_joined([part for part in parts if part]):
                yield self._clause(part, number, names, answers_the_bot)

    def _clause(self, text: str, sentence: int, names: dict[str, set[Key]], answers_the_bot: bool) -> _Clause:
        wording = self._wording
        said, turns = re.subn(rf"^{wording.pattern('contrast')}", "", text, flags=re.IGNORECASE)
        before, subject, after = (part.strip(EDGES) for part in [*re.split(f"({NAME}+)", said, maxsplit=1), "", ""][:3])
        after = re.sub(rf"^{wording.pattern('verb')} ?", "", after, flags=re.IGNORECASE)
        refusals = [wording.not_done, *[wording.no] * answers_the_bot]
        opens = any(one.fullmatch(before) for one in refusals) or wording.done.fullmatch(before)
        sides = [before, after if subject else ""]
        refuses = SIGNS[Mark.NOT_DONE] in said or any(one.match(side) for one in refusals for side in sides)
        is_done = SIGNS[Mark.DONE] in said or any(map(wording.done.match, sides))
        approves = is_done or wording.approves(said.removeprefix(before) if opens else said)
        is_marked = any(one.match(after) for one in (*refusals, wording.done)) and not wording.has(before, "negating")
        is_marked |= SIGNS[Mark.NOT_DONE] in before
        is_subject = not before or opens or is_marked or wording.fault(said) or (approves and not refuses)
        about = {key for name in subject for key in names.get(name, ())} if is_subject else set()
        named = {key for name in re.findall(NAME, said) for key in names.get(name, ())}
        if refuses and approves:
            return _Clause(text, sentence, named, set(), None, approves=False, aside=True)
        mark = Mark.NOT_DONE if refuses else Mark.DONE if is_done else None
        return _Clause(text, sentence, named, about, mark, approves, bool(turns) or text.endswith(("?", "？")))

    def _with_names_coded(self, wikitext: str) -> tuple[str, dict[str, set[Key]]]:
        """The plain text, in which the names of a list such as "to the first and Basalt" stand side by side."""
        wording, names = self._wording, dict[str, set[Key]]()

        def coded(keys: set[Key]) -> str:
            names[name := chr(FIRST_NAME + len(names))] = keys
            return name

        def by_name(found: re.Match[str]) -> str:
            name = max((one for one in self._names if found[0].lower().startswith(one)), key=len, default="")
            return coded(self._names[name]) if name else found[0]

        def by_order(found: re.Match[str]) -> str:
            at = wording.ordinals.get(found[1].lower(), len(self._keys))
            return coded({self._keys[at]}) if at < len(self._keys) else found[0]

        def title(link: re.Match[str]) -> str:
            name = link[1].replace("_", " ").strip(": ")
            return inert(name) if name.lower() in self._names else link[0]

        text = re.sub(NAME, "", self._reader.plain(LINK.sub(title, wikitext), SIGNS))
        text = re.sub(whole(self._names, "(?:e?s)?"), by_name, text, flags=re.IGNORECASE)
        then = rf"\s*(?:$|[^\w\s]|{wording.pattern('verb', 'and', 'no', 'approving', 'negating')})"
        ordinal = rf"({whole(wording.ordinals)})(?: {wording.pattern('suggestion')})?(?={then})"
        text = re.sub(ordinal, by_order, text, flags=re.IGNORECASE)
        around = rf"(?:{wording.pattern('about')} )?(?:{wording.pattern('article')} )?[{QUOTES}]?({NAME})[{QUOTES}]?"
        text = re.sub(around, r"\1", text, flags=re.IGNORECASE)
        return re.sub(rf"(?<={NAME}) ?{wording.pattern('and')} ?(?={NAME})", "", text, flags=re.IGNORECASE), names


def _with_lists_joined(parts: Sequence[str]) -> list[str]:
    """Names between commas go on from a clause that ends in one, or else belong to the next."""
    joined: list[str] = []
    for part in parts:
        is_list, follows_list = (re.fullmatch(f"{NAME}+", one) for one in (part, joined[-1] if joined else ""))
        if follows_list or (is_list and joined and re.match(NAME, joined[-1][-1])):
            joined[-1] += part if re.match(NAME, part) else f" {part}"
        else:
            joined.append(part)
    return joined


def _statement(clauses: Sequence[_Clause], at: int) -> list[_Clause]:
    """A clause, with those after it that name nothing."""
    end = next((after for after in range(at + 1, len(clauses)) if clauses[after].named), len(clauses))
    return list(clauses[at:end])
