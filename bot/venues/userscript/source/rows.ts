// The rows in a page's wikitext, and what people have written about each. rows.py writes the markup that is read here.
//
// What a comment means is for the bot to say. The script knows only its own marks, and what the bot has published.

import { parseHtml } from './elements';
import { botsTextOf, type Page } from './wiki';
import { crc32 } from './wikitext';

const BOTS_PART = /^.*?desirelines-edit.*?<\/span>(?: \|\|)?/;
const SEAL = /data-sum="(\w+)"/;
const SIGNED_FOOTER = /.*desirelines-footer.*?<\/small>(?:.*?\d\d?[:.h]\d\d[^()]{0,40}\([^()]{2,8}\))?/;
const OWN_MARK = '.desirelines-reason:not(.desirelines-uncounted, s *, del *, strike *, nowiki *)';

export interface Row {
  id: string;
  line: string;
  /** Of its line. */
  number: number;
  parsed: HTMLElement;
  data: DOMStringMap;
  /** The lines right below it. */
  below: string[];
  /** Those to its whole post. */
  replies: string[];
}

export interface Remarks {
  /** Everything that people have written about the row, as plain text. */
  comments: string[];
  /** The wikitext that is newer than the bot's last edit. */
  unread: string[];
  /** Whether this script's mark stands on it, and the bot has not refused to count that. */
  marked: boolean;
  /** The store's status, where the bot has published it. */
  status?: string;
}

/** A list that was pasted from a dry run has no page ids. */
export function idOf(data: DOMStringMap): string {
  return data.id?.match(/^[1-9].*/)?.[0] ?? `${data.source}|${data.target}`;
}

export function rowsIn(text: string): Row[] {
  const rows: Row[] = [];
  let replies: string[] = [];
  for (const [number, line] of text.split('\n').entries()) {
    const parsed = line.includes('desirelines-row') ? parseHtml(line) : undefined;
    const data = parsed?.querySelector<HTMLElement>('.desirelines-row')?.dataset;
    const last = rows[rows.length - 1];
    if (parsed && data) {
      rows.push({ id: idOf(data), line, number, parsed, data, below: [], replies });
    } else if (/^(\|[-}]|\{\||==?[^=])/.test(line)) {
      replies = [];
    } else if (last?.replies === replies && line.trim() && !line.startsWith('<div class="desirelines-')) {
      const isBelow = !last.line.startsWith('*') || (!replies.length && /^(\*[:*]|:)/.test(line));
      (isBelow ? last.below : replies).push(line.replace(SIGNED_FOOTER, ''));
    }
  }
  return rows.filter(
    ({ data, line }) => ((data.place && data.replacement) || data.link) && !line.includes('desirelines-withdrawn'),
  );
}

function botsPartOf(row: Row): string {
  return BOTS_PART.exec(row.line)?.[0] ?? row.line;
}

/** What follows the bot's part. */
function notesOn(row: Row): string[] {
  return [row.line.slice(botsPartOf(row).length), ...row.below, ...row.replies].filter((text) => text.trim());
}

/** With the bot's part too, if someone has struck it out or written into it. */
function writingOn(row: Row): string[] {
  const own = botsPartOf(row);
  const seal = SEAL.exec(own)?.[1];
  return seal && seal !== crc32(own.replace(SEAL, 'data-sum=""')) ? [own, ...notesOn(row)] : notesOn(row);
}

function ownMarks(row?: Row): number {
  return row?.parsed.querySelectorAll(OWN_MARK).length ?? 0;
}

function plainText(wikitext: string): string {
  const text = wikitext
    .replace(/\{\{([^{}|]*)\|?([^{}]*)\}\}/g, '$1 $2')
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]|''+/g, '$1');
  return parseHtml(text).textContent.replace(/^[\s|*:]+|\s+$/g, '');
}

/** The words in one attribute of the bot's notices. */
function published(page: Page, name: string): string[] {
  const attributes = page.text.matchAll(new RegExp(`^<div class="desirelines-notices"[^<>]* ${name}="([^"]*)`, 'gm'));
  return [...attributes].flatMap((found) => found[1].split(' '));
}

/** Each row of the page once, with its remarks. */
export async function remarkedRows(page: Page): Promise<[Row, Remarks][]> {
  const rows = rowsIn(page.text).filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at);
  const botsRows = rows.some((row) => writingOn(row).length) ? rowsIn(await botsTextOf(page)) : [];
  const uncounted = published(page, 'data-uncounted');
  const statuses = new Map(published(page, 'data-status').map((pair) => pair.split(':') as [string, string]));
  return rows.map((row) => {
    const before = botsRows.find((one) => one.id === row.id);
    const seen = before ? writingOn(before) : [];
    const remarks = {
      comments: notesOn(row).map(plainText).filter(Boolean),
      unread: writingOn(row).filter((text) => !seen.includes(text)),
      marked: ownMarks(row) > (uncounted.includes(row.id) ? ownMarks(before) : 0),
      status: statuses.get(row.id),
    };
    return [row, remarks];
  });
}
