// Reading and saving pages, as the logged-in editor.

const TITLES_AT_ONCE = 50;
const SAVE_ATTEMPTS = 4;

function request(method, parameters) {
  const api = new mw.Api({
    parameters: { formatversion: 2, errorformat: 'html', errorsuselocal: true, assertuser: mw.config.get('wgUserName') }
  });
  return new Promise((resolve, reject) => api[method](parameters).then(resolve, (code, reply) => {
    // A wiki's own message may be a whole box of advice.
    const told = reply && reply.errors && parseHtml(reply.errors[0].html.replace(/<style[^]*?<\/style>/g, ''));
    reject(Object.assign(new Error(told ? shortened(told.textContent) : say('no_reply')), { code }));
  }));
}

/** The pages of a query, following redirects and continuations. A page comes once for each reply that has it. */
const queryPages = task(function* (titles, parameters) {
  const query = Object.assign({ action: 'query', titles, redirects: true, converttitles: true }, parameters);
  const pages = [];
  for (let position = {}; position;) {
    const reply = yield request('post', Object.assign({}, query, position));
    pages.push(...((reply.query || {}).pages || []));
    position = reply.continue;
  }
  return pages;
});

const texts = new Map();

/** The page as it is now. Its text is fetched again only if it has changed. */
const read = task(function* (title) {
  const known = texts.get(title);
  if (known && (yield queryPages([title], { prop: 'info' }))[0].lastrevid === known.id) {
    return known;
  }
  const [page] = yield queryPages([title], { prop: 'revisions', rvprop: 'ids|content', rvslots: 'main' });
  if (!page || !page.revisions) {
    throw new Notice('missing', { title });
  }
  const [revision] = page.revisions;
  texts.set(title, { title: page.title, ns: page.ns, id: revision.revid, text: revision.slots.main.content });
  return texts.get(title);
});

/** An earlier version's text. Empty if it is hidden. */
const textOf = remembering((id) => queryPages(undefined, {
  revids: id, prop: 'revisions', rvprop: 'content', rvslots: 'main'
}).then(([page]) => page.revisions[0].slots.main.content || ''));

/** An account's groups, and any block. */
const accountOf = remembering((name) => request('get', {
  action: 'query', list: 'users', ususers: name, usprop: 'groups|blockinfo'
}).then((reply) => reply.query.users[0]));

/** An article's title, then those of the redirects to it. */
const namesOf = remembering(task(function* (title) {
  const pages = yield queryPages([title], { prop: 'redirects', rdprop: 'title', rdlimit: 'max' });
  if (!pages.length || !pages[0].pageid) {
    throw new Notice('missing', { title });
  }
  return [pages[0]].concat(...pages.map((page) => page.redirects || [])).map((page) => page.title);
}));

/** Whether a template exists, and which one it redirects to. */
const templateNamed = remembering((name) => queryPages([`Template:${name}`])
  .then(([page]) => (page && page.pageid ? page.title.replace(/^[^:]*:/, '') : '')));

function render(parameters) {
  const plain = { action: 'parse', prop: 'text', disablelimitreport: true, disableeditsection: true };
  return request('post', Object.assign(plain, parameters)).then((reply) => parseHtml(reply.parse.text));
}

/**
 * Saves what `change` makes of the page as it is now, and gives the new revision's id. If someone else saves first,
 * `change` sees their version and decides again. It returns { text, summary }, or nothing if there is nothing to save.
 */
const revise = task(function* (title, change) {
  for (let attempt = 0; attempt < SAVE_ATTEMPTS; attempt++) {
    const page = yield read(title);
    const draft = yield change(page);
    const revision = draft && (yield save(page, draft));
    if (revision || !draft) {
      return revision;
    }
  }
  throw new Notice('conflict');
});

/** Gives nothing if someone else's edit was in the way, or had made the same change. */
const save = task(function* (page, draft) {
  const edit = Object.assign({ action: 'edit', title: page.title, baserevid: page.id, nocreate: true }, draft);
  let reply;
  try {
    reply = yield request('postWithEditToken', edit);
  } catch (error) {
    if (error.code === 'editconflict') {
      return undefined;
    }
    const revision = error.code === 'http' && (yield savedAnyway(page, draft));
    if (revision) {
      return revision;
    }
    throw error;
  }
  if (reply.edit.result !== 'Success') {
    throw new Notice('challenged');
  }
  return reply.edit.newrevid;
});

/** When no reply comes, the page's history tells whether the edit arrived. */
function savedAnyway(page, draft) {
  const mine = { prop: 'revisions', rvprop: 'ids|comment', rvuser: mw.config.get('wgUserName'), rvendid: page.id };
  return queryPages([page.title], mine).then((pages) => {
    const revisions = [].concat(...pages.map((part) => part.revisions || []));
    const found = revisions.find((one) => one.revid > page.id && one.comment.startsWith(draft.summary.slice(0, 200)));
    return found && found.revid;
  }, () => {
    throw new Notice('unsure');
  });
}
