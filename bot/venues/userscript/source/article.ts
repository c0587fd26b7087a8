// In an article: its open suggestions, highlighted where they stand.

import { hasAsked } from './ask';
import { button } from './controls';
import { element, fillWith } from './elements';
import { highlight } from './highlight';
import { Review } from './review';
import { lookAtArticles, type Suggestion, suggestionsOn, watchers } from './suggestions';
import { BOT, INDEX, say } from './texts';
import { namesOf, type PageData, read } from './wiki';

const INDEX_MINUTES = 60;
const STORED_INDEX = `desirelines:${INDEX}`;

interface Index {
  /** For each venue, its pages with the ids of their articles. */
  open?: Record<string, Record<string, number[]>>;
  /** The page on which editors can ask for suggestions, if they can. */
  requests?: string;
}

/** As the bot last wrote it. Most articles need nothing else, so it does without the API's module. */
async function fetchIndex(): Promise<Index> {
  const query = new URLSearchParams('action=query&format=json&formatversion=2&prop=revisions&rvprop=content');
  const rest = new URLSearchParams({ titles: INDEX, rvslots: 'main', rvlimit: '1', rvuser: BOT ?? '' });
  const reply = await fetch(`${mw.config.get('wgScriptPath')}/api.php?${query}&${rest}`);
  const [page]: PageData[] = (await reply.json()).query.pages;
  const data = page.revisions?.[0].slots.main.content?.match(/<pre>(\{.*\})<\/pre>/);
  return data ? JSON.parse(data[1]) : {};
}

export function forgetIndex(): void {
  mw.storage.remove(STORED_INDEX);
}

/** The bot's index is asked for once an hour at most, except on a page for which the editor has asked. */
export async function currentIndex(): Promise<Index> {
  let stored: (Index & { time: number }) | null = mw.storage.getObject(STORED_INDEX);
  if (!stored || Math.abs(Date.now() - stored.time) > INDEX_MINUTES * 60_000 || hasAsked()) {
    stored = { ...(await fetchIndex()), time: Date.now() };
    mw.storage.setObject(STORED_INDEX, stored);
  }
  return stored;
}

/** The pages that hold suggestions for this article. */
export function listsForArticle({ open = {} }: Index): string[] {
  const pages = Object.values(open).flatMap((venue) => Object.entries(venue));
  return [...new Set(pages.filter(([, ids]) => ids.includes(mw.config.get('wgArticleId'))).map(([title]) => title))];
}

async function openSuggestions(lists: string[]): Promise<Suggestion[]> {
  const here: Suggestion[] = [];
  for (const title of lists) {
    const all = await suggestionsOn(await read(title));
    here.push(...all.filter((one) => one.sourceId === mw.config.get('wgArticleId')));
  }
  // The row may have the article's title from before a move, and anyone can edit a row.
  const names = here.length ? await namesOf(mw.config.get('wgPageName')) : [];
  await lookAtArticles(here);
  return here.filter((one) => ['open', 'chosen'].includes(one.state) && !one.altered && names.includes(one.source));
}

let leaveArticle = () => {};

/** Whether it has any. */
export async function showInArticle(content: Element, lists: string[]): Promise<boolean> {
  leaveArticle();
  const open = await openSuggestions(lists);
  const marks = new Map<Suggestion, HTMLElement>();
  for (const one of open) {
    const mark = highlight(content, one);
    if (mark) {
      marks.set(one, mark);
      mark.onclick = () => review.open(one);
      mark.addEventListener('keydown', (event) => event.key === 'Enter' && !review.isOpen && review.open(one));
    }
  }
  const inOrder = [...content.querySelectorAll('.desirelines-words')];
  const order = (one: Suggestion) => [...inOrder, undefined].indexOf(marks.get(one));
  open.sort((a, b) => order(a) - order(b));
  const review = new Review(open, marks);
  const corner = element('div', 'corner');
  const draw = () => {
    const [count, chosen] = [open.filter((one) => one.state === 'open').length, review.chosen.length];
    for (const [one, mark] of marks) {
      mark.dataset.desirelinesState = one.state;
    }
    fillWith(
      corner,
      count > 0 && button(say('article_count', { count }), () => review.open(), 'progressive'),
      chosen > 0 && button(say('save', { count: chosen }), () => review.saveChosen(), 'primary'),
    );
  };
  draw();
  watchers.add(draw);
  document.body.append(corner);
  leaveArticle = () => {
    watchers.delete(draw);
    corner.remove();
    review.close();
  };
  return open.length > 0;
}
