// Reading and saving pages, as the logged-in editor.

import { parseHtml } from './elements';
import { BOT, Notice, say, shortened } from './texts';

const SAVE_ATTEMPTS = 4;
const TECHNICAL_NAMESPACES = [6, 8, 10, 14];

type Parameters = Record<string, string | number | boolean | string[] | undefined>;

/** As the API gives it. */
export interface PageData {
  title: string;
  ns: number;
  contentmodel?: string;
  pageid?: number;
  lastrevid?: number;
  actions?: { edit: boolean };
  revisions?: { revid: number; comment?: string; slots: { main: { content?: string } } }[];
  redirects?: PageData[];
  links?: PageData[];
  templates?: PageData[];
}

interface Reply {
  continue?: Parameters;
  query?: { pages?: PageData[] };
  parse: { text: string };
  edit: { result: string; newrevid?: number };
}

export interface Page {
  title: string;
  ns: number;
  id: number;
  text: string;
  model?: string;
  /** By this editor. */
  editable: boolean;
}

interface Draft {
  text: string;
  summary: string;
}

class Refusal extends Error {
  constructor(
    readonly code: string,
    html?: string,
  ) {
    // A wiki's own message may be a whole box of advice.
    super(html ? shortened(parseHtml(html.replace(/<style.*?<\/style>/gs, '')).textContent) : say('no_reply'));
  }
}

function request(method: 'post' | 'postWithEditToken', parameters: Parameters): Promise<Reply> {
  const assertuser = mw.config.get('wgUserName') ?? '';
  const api = new mw.Api({ parameters: { formatversion: 2, errorformat: 'html', errorsuselocal: true, assertuser } });
  return new Promise((resolve, reject) => {
    api[method](parameters).then(
      (reply) => resolve(reply as Reply),
      (code, reply) => reject(new Refusal(code, (reply as { errors?: { html: string }[] })?.errors?.[0].html)),
    );
  });
}

/** An article or a draft, and so no script, template, message or talk page. */
export function mayHoldLinks(ns: number, model?: string): boolean {
  return model === 'wikitext' && ns >= 0 && ns % 2 === 0 && !TECHNICAL_NAMESPACES.includes(ns);
}

/** Asks once for each key, and again only after a failure. */
export function remembering<Key, Answer>(ask: (key: Key) => Promise<Answer>): (key: Key) => Promise<Answer> {
  const answers = new Map<Key, Promise<Answer>>();
  return (key) => {
    const answer = answers.get(key) ?? ask(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}

/** The pages of a query, following redirects and continuations. A page comes once for each reply that has it. */
export async function queryPages(titles: string[] | undefined, parameters: Parameters = {}): Promise<PageData[]> {
  const query = { action: 'query', titles, redirects: true, converttitles: true, ...parameters };
  const pages: PageData[] = [];
  for (let position: Parameters | undefined = {}; position; ) {
    const reply: Reply = await request('post', { ...query, ...position });
    pages.push(...(reply.query?.pages ?? []));
    position = reply.continue;
  }
  return pages;
}

const CONTENT = { prop: 'revisions', rvprop: 'ids|content', rvslots: 'main' };
export const PERMISSION = { prop: 'info', intestactions: 'edit' };
const pagesRead = new Map<string, Page>();

/** The page as it is now. Its text is fetched again only if it has changed. */
export async function read(title: string): Promise<Page> {
  const known = pagesRead.get(title);
  const [info] = known ? await queryPages([title], PERMISSION) : [];
  if (known && info?.lastrevid === known.id && info.actions?.edit === known.editable) {
    return known;
  }
  const [data] = await queryPages([title], { ...CONTENT, ...PERMISSION, prop: 'info|revisions' });
  if (!data?.revisions) {
    throw new Notice('missing', { title });
  }
  const [{ revid, slots }] = data.revisions;
  const editable = Boolean(data.actions?.edit);
  const page = {
    title: data.title,
    ns: data.ns,
    id: revid,
    text: slots.main.content ?? '',
    model: data.contentmodel,
    editable,
  };
  pagesRead.set(title, page);
  return page;
}

async function firstText(parameters: Parameters): Promise<string> {
  const reply = await request('post', { action: 'query', ...CONTENT, ...parameters });
  return reply.query?.pages?.[0].revisions?.[0].slots.main.content ?? '';
}

/** An earlier version's text. Empty if it is hidden. */
export function textOf(revision: number): Promise<string> {
  return firstText({ revids: revision });
}

/** The page as the bot last left it. Empty if that is not known. */
export const botsTextOf = remembering(async (page: Page) =>
  BOT ? firstText({ titles: page.title, rvuser: BOT, rvstartid: page.id, rvlimit: 1 }) : '',
);

/** An article's title, then those of the redirects to it. */
export const namesOf = remembering(async (title: string) => {
  const pages = await queryPages([title], { prop: 'redirects', rdprop: 'title', rdlimit: 'max' });
  if (!pages[0]?.pageid) {
    throw new Notice('missing', { title });
  }
  return [pages[0], ...pages.flatMap((page) => page.redirects ?? [])].map((page) => page.title);
});

export const exists = remembering(async (title: string) => Boolean((await queryPages([title]))[0]?.pageid));

export async function render(parameters: Parameters): Promise<HTMLElement> {
  const plain = { action: 'parse', prop: 'text', disablelimitreport: true, disableeditsection: true };
  return parseHtml((await request('post', { ...plain, ...parameters })).parse.text);
}

/**
 * Saves what `change` makes of the page as it is now, and gives the new revision's id. If someone else saves first,
 * `change` sees their version and decides again. It gives nothing if there is nothing to save.
 */
export async function revise(title: string, change: (page: Page) => Promise<Draft | undefined>): Promise<number> {
  for (let attempt = 0; attempt < SAVE_ATTEMPTS; attempt++) {
    const page = await read(title);
    const draft = await change(page);
    const revision = draft ? await save(page, draft) : page.id;
    if (revision) {
      return revision;
    }
  }
  throw new Notice('conflict');
}

/** Gives nothing if someone else's edit was in the way, or had made the same change. */
async function save(page: Page, draft: Draft): Promise<number | undefined> {
  const edit = { action: 'edit', title: page.title, baserevid: page.id, nocreate: true, ...draft };
  try {
    const reply = await request('postWithEditToken', edit);
    if (reply.edit.result !== 'Success') {
      throw new Notice('challenged');
    }
    return reply.edit.newrevid;
  } catch (error) {
    const code = error instanceof Refusal && error.code;
    const revision = code === 'http' ? await savedAnyway(page, draft) : undefined;
    if (revision || code === 'editconflict') {
      return revision;
    }
    throw error;
  }
}

/** When no reply comes, the page's history tells whether the edit arrived. */
async function savedAnyway(page: Page, draft: Draft): Promise<number | undefined> {
  const mine = { prop: 'revisions', rvprop: 'ids|comment', rvuser: mw.config.get('wgUserName') ?? '' };
  const pages = await queryPages([page.title], { ...mine, rvendid: page.id }).catch(() => {
    throw new Notice('unsure');
  });
  const revisions = pages.flatMap((part) => part.revisions ?? []);
  return revisions.find((one) => one.revid > page.id && one.comment?.startsWith(draft.summary.slice(0, 200)))?.revid;
}
