// The suggestions on a list or a talk page, and what has become of each.

import { endOfParagraph, hasPlainHeading } from './additions';
import { parseHtml } from './elements';
import { type Remarks, type Row, remarkedRows } from './rows';
import { Notice } from './texts';
import { mayHoldLinks, namesOf, type Page, PERMISSION, queryPages, read } from './wiki';
import { findPlace, linkedTitle, linksTo, type Mention } from './wikitext';

const ROWS_AT_ONCE = 25; // each has two titles, and the API takes fifty

export type State =
  | 'open'
  | 'chosen' // to be saved with others
  | 'saving'
  | 'added' // by this editor, just now
  | 'declined' // the same
  | 'linked' // the article has the link
  | 'marked' // someone has declined it
  | 'gone'; // it has left the list

export interface Suggestion extends Mention {
  id: string;
  /** The list or talk page. */
  page: string;
  source: string;
  sourceId: number;
  section: string;
  /** Its sentence, in three parts. */
  before: string;
  words: string;
  after: string;
  /** Whether readers looked for it. */
  wanted: boolean;
  why: string;
  description: string;
  /** With no words to link: what the target says of the article, and the guess at a place. */
  quote: string;
  where: string;
  /** The name of the section for a line. If there is none yet, its heading and the line that it goes above. */
  seeAlso: string;
  heading: string;
  seeAlsoPlace: string;
  /** Whether the row shows something else than its data would do. */
  altered: boolean;
  mayEditArticle: boolean;
  mayEditList: boolean;

  state: State;
  /** The state that its page gives it, whatever the editor has done. */
  listed: 'open' | 'marked' | 'gone';
  comments: string[];
  unread: string[];
  /** Why the editor's last action failed. */
  notice: string;
  /** The editor's own reason, until it is saved. */
  typed: string;
  /** With no words to link: the editor's sentence, if they chose that over a line, and the text that went in. */
  sentence?: string;
  added?: string;
  /** The editor's edit, and the row's line before a decline. */
  revision?: number;
  unmarked?: string;
  /** Whether the editor has undone something that the bot's published status may rest on. */
  undone?: boolean;
}

export const suggestions = new Map<string, Suggestion>();
export const watchers = new Set<(changed: Suggestion) => void>();

/** Watchers hear only of real changes: a button that is redrawn under a finger loses the tap. */
export function update(suggestion: Suggestion, changes: Partial<Suggestion>): void {
  const before = JSON.stringify(suggestion);
  Object.assign(suggestion, changes);
  for (const watcher of JSON.stringify(suggestion) === before ? [] : watchers) {
    watcher(suggestion);
  }
}

export function canJudge({ state }: Suggestion): boolean {
  return state === 'open' || state === 'marked';
}

export function canUndo({ state }: Suggestion): boolean {
  return state === 'chosen' || state === 'added' || state === 'declined';
}

function newSuggestion(row: Row, page: Page): Suggestion {
  const field = (name: string) => row.parsed.querySelector(`.desirelines-${name}`);
  const sentence = field('context')?.innerHTML.split(/<\/?mark>/) ?? [];
  const [before = '', words = '', after = ''] = sentence.map((html) => parseHtml(html).textContent);
  const { source = '', target = '', anchor = '', place = '', section = '0' } = row.data;
  const { seeAlso = '', heading = '', seeAlsoPlace = '' } = row.data;
  const replacement = (anchor ? row.data.replacement : row.data.link) ?? '';
  const shows = (title: string) => row.parsed.textContent.replace(/\[\[:/g, '[[').includes(`[[${title}]]`);
  return {
    ...{ source, target, anchor, replacement, place, section, before, words, after, seeAlso, heading, seeAlsoPlace },
    id: row.id,
    page: page.title,
    sourceId: Number(row.id.split('-')[0]),
    wanted: Number(row.data.readers ?? /data-sort-value="(\d+)"/.exec(row.line)?.[1]) > 0,
    why: field('why')?.textContent ?? '',
    description: field('description')?.textContent ?? '',
    quote: field('quote q')?.textContent ?? '',
    where: field('where')?.textContent ?? '',
    altered: !shows(target) || !(shows(source) || page.ns % 2) || !linkedTitle({ target, anchor, replacement, place }),
    mayEditArticle: true,
    mayEditList: true,
    state: 'open',
    listed: 'open',
    comments: [],
    unread: [],
    notice: '',
    typed: '',
  };
}

/** Whether an accepted link still stands is seen in the article. */
function listedAs({ marked, status }: Remarks, undone?: boolean): Suggestion['listed'] {
  if (marked || (status === 'declined' && !undone)) {
    return 'marked';
  }
  return status === 'expired' || status === 'reverted' ? 'gone' : 'open';
}

function relist(suggestion: Suggestion, listed: Suggestion['listed'], changes: Partial<Suggestion> = {}): void {
  const state = canJudge(suggestion) || suggestion.state === 'gone' ? listed : suggestion.state;
  update(suggestion, { ...changes, listed, state });
}

/** The suggestions on a page as it now is. Those already known keep what the editor has done with them. */
export async function suggestionsOn(page: Page): Promise<Suggestion[]> {
  const found = (await remarkedRows(page)).map(([row, remarks]) => {
    const suggestion = suggestions.get(row.id) ?? newSuggestion(row, page);
    const { comments, unread } = remarks;
    suggestions.set(row.id, suggestion);
    relist(suggestion, listedAs(remarks, suggestion.undone), { comments, unread, mayEditList: page.editable });
    return suggestion;
  });
  for (const old of suggestions.values()) {
    if (old.page === page.title && !found.includes(old)) {
      relist(old, 'gone');
    }
  }
  return found;
}

export async function isLinkedIn(article: Page, suggestion: Suggestion): Promise<boolean> {
  const names = [...(await namesOf(suggestion.target)), linkedTitle(suggestion)];
  return linksTo(article.text, names.filter(Boolean));
}

/**
 * Where the link goes in the article as it now is, or a Notice that says why it can't be added. With no words to link,
 * it is where a sentence would go, or -1.
 */
export async function placeIn(article: Page, suggestion: Suggestion): Promise<number> {
  const names = await namesOf(suggestion.target);
  const linked = linkedTitle(suggestion);
  // On a wiki with two scripts, the link may name the target in the other one.
  if (
    suggestion.altered ||
    !hasPlainHeading(suggestion) ||
    !(names.includes(linked) || (await namesOf(linked))[0] === names[0])
  ) {
    throw new Notice('altered');
  }
  // An article that has become a draft has lost its suggestions.
  const isInPlace = mw.config.get('wgContentNamespaces').includes(article.ns) || article.title === suggestion.source;
  if (!isInPlace || !mayHoldLinks(article.ns, article.model)) {
    throw new Notice('missing', { title: suggestion.source });
  }
  if (await isLinkedIn(article, suggestion)) {
    throw new Notice('linked');
  }
  update(suggestion, { mayEditArticle: article.editable });
  return suggestion.anchor ? findPlace(article.text, suggestion) : (endOfParagraph(article.text, suggestion) ?? -1);
}

/** Finds the articles that the editor may not edit, and the links that were added since the bot's last run. */
export async function lookAtArticles(all: Suggestion[]): Promise<void> {
  const usable = all.filter((one) => !one.altered);
  const titlesOf = (one: Suggestion) => [one.target, linkedTitle(one)];
  for (let start = 0; start < usable.length; start += ROWS_AT_ONCE) {
    const batch = usable.slice(start, start + ROWS_AT_ONCE);
    const wanted = { ...PERMISSION, prop: 'info|links', pltitles: batch.flatMap(titlesOf), pllimit: 'max' };
    const pages = await queryPages([...new Set(batch.map((one) => one.source))], wanted);
    for (const one of batch) {
      const parts = pages.filter((page) => page.title === one.source);
      if (parts.some((page) => page.actions?.edit === false)) {
        update(one, { mayEditArticle: false });
      }
      // The wiki's table of links includes those in navigation boxes, which don't count.
      const isInTable = parts.some((page) => page.links?.some((link) => titlesOf(one).includes(link.title)));
      if (isInTable && linksTo((await read(one.source)).text, titlesOf(one)) && canJudge(one)) {
        update(one, { state: 'linked' });
      }
    }
  }
}
