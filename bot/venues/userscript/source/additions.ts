// Links whose words are not there yet: a line under See also, or the editor's sentence.
//
// see_also.py says which section that is, or where it is made. Here the line takes the order and style of the list.

import type { Suggestion } from './suggestions';
import { Notice } from './texts';
import { blanked, findLine, splice, startsOf } from './wikitext';

/** Text that goes in at a place. */
export interface Addition {
  start: number;
  text: string;
}

interface Item {
  start: number;
  /** With the items below it. */
  end: number;
  bullet: string;
  title: string;
  label: string;
}

const HEADING = /^\0*=+(.+?)=+[ \t\0]*$/gm;
const PLAIN_HEADING = /^(={2,5})( ?)([^=[\]{}<>|~&\n]{1,60}?)\2\1$/;
/** The first may stand on the line of the template that sets the list in columns. */
const ITEM = /^(\{\{[^{}]*\| *)?([*#] ?)(?![*#:])/;
const BETWEEN_ITEMS = /^[\s\0]*(\{\{[^{}]*\}\}[\s\0]*)?$|^\|/;
const NAMED = /(?:\[\[|\{\{[^{}|]*\|)([^[\]{}|]+)(?:\|([^[\]{}|]+)\]\])?/;

/** Anyone can edit a row, so a heading that it would add must be nothing but the name on the button. */
export function hasPlainHeading({ seeAlso, heading }: Suggestion): boolean {
  return !heading || PLAIN_HEADING.exec(heading)?.[3] === seeAlso;
}

/** From the end of its heading's line to the next heading. */
function sectionIn(text: string, name: string): { start: number; end: number } | undefined {
  const headings = [...blanked(text).matchAll(HEADING)];
  const at = headings.map((one) => one[1].trim()).lastIndexOf(name);
  const end = headings[at + 1]?.index ?? text.length;
  return at < 0 ? undefined : { start: headings[at].index + headings[at][0].length, end };
}

/** At the end of its last line, or before the braces that close the template around it. */
function endOfItem(text: string, start: number): number {
  let depth = 0;
  for (const found of text.slice(start).matchAll(/\{\{|\}\}|\n(?![*#]{2}|[*#]?:)/g)) {
    depth += { '{{': 1, '}}': -1 }[found[0]] ?? 0;
    if (depth < 0 || (depth === 0 && found[0] === '\n')) {
      return start + found.index;
    }
  }
  return text.length;
}

/** Of the section's first list, which may go on over several columns. */
function itemsIn(text: string, section: { start: number; end: number }): Item[] {
  const [shown, items] = [blanked(text).slice(0, section.end), [] as Item[]];
  for (let at = section.start + 1; at && at < shown.length; at = shown.indexOf('\n', at) + 1) {
    const [line] = shown.slice(at).split('\n', 1);
    const found = ITEM.exec(line);
    if (found) {
      const start = at + (found[1]?.length ?? 0);
      const [, title = line.slice(found[0].length), label = title] = NAMED.exec(line.slice(found[0].length)) ?? [];
      at = endOfItem(shown, start);
      items.push({ start, end: at, bullet: found[2], title, label });
    } else if (items.length && !BETWEEN_ITEMS.test(line)) {
      break;
    }
  }
  return items;
}

/** The item that the target goes before, if the list is alphabetical. */
function following(items: Item[], target: string): Item | undefined {
  const language = mw.language.bcp47(mw.config.get('wgContentLanguage'));
  const { compare } = new Intl.Collator(language, { numeric: true });
  for (const by of ['label', 'title'] as const) {
    const names = items.map((item) => item[by].replace(/''+/g, '').replace(/_/g, ' ').trim());
    if (names.every((name, at) => !at || compare(names[at - 1], name) <= 0)) {
      return items.find((_, at) => compare(target, names[at]) < 0);
    }
  }
  return undefined;
}

function newSection(text: string, { heading, seeAlsoPlace, replacement }: Suggestion): Addition {
  const start = seeAlsoPlace ? findLine(text, seeAlsoPlace)?.start : text.length;
  if (!heading || start === undefined) {
    throw new Notice('moved');
  }
  const section = `${heading}\n* ${replacement}`;
  const gap = seeAlsoPlace ? '\n'.repeat(Number(!text.slice(0, start).endsWith('\n\n'))) : '\n\n';
  return { start, text: gap + section + (seeAlsoPlace && '\n\n') };
}

function listLine(text: string, suggestion: Suggestion): Addition {
  const section = sectionIn(text, suggestion.seeAlso);
  if (!section) {
    return newSection(text, suggestion);
  }
  const items = itemsIn(text, section);
  const [next, last] = [following(items, suggestion.target), items[items.length - 1]];
  const line = ((next ?? last)?.bullet ?? '* ') + suggestion.replacement;
  const boxes = /^(\n\{\{[^{}]*\}\}(?=\n|$))?/.exec(text.slice(section.start))?.[0] ?? '';
  return next
    ? { start: next.start, text: `${line}\n` }
    : { start: last?.end ?? section.start + boxes.length, text: `\n${line}` };
}

/** Where a sentence would go. Nowhere if the paragraph has gone, or ends inside some markup. */
export function endOfParagraph(text: string, { place }: Suggestion): number | undefined {
  const end = findLine(text, place)?.end;
  const before = blanked(text).slice(0, end);
  const isInside = startsOf(before, '{{').length > startsOf(before, '}}').length || blanked(text)[end ?? 0] === '\0';
  return isInside ? undefined : end;
}

export function additionFor(text: string, suggestion: Suggestion): Addition {
  if (!suggestion.sentence) {
    return listLine(text, suggestion);
  }
  const start = endOfParagraph(text, suggestion);
  if (start === undefined) {
    throw new Notice('moved');
  }
  return { start, text: (/[\s。！？]/.test(text[start - 1]) ? '' : ' ') + suggestion.sentence };
}

/** The text without what the script added. A section that it made stays for as long as it lists something. */
export function withoutAddition(text: string, suggestion: Suggestion): string {
  const { added = '', sentence, heading, replacement, seeAlso } = suggestion;
  const section = sentence ? undefined : sectionIn(text, seeAlso);
  const items = section ? itemsIn(text, section) : [];
  const own = items.find(({ start, end, bullet }) => text.slice(start, end) === bullet + replacement);
  const starts = startsOf(text, added);
  if (starts.length === 1 && (sentence || (own && items.length === 1 && added.includes(heading)))) {
    return splice(text, starts[0], added, '');
  }
  if (!own) {
    throw new Notice('too_late');
  }
  const [start, end] = text[own.start - 1] === '\n' ? [own.start - 1, own.end] : [own.start, own.end + 1];
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const isEmptied = heading && before.endsWith(`\n\n${heading}`) && /^(\n\n(?!\*)|$)/.test(after);
  return (isEmptied ? before.slice(0, -heading.length - 2) : before) + after;
}
