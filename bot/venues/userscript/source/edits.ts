// Adding, declining and undoing. Edits are saved one after another, so that the editor need not wait for them.

import { additionFor, withoutAddition } from './additions';
import { type Row, rowsIn } from './rows';
import { isLinkedIn, placeIn, type State, type Suggestion, suggestions, suggestionsOn, update } from './suggestions';
import { Notice, say, TRUSTED_GROUPS, WIKI, wordsOf, write } from './texts';
import { exists, type Page, read, revise, textOf } from './wiki';
import { splice, unlinked } from './wikitext';

export type Reason = 'common' | 'target' | 'words' | 'unrelated';

export function reasonsFor({ anchor }: Suggestion): Reason[] {
  return anchor ? ['common', 'target', 'words'] : ['common', 'unrelated'];
}

let lastEdit: Promise<void> = Promise.resolve();

/** Runs `work` in its turn. If it fails, the suggestions are as they were, with a notice. */
function inTurn(chosen: Suggestion[], work: () => Promise<void>): Promise<void> {
  const before = chosen.map((one) => one.state);
  for (const one of chosen) {
    update(one, { state: 'saving', notice: '' });
  }
  lastEdit = lastEdit.then(work).catch((error) => {
    for (const [at, one] of chosen.entries()) {
      if (one.state === 'saving') {
        fail(one, error, before[at]);
      }
    }
  });
  return lastEdit;
}

function fail(suggestion: Suggestion, error: unknown, before: State = 'open'): void {
  const state = before === 'open' || before === 'marked' ? suggestion.listed : before;
  if (!(error instanceof Notice)) {
    update(suggestion, { state, notice: say('failed', { error: wordsOf(error) }) });
  } else if (error.key === 'linked' || error.key === 'gone' || error.key === 'marked') {
    update(suggestion, { state: error.key, notice: say(`meanwhile_${error.key}`) });
  } else {
    update(suggestion, { state, notice: error.message });
  }
}

/** Refuses if the row has gone, or has been declined or written on since it was as `seen`. */
function checkUnchanged(suggestion: Suggestion, seen: Suggestion): void {
  if (suggestion.listed !== 'open' && (suggestion.listed === 'gone' || seen.listed !== 'marked')) {
    throw new Notice(suggestion.listed);
  }
  if (suggestion.unread.some((text) => !seen.unread.includes(text))) {
    throw new Notice('meanwhile_commented');
  }
}

function summaryOf(links: Suggestion[]): string {
  const [{ wanted, target }] = links;
  if (links.length === 1) {
    return write(wanted ? 'wanted_summary' : 'link_summary', { target });
  }
  return write('links_summary', { targets: links.map((one) => `[[${one.target}]]`).join(', ') });
}

const whenChosen = new WeakMap<Suggestion, Suggestion>();

/** Keeps it to be added with others. */
export function choose(suggestion: Suggestion): void {
  whenChosen.set(suggestion, { ...suggestion });
  update(suggestion, { state: 'chosen', notice: '' });
}

/** Adds links to one article, in one edit. One that no longer fits is left out, with a notice. */
export function add(chosen: Suggestion[]): Promise<void> {
  const links = chosen.map((one) => ({ one, seen: (one.state === 'chosen' && whenChosen.get(one)) || { ...one } }));
  const saving = () => chosen.filter((one) => one.state === 'saving');
  const withLinks = async (article: Page) => {
    const places: { one: Suggestion; start: number; end: number }[] = [];
    for (const { one, seen } of links.filter((link) => link.one.state === 'saving')) {
      try {
        checkUnchanged(one, seen);
        const start = await placeIn(article, one);
        const end = start + one.anchor.length;
        if (!article.editable) {
          throw new Notice('meanwhile_protected');
        }
        if (one.anchor && places.some((other) => other.one.anchor && other.start <= end && start <= other.end)) {
          throw new Notice('changed');
        }
        places.push({ one, start, end });
      } catch (error) {
        fail(one, error);
      }
    }
    const onWords = places.filter(({ one }) => one.anchor).sort((a, b) => b.start - a.start);
    let text = onWords.reduce((sum, { one, start }) => splice(sum, start, one.anchor, one.replacement), article.text);
    for (const one of saving().filter(({ anchor }) => !anchor)) {
      try {
        const addition = additionFor(text, one);
        one.added = addition.text;
        text = splice(text, addition.start, '', addition.text);
      } catch (error) {
        fail(one, error);
      }
    }
    return saving().length ? { text, summary: summaryOf(saving()) } : undefined;
  };
  return inTurn(chosen, async () => {
    for (const title of new Set(chosen.map((one) => one.page))) {
      await suggestionsOn(await read(title));
    }
    const revision = await revise(chosen[0].source, withLinks);
    for (const one of saving()) {
      update(one, { state: 'added', revision });
    }
  });
}

export function isTrusted(): boolean {
  return (mw.config.get('wgUserGroups') ?? []).some((group) => TRUSTED_GROUPS.includes(group.toLowerCase()));
}

function inertText(text: string): string {
  return text.trim().replace(/[|{}<>[\]~&'_]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The bot reads the template, or the words where that would be a red link. The script knows its mark by the span. */
async function markFor(reason: Reason | undefined, typed: string): Promise<string> {
  const { template, words } = WIKI.decline;
  const classes = isTrusted() ? 'desirelines-reason' : 'desirelines-reason desirelines-uncounted';
  const label = `<span class="${classes}" data-reason="${reason ?? ''}">${reason ? write(`reason_${reason}`) : ''}</span>`;
  const mark = (await exists(`Template:${template}`)) ? `{{${template}}}` : `${words}:`;
  return [mark, label, inertText(typed), '~~~~'].filter(Boolean).join(' ');
}

function withLine(page: Page, row: Row, line: string): string {
  const lines = page.text.split('\n');
  lines[row.number] = line;
  return lines.join('\n');
}

function rowOf(text: string, suggestion: Suggestion): Row | undefined {
  return rowsIn(text).find((row) => row.id === suggestion.id);
}

/** A link outranks a decline, so the bot would not count one. A page that has gone stands in nobody's way. */
async function checkUnlinked(suggestion: Suggestion): Promise<void> {
  const looking = read(suggestion.source).then((article) => isLinkedIn(article, suggestion));
  if (await looking.catch((error) => (error instanceof Notice ? false : Promise.reject(error)))) {
    throw new Notice('linked');
  }
}

/** Without a `reason`, the editor's own is all there is. */
export function decline(suggestion: Suggestion, reason?: Reason): Promise<void> {
  const seen = { ...suggestion };
  const { source, target } = suggestion;
  return inTurn([suggestion], async () => {
    const mark = await markFor(reason, suggestion.typed);
    let unmarked: string | undefined;
    const revision = await revise(suggestion.page, async (page) => {
      await suggestionsOn(page);
      checkUnchanged(suggestion, seen);
      await checkUnlinked(suggestion);
      const row = rowOf(page.text, suggestion);
      unmarked = row?.line;
      const summary = write('decline_summary', { source, target });
      return row && { text: withLine(page, row, `${row.line} ${mark}`), summary };
    });
    update(suggestion, { state: 'declined', revision, unmarked, typed: '' });
  });
}

/** The list without the editor's mark. If the bot has cleared the row since, it is put back, which reopens it. */
async function withoutMark(page: Page, suggestion: Suggestion): Promise<string> {
  const { unmarked = '', revision = 0 } = suggestion;
  const row = rowOf(page.text, suggestion);
  const tableEnd = page.text.indexOf('\n|}', page.text.indexOf('desirelines-worklist'));
  if (!row && unmarked.startsWith('|') && tableEnd >= 0) {
    return splice(page.text, tableEnd, '', `\n|-\n${unmarked}`);
  }
  // Only the saved version has the signature spelled out.
  const mark = rowOf(await textOf(revision), suggestion)?.line.slice(unmarked.length);
  if (!row || !mark || !row.line.includes(mark)) {
    throw new Notice('too_late');
  }
  return withLine(page, row, splice(row.line, row.line.lastIndexOf(mark), mark, ''));
}

/** Takes back what the editor did, and nothing that anyone has done since. */
export async function undo(suggestion: Suggestion): Promise<void> {
  if (suggestion.state === 'chosen') {
    update(suggestion, { state: suggestion.listed });
  }
  if (suggestion.state === 'saving') {
    await lastEdit;
  }
  const { source, target, state } = suggestion;
  const withoutLink = suggestion.anchor ? unlinked : withoutAddition;
  if (state === 'added' || state === 'declined') {
    await inTurn([suggestion], async () => {
      await revise(state === 'added' ? source : suggestion.page, async (page) => ({
        text: state === 'added' ? withoutLink(page.text, suggestion) : await withoutMark(page, suggestion),
        summary:
          state === 'added' ? write('undo_add_summary', { target }) : write('undo_decline_summary', { source, target }),
      }));
      update(suggestion, { state: 'open', listed: 'open', undone: true });
      await read(suggestion.page).then(suggestionsOn).catch(mw.log.warn);
    });
  }
}

export function warnOfUnsavedWork(event: Event): void {
  if ([...suggestions.values()].some((one) => one.state === 'saving' || one.state === 'chosen')) {
    event.preventDefault();
  }
}
