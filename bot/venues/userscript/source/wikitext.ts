// Finds a suggestion's words in an article's wikitext. place.py computes the same checksum.

import { parseHtml } from './elements';
import { Notice } from './texts';

/** The words to link, the text that links them, and the fingerprint of their sentence. With no words, of a line. */
export interface Mention {
  target: string;
  anchor: string;
  replacement: string;
  place: string;
}

const REACH = 1000;
const SENTENCE_END = /[.!?。！？\n]/;
const LINK_MARKUP = /\[\[(?:[^[\]|]*\|)?|\]\]|<nowiki ?\/>/g;
const INERT = /<!--.*?(?:-->|$)|<(nowiki|pre|math|syntaxhighlight|source|includeonly)(?:\s[^<>/]*)?>.*?<\/\1\s*>/gis;

export function crc32(text: string): string {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
  }
  return (~crc >>> 0).toString(16);
}

function checksum(text: string, start: number, anchor: string): string {
  const end = start + anchor.length;
  const [before, after] = [
    Array.from(text.slice(Math.max(0, start - 2 * REACH), start))
      .slice(-REACH)
      .join('')
      .split('\n')
      .pop(),
    Array.from(text.slice(end, end + 2 * REACH))
      .slice(0, REACH)
      .join('')
      .split('\n')[0],
  ].map((side = '') => side.replace(LINK_MARKUP, '').split(SENTENCE_END));
  return crc32([before.pop(), anchor, after[0]].join('\n'));
}

export function startsOf(text: string, part: string): number[] {
  const starts = [];
  for (let start = text.indexOf(part); part && start >= 0; start = text.indexOf(part, start + 1)) {
    starts.push(start);
  }
  return starts;
}

export function splice(text: string, start: number, old: string, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(start + old.length);
}

/** Where the words start, if their sentence is still as the bot saw it. */
export function findPlace(text: string, { anchor, place }: Mention): number {
  const [sum, which, count] = place.split('-');
  const alike = startsOf(text, anchor).filter((start) => checksum(text, start, anchor) === sum);
  const start = alike[Number(which) - 1];
  if (alike.length !== Number(count) || start === undefined || isClosedOff(text, start, start + anchor.length)) {
    throw new Notice('changed');
  }
  return start;
}

/** The line with this fingerprint, if it still opens as the bot saw it. */
export function findLine(text: string, place: string): { start: number; end: number } | undefined {
  const [sum, which, count] = place.split('-');
  const alike = [];
  let start = 0;
  for (const line of text.split('\n')) {
    if (crc32(line.replace(LINK_MARKUP, '').split(SENTENCE_END)[0]) === sum) {
      alike.push({ start, end: start + line.length });
    }
    start += line.length + 1;
  }
  return alike.length === Number(count) ? alike[Number(which) - 1] : undefined;
}

/** At the same length, without the parts in which markup means nothing. */
export function blanked(text: string): string {
  return text.replace(INERT, (part) => '\0'.repeat(part.length));
}

/** Whether the same words have since come to stand in a link, right beside one, or where markup means nothing. */
function isClosedOff(text: string, start: number, end: number): boolean {
  const before = text.slice(0, start);
  return (
    blanked(text)[start] === '\0' ||
    before.lastIndexOf('[[') > before.lastIndexOf(']]') ||
    /\[\[|\]\]/.test(text.slice(start, end)) ||
    before.endsWith(']]') ||
    text.startsWith('[[', end)
  );
}

/** The text without the link that the script added. */
export function unlinked(text: string, { anchor, replacement, place }: Mention): string {
  const starts = startsOf(text, replacement).filter(
    (start) => checksum(splice(text, start, replacement, anchor), start, anchor) === place.split('-')[0],
  );
  if (starts.length !== 1) {
    throw new Notice('too_late');
  }
  return splice(text, starts[0], replacement, anchor);
}

function normalTitle(written: string): string {
  const title = mw.Title.newFromText(written.includes('&') ? parseHtml(written).textContent : written);
  return title ? title.getPrefixedText().replace(/^[^:]+:MyLanguage\//, '') : '';
}

export function linksTo(text: string, names: string[]): boolean {
  const links = text.replace(INERT, '').match(/\[\[[^[\]{}<>|\n]+(?=\||\]\])/g) || [];
  return [...new Set(links)].some((link) => names.includes(normalTitle(link.slice(2))));
}

/** The page that a replacement links. Anyone can edit a row, so it must do nothing but link the words, or the title. */
export function linkedTitle({ anchor, replacement, target }: Mention): string {
  const parts = /^(.*?)\[\[([^[\]{}<>|]+)(?:\|(.+))?\]\](.*)$/.exec(replacement.replace(/<nowiki ?\/>/g, ''));
  const shown = parts && parts[1] + (parts[3] || parts[2].replace(/^:/, '')) + parts[4];
  return parts && shown === (anchor || target) ? normalTitle(parts[2]) : '';
}

/** The wikitext of the paragraph around the words, with the words marked. */
export function markedParagraph(text: string, start: number, anchor: string): string {
  const isProse = (line?: string) => line && !/^[\s=*#:;|!{}<]|^\[\[[^\]|]*:/.test(line);
  const above = text.slice(0, start).split('\n');
  const below = text.slice(start + anchor.length).split('\n');
  let paragraph = `${above.pop()}<mark>${anchor}</mark>${below.shift()}`;
  while (isProse(paragraph) && isProse(above[above.length - 1])) {
    paragraph = `${above.pop()}\n${paragraph}`;
  }
  while (isProse(below[0])) {
    paragraph += `\n${below.shift()}`;
  }
  return paragraph;
}
