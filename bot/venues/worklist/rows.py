"""A suggestion as one line of wikitext, and back. The user script is the only other reader of this markup.

The bot's part of a row is a span that holds its data, and a few fields of text. People may write after it, before it
or inside it. Both page formats name the fields alike, so one parser reads them.
"""

import html
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import groupby, starmap, takewhile
from typing import Any, NamedTuple
from urllib.parse import urlencode

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Tag, Text, Wikilink

from bot.legacy.worklist import is_first_format, readers_in_cell
from bot.venues.worklist.inert import attribute, inert, link
from config.messages import arrow, is_right_to_left, message, vocabulary
from miner.records import UNTITLED, Mention, Pair, Suggestion
from miner.wikitext.links import written_link
from miner.wikitext.markup import TEMPLATE_NAME
from miner.wikitext.site import Site
from storage.records import Key, Proposal, SeeAlso

CONTEXT_EACH_SIDE = 200
LONGEST_TITLE = 255
# Anyone can write on a row, and parsing hostile wikitext takes time out of all proportion to its length.
LONGEST_ROW, MOST_MARKUP = 20_000, 120
PROSE = ("context", "description", "why", "where", "quote", "ways")
"""The fields that change with the articles and the evidence. A row has their checksums up to the last that it has."""
OLDEST_FIELDS = 3
LONGEST_FIELD = 1500
"""In characters, with what a person has written into it. A longer one is not searched for the bot's words."""
BLANK_SUM = 'data-sum=""'
NO_WORDS = " \t\xa0'*:|→←·"
SUBTLE = "color:var(--color-subtle,#54595d)"

DATA_TAG = re.compile(r"<span\s(?=[^<>]*desirelines-row)[^<>]*+>", re.IGNORECASE)
ID = re.compile(r"([1-9][0-9]{0,14})-([0-9]{1,15})")
USUAL_ID = re.compile(f'<span class="desirelines-row" data-id="{ID.pattern}"')
SUM = re.compile(r'data-sum="\w*"')
USUAL_END = re.compile(r"</code></span>(?: \|\|)?")
MARKUP = re.compile(r"<(?!/)|\{\{|\[\[?")
STRIKE = re.compile(r"<(/?)(?:s|del|strike)(?:\s[^<>]*)?>", re.IGNORECASE)
STRIKE_END = re.compile(r"</(?:s|del|strike)\s*>", re.IGNORECASE)
LAYOUT_TAGS = ("b", "br", "code", "mark", "q", "small", "span")
LAYOUT = re.compile(rf"</?(?:{'|'.join(LAYOUT_TAGS)})\b[^<>]*>", re.IGNORECASE)
# What the bot puts between its fields. In the first format that includes a cell with the number of readers.
GLUE = re.compile(
    r"""(?:data-sort-value|align|style) *= *["'][^"']*["'](?: *\|[\s\d,.]*(?=\|\|))?|(?<!\S)[|*→←·]+|\|+$"""
)
PEOPLES_MARKUP = re.compile(r" ?(?:\{\{[^{}]*\}\}|\[\[[^\[\]]*\]\]|<!--[^<>]*-->)")
WORDS = re.compile(r"&#\d+;|\{\{|\}\}|\[\[|\]\]|<[^<>]*>|\w+|.")


class FieldText(NamedTuple):
    field: str
    """Empty for what people wrote between the fields."""
    text: str


@dataclass(frozen=True)
class Row:
    key: Key
    own: str
    """The line up to the end of the bot's part, as it stands on the page."""
    notes: str
    """The rest of the line, and any lines that belong to it."""

    def __str__(self) -> str:
        return self.own + self.notes

    @cached_property
    def intact(self) -> bool:
        """Whether the bot's part is as the bot wrote it, to the letter."""
        return _is_sealed(self.own)

    @property
    def untouched(self) -> bool:
        return self.intact and not self.notes.strip()

    @property
    def is_bare(self) -> bool:
        """Whether it lacks its sentence, as a finished row does."""
        return "desirelines-context" not in self.own and "desirelines-ways" not in self.own

    @property
    def inserted(self) -> str:
        """What people wrote before the bot's fields or between them."""
        return "" if self.intact else " ".join(text for field, text in self._pieces if not field)

    def proposal(self, venue: str) -> Proposal | None:
        """As much of it as the row tells, or None if its data are spoilt."""
        data, fields = self._data, {name: PEOPLES_MARKUP.sub("", text) for name, text in self._fields.items()}
        before, _, rest = fields.get("context", "").partition("<mark>")
        before, words, after = (html.unescape(part) for part in (before, *rest.partition("</mark>")[::2]))
        highlight = len(before), len(before + words)
        heading, search = (_within(tag, fields.get("where", "")) for tag in ("b", "code"))
        try:
            if max(len(data["source"]), len(data["target"])) > LONGEST_TITLE:
                return None
            replacement, context = data.get("replacement", ""), before + words + after
            mention = Mention(data["anchor"], 0, 0, replacement, context, highlight, int(data["section"]), heading)
            suggestion = Suggestion(
                data["source"],
                data["target"],
                mention,
                score=0,
                readers=int(readers_in_cell(self.own) or data.get("readers", "0")[:15]),
                why=html.unescape(fields.get("why", "")),
                description=html.unescape(fields.get("description", "")),
                quote=_within("q", fields.get("quote", "")),
            )
            return Proposal(self.key, suggestion, venue, data.get("place", ""), search, unmentioned="link" in data)
        except (KeyError, ValueError):
            return None

    def restored(self, site: Site, line: str, as_written: "AsWritten" = lambda _: None) -> "Row":
        """With `line` for the bot's part. What people wrote into the old part moves behind it, and a strike stays.

        None of the bot's old words go along, since the wiki may have removed them.
        """
        notes = _without_cells(self.notes) if is_first_format(self.own) else self.notes
        if self.intact:
            return Row(self.key, line, notes)
        label, visual = _edit_labels(site)
        paste = inert(self._data.get("replacement") or self._data.get("link", ""))
        usual = {"label": label, "visual": visual, "paste": paste}
        fresh = usual | Row(self.key, line, "")._fields
        sums = dict(zip(PROSE, self._data.get("fields", "").split("-"), strict=False))

        def own_words(field: str, text: str) -> str:
            is_other_label = field in ("label", "visual") and text != fresh[field]
            if not is_other_label and (field not in PROSE or _sum(fresh.get(field, "")) == sums.get(field)):
                return fresh.get(field, "")
            if (around := _around_insertion(text, sums.get(field, ""))) is not None:
                return around
            earlier = as_written(self.key)
            return (earlier._fields if earlier else fresh).get(field, "")

        changed = (piece for piece in self._pieces if _sum(piece.text) != sums.get(piece.field))
        written = (_peoples(field, text, own_words(field, text)) for field, text in changed)
        moved = "".join(f" {words}" for words in written if words)
        closers = STRIKE.findall(self.own)
        if closers.count("") > closers.count("/"):
            notes = STRIKE_END.sub("", notes, count=1)
        if self._is_struck(site):
            return Row(self.key, line.replace("<span", "<s><span", 1), f"</s>{moved}{notes}")
        return Row(self.key, line, moved + notes)

    def differs_from(self, line: str, *, in_texts: bool = False) -> bool:
        """In its texts, or else in its titles and words too, as the row's data tell."""
        names = ["fields"] if in_texts else ["fields", "anchor", "see-also-place", *Pair._fields]
        return any(self._data.get(name) != _data(line).get(name) for name in names)

    def lacks_words_of(self, line: str) -> bool:
        """Whether somebody has taken words out of its titles or texts, which were those of `line`."""
        if self.intact:
            return False
        fields, data = Row(self.key, line, "")._fields, _data(line)
        # The later fields are missing from older rows, and change with their translation.
        sums = dict(zip(PROSE, self._data.get("fields", "").split("-"), strict=False))
        later = [name for name in PROSE[OLDEST_FIELDS:] if sums.get(name) == _sum(fields.get(name, ""))]
        texts = " ".join(fields.get(name, "") for name in (*PROSE[:OLDEST_FIELDS], *later))
        return bool(_words(texts) - _words(self.own)) or any(
            data[name] not in html.unescape(DATA_TAG.sub("", self.own))
            for name in Pair._fields
            if link(data[name]) in line
        )

    def converted(self, site: Site) -> "Row":
        """A worklist's row in the current format, without asking the store. A spoilt one stays as it is."""
        proposal = self.proposal("") if is_first_format(self.own) else None
        return self.restored(site, table_row(site, proposal)) if proposal else self

    def _is_struck(self, site: Site) -> bool:
        templates = set(vocabulary(site.language, "strike_templates"))
        used = {name.strip().lower() for name in TEMPLATE_NAME.findall(self.own)}
        return bool(STRIKE.search(self.own) or "line-through" in "".join(LAYOUT.findall(self.own)) or used & templates)

    @cached_property
    def _data(self) -> dict[str, str]:
        return _data(self.own)

    @cached_property
    def _pieces(self) -> list[FieldText]:
        titles = [html.unescape(link(self._data.get(name, ""))) for name in ("source", "target")]
        found = _walk(_parse(STRIKE.sub("", self.own)), "", titles)
        joined = (
            FieldText(field, "".join(text for _, text in run)) for field, run in groupby(found, lambda one: one[0])
        )
        return [piece for piece in joined if piece.field or html.unescape(piece.text).strip(NO_WORDS)]

    @cached_property
    def _fields(self) -> dict[str, str]:
        return dict(reversed(self._pieces))


AsWritten = Callable[[Key], Row | None]
"""Finds a row in the bot's last version of its page."""


# Reading


def read_row(line: str, following: str = "") -> Row | None:
    """`following` is the lines below that belong to it, each with the line break before it."""
    found = _key_and_end(line) if "desirelines-row" in line else None
    return found and Row(found[0], line[: found[1]], line[found[1] :] + following)


@lru_cache(maxsize=4096)  # a page's history repeats its lines
def _key_and_end(line: str) -> tuple[Key, int] | None:
    usual = USUAL_END.search(line, 0, LONGEST_ROW)
    own = line[: usual.end()] if usual and _is_sealed(line[: usual.end()]) else ""
    # Nearly every row is as the bot wrote it, and parsing thousands takes seconds.
    ids = USUAL_ID.search(own) or ID.fullmatch(_data(line).get("id", ""))
    if not ids:
        return None
    key = Key(int(ids[1]), int(ids[2]))
    if own:
        return key, len(own)
    at = end = 0
    # A strike may cross the bot's tags. Spaces in its place keep the offsets.
    for node in _parse(STRIKE.sub(lambda tag: " " * len(tag[0]), line)):
        at += len(str(node))
        if re.search(f"desirelines-(?:row|edit|{'|'.join(PROSE)})", str(node)):
            end = at
    cell = re.match(r" ?\|\|", line[end:])
    return key, min(end + (cell.end() if cell else 0), len(line))


def _data(line: str) -> dict[str, str]:
    tag = DATA_TAG.search(line, 0, LONGEST_ROW)
    span = _parse(tag[0])[0] if tag else None
    found = _attributes(span) if isinstance(span, Tag) else {}
    return {name.removeprefix("data-"): html.unescape(value) for name, value in found.items()}


def _within(tag: str, text: str) -> str:
    return html.unescape(text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0])


def _parse(text: str) -> list[Any]:
    """The nodes of the text, with any span closed that was left open. What lies past the limits is plain text."""
    starts = [found.start() for found in MARKUP.finditer(text, 0, LONGEST_ROW)]
    end = starts[MOST_MARKUP] if len(starts) > MOST_MARKUP else LONGEST_ROW
    unclosed = 0 if text[end:] else text.lower().count("<span") - text.lower().count("</span")
    nodes = mwparserfromhell.parse(text[:end] + "</span>" * unclosed, skip_style_tags=True).nodes
    return [*nodes, Text(text[end:])]


def _attributes(tag: Any) -> dict[str, str]:
    return {str(one.name).strip().lower(): str(one.value or "") for one in tag.attributes}


def _walk(nodes: list[Any], field: str, titles: list[str]) -> Iterator[FieldText]:
    """Sorts a row's text by the field that it stands in. The bot's own tags and links give nothing."""
    for node in nodes:
        name = str(node.tag).lower() if isinstance(node, Tag) else ""
        if field in PROSE and not (name and _field(node)):
            yield FieldText(field, str(node))
        elif name in LAYOUT_TAGS and (inner := _field(node) or (field == "edit" and name == "code" and "paste")):
            yield from _walk(node.contents.nodes, "" if inner == "row" else inner, titles)
        elif name in LAYOUT_TAGS and (name == "br" or _holds_own(node, titles)):
            yield from _walk(node.contents.nodes, field, titles)
        elif field == "edit" and isinstance(node, ExternalLink):
            yield FieldText("visual" if "veaction=" in node.url else "label", str(node.title or ""))
        elif field == "edit" and isinstance(node, Wikilink) and node.title.startswith("Special:EditPage/"):
            yield FieldText("label", str(node.text or ""))
        elif field == "paste":
            yield FieldText(field, str(node))
        elif isinstance(node, Text):
            yield FieldText("", _without_glue(str(node)))
        elif html.unescape(str(node)) not in titles:
            yield FieldText("", str(node))


def _field(tag: Any) -> str:
    named = re.search(rf"desirelines-(row|edit|{'|'.join(PROSE)})\b", _attributes(tag).get("class", ""))
    return named[1] if named else ""


def _holds_own(tag: Any, titles: list[str]) -> bool:
    text = html.unescape(str(tag.contents))
    return any(own in text for own in ("desirelines-", *titles))


def _without_cells(notes: str) -> str:
    """A comment in a cell of its own would be a second column. A bar inside a template or a tag opens no cell."""
    notes, parts, at = re.sub(r"^ *\|\|", "", notes), [], 0
    for node in _parse(notes):
        part = notes[at : at + len(str(node))]
        at += len(part)
        parts.append(part.replace("\n|", "\n") if isinstance(node, Text) else part)
    return "".join(parts)


def _without_glue(text: str) -> str:
    return " " if text.strip() == ":" else GLUE.sub(" ", LAYOUT.sub(" ", text))


def _peoples(field: str, text: str, fresh: str) -> str:
    """The words that a person added to a piece. A changed text to paste is dropped, since it could mislead editors."""
    if not field:
        return " ".join(text.split()).lstrip("*: ")
    if field == "paste" and fresh not in text:
        return " ".join(map(str, mwparserfromhell.parse(text).filter_templates(recursive=False)))
    return added_words(fresh, text)


def _around_insertion(text: str, checksum: str) -> str | None:
    """The bot's text, if cutting one stretch out of this one gives its checksum."""
    pieces = WORDS.findall(LAYOUT.sub("", text)) if checksum and len(text) <= LONGEST_FIELD else []
    kept = [at for at, piece in enumerate(pieces) if not piece.isspace()] + [len(pieces)]
    letters = ["".join(html.unescape(pieces[at]).split()).encode() for at in kept[:-1]]
    ends = [b"".join(letters[end:]) for end in range(len(kept))]
    for start in range(len(letters)):
        before = zlib.crc32(b"".join(letters[:start]))
        for end in range(start + 1, len(kept)):
            if f"{zlib.crc32(ends[end], before):x}" == checksum:
                return "".join(pieces[: kept[start]] + pieces[kept[end] :])
    return None


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", html.unescape(LAYOUT.sub(" ", text))))


def added_words(own: str, text: str) -> str:
    """The stretch of `text` from its first difference from the bot's `own` text to its last, less the bot's phrases."""
    old, new = (WORDS.findall(re.sub("</?mark>", "", version)) for version in (own, text))
    for _ in ("start", "end"):
        pairs = zip(old, new, strict=False)
        same = len(list(takewhile(lambda pair: html.unescape(pair[0]) == html.unescape(pair[1]), pairs)))
        old, new = old[same:][::-1], new[same:][::-1]
    for _, at, size in SequenceMatcher(None, old, new[:LONGEST_FIELD], autojunk=False).get_matching_blocks()[::-1]:
        if size and (size == len(old) or sum(map(str.isalnum, new[at : at + size])) > 1):
            new[at : at + size] = " "
    added = re.sub(" +", " ", "".join(new)).strip()
    return "" if re.fullmatch(r"[\d\s,.]*", added) else added  # figures are the bot's, and change with the month


# Writing


def looked_for(suggestion: Suggestion) -> bool:
    """Whether a text may say that readers looked for the link. A scan has none, and simulated ones don't count."""
    return suggestion.kind not in ("scan", "simulated") and round(suggestion.readers) > 0


def row_id(key: Key) -> str:
    return f"{key.source}-{key.target}"


def table_row(site: Site, proposal: Proposal) -> str:
    """The proposal's line in a worklist's table."""
    titles = (f"<b>{link(title)}</b>" for title in proposal.pair if title and title != UNTITLED)
    heading = f" {arrow(site.language)} ".join(titles)
    return _row(site, proposal, '| style="padding:.6em .8em" | ', heading)


def list_row(site: Site, proposal: Proposal) -> str:
    """The proposal's line in a post on the article's talk page."""
    return _row(site, proposal, "* ", proposal.pair.target and f"<b>{link(proposal.pair.target)}</b>")


def _row(site: Site, proposal: Proposal, start: str, heading: str) -> str:
    """Styles are inline, since a bot can't add a style sheet. Colours are the skin's, and so follow its dark mode."""
    suggestion, mention = proposal.suggestion, proposal.suggestion.mention
    fields = {"context": _context(mention), "description": inert(suggestion.description), "why": inert(suggestion.why)}
    fields |= _wordless_fields(site, proposal) if proposal.needs_words else {"where": _where(site, proposal)}
    summed = PROSE[: max([OLDEST_FIELDS, *(at for at, name in enumerate(PROSE, 1) if fields.get(name))])]
    paste = _bare_link(site, proposal) if proposal.needs_words else mention.replacement
    data = {
        "id": row_id(proposal.key),
        **proposal.pair._asdict(),
        "anchor": mention.anchor,
        **_script_data(proposal, paste),
        "section": str(mention.section),
        "readers": str(round(suggestion.readers) if looked_for(suggestion) else 0),
        "fields": "-".join(_sum(fields[name]) for name in summed),
    }
    attributes = " ".join(f'data-{name}="{attribute(value)}"' for name, value in data.items())

    def field(name: str, tag: str, style: str) -> str:
        text = fields.get(name)
        return f'<{tag} class="desirelines-{name}" style="{style}">{text}</{tag}>' if text else ""

    edit = '<span class="desirelines-edit plainlinks" style="display:block;margin:.3em 0;font-size:90%">'
    edit += field("ways", "small", "font-size:100%;margin-inline-end:.3em")
    edit += f"{_edit_links(site, suggestion)} <code>{inert(paste)}</code></span>"
    block, aside = "display:block;margin:.3em 0", f"display:block;{SUBTLE}"
    aside += ";unicode-bidi:plaintext" * is_right_to_left(site.language)
    passage = f"{aside};font-size:85%"
    if proposal.needs_words:  # Its reasons come first, since its place is only a guess.
        texts = [("why", "span", block), ("quote", "span", block), ("where", "small", aside), ("context", "q", passage)]
    else:
        texts = [("context", "span", block), ("why", "small", aside), ("where", "small", aside)]
    line = (
        f'{start}<span class="desirelines-row" {attributes} {BLANK_SUM}>{heading}</span> '
        + field("description", "small", SUBTLE)
        + "".join(starmap(field, texts))
        + (edit if mention.anchor or proposal.needs_words else "")
    )
    return _sealed(line.rstrip())


def _script_data(proposal: Proposal, paste: str) -> dict[str, str]:
    """The script passes over a row that has none, and its copies from before `link` over one with no `replacement`."""
    if not proposal.needs_words:
        return {"replacement": paste, "place": proposal.place} if proposal.suggestion.mention.anchor else {}
    name, _, new_heading, place = proposal.see_also or SeeAlso("", 0)
    return {"link": paste, "place": proposal.place, "see-also": name, "heading": new_heading, "see-also-place": place}


def _wordless_fields(site: Site, proposal: Proposal) -> dict[str, str]:
    """For a link whose words are not there yet."""
    language, suggestion, mention = site.language, proposal.suggestion, proposal.suggestion.mention
    guess = "worklist.guess_section" if mention.section else "worklist.guess_lead"
    ways = message(language, "worklist.write")
    if see_also := proposal.see_also:
        lines = "<br>".join(map(inert, filter(None, [see_also.new_heading, f"* {_bare_link(site, proposal)}"])))
        paste = f'<code style="display:block;width:fit-content;margin:.2em 0">{lines}</code>'
        key = "worklist.start_see_also" if see_also.new_heading else "worklist.extend_see_also"
        ways = message(language, key, _heading(see_also.name), _edit_links(site, suggestion, see_also.section), paste)
    quote = message(language, "worklist.quote", inert(suggestion.target), f"<q>{inert(suggestion.quote)}</q>")
    return {
        "context": inert(mention.context),
        "where": mention.context and message(language, guess, _heading(mention.heading)),
        "quote": suggestion.quote and quote,
        "ways": ways,
    }


def _bare_link(site: Site, proposal: Proposal) -> str:
    return written_link(site, proposal.pair.target, proposal.pair.target)


def _heading(words: str) -> str:
    return f"<b>{inert(words[:LONGEST_TITLE])}</b>"


def _context(mention: Mention) -> str:
    if not mention.context:
        return ""
    before, words, after = mention.around
    if len(before) > CONTEXT_EACH_SIDE:
        before = "…" + before[-CONTEXT_EACH_SIDE + 1 :].split(" ", 1)[-1]
    if len(after) > CONTEXT_EACH_SIDE:
        after = after[: CONTEXT_EACH_SIDE - 1].rsplit(" ", 1)[0] + "…"
    # The space is kept out of `inert`, which would take it for the start of a line.
    space = " " if after.startswith(" ") else ""
    return f"{inert(before)}<mark>{inert(words)}</mark>{space}{inert(after.removeprefix(space))}"


def _where(site: Site, proposal: Proposal) -> str:
    language, mention = site.language, proposal.suggestion.mention
    section = mention.heading and message(language, "worklist.section", _heading(mention.heading))
    phrase = "" if proposal.search == mention.anchor else proposal.search
    search = phrase and message(language, "worklist.search", f"<code>{inert(phrase)}</code>")
    return mention.context and f"{section if mention.section else message(language, 'worklist.lead')} {search}".strip()


def _edit_labels(site: Site) -> tuple[str, str]:
    return message(site.language, "worklist.edit"), message(site.language, "worklist.edit_visually")


def _edit_links(site: Site, suggestion: Suggestion, section: int | None = None) -> str:
    """Each names its editor. A plain `action=edit` may open the visual one, where the text to paste is no link.

    `action=submit` opens the edit box with its summary, whatever the device and the preferences.
    """
    label, visual = _edit_labels(site)
    if suggestion.source == UNTITLED:
        return ""
    if not site.article_url:
        return f"[[Special:EditPage/{inert(suggestion.source)}|{label}]]"
    key = "worklist.wanted_summary" if looked_for(suggestion) else "worklist.link_summary"
    summary = message(site.language, key, suggestion.target)
    query = urlencode({"section": suggestion.mention.section if section is None else section, "summary": summary})
    url = f"{site.url(suggestion.source)}{'&' if '?' in site.article_url else '?'}{query}"
    url = url.replace("~", "%7E").replace("__", "%5F%5F")
    return f"[{url}&action=edit&veaction=edit {visual}] · [{url}&action=submit {label}]"


def _sum(text: str) -> str:
    """Of a field's words alone, whatever their spacing."""
    words = "".join(html.unescape(LAYOUT.sub("", text)).split())
    return f"{zlib.crc32(words.encode()):x}"


def _sealed(own: str) -> str:
    return own.replace(BLANK_SUM, f'data-sum="{zlib.crc32(own.encode()):x}"', 1)


def _is_sealed(own: str) -> bool:
    return BLANK_SUM not in own and bool(SUM.search(own)) and _sealed(SUM.sub(BLANK_SUM, own, count=1)) == own
