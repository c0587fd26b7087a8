// The suggestions on a list or a talk page, and what has become of each. rows.py writes the markup that is read here.
//
// A suggestion's `state` is one of:
//   open, chosen (to be saved with others), saving,
//   added, declined (by this editor, just now),
//   linked (the article has the link), marked (a decline that counts stands on it), gone (it has left the list).

const suggestions = new Map();
const watchers = new Set();

function update(suggestion, changes) {
  Object.assign(suggestion, changes);
  watchers.forEach((watcher) => watcher(suggestion));
}

/** A list that was pasted from a dry run has no page ids. */
function idOf(data) {
  return /^[1-9]/.test(data.id) ? data.id : `${data.source}|${data.target}`;
}

/**
 * The page's rows: each one's line, the number of that line, its data, and the lines right below it. Its `post` has
 * the rows of its section, and the replies to them all.
 */
function rowsIn(page) {
  const all = [];
  let post = { rows: [], replies: [] };
  page.text.split('\n').forEach((line, number) => {
    const parsed = line.includes('desirelines-row') && parseHtml(line);
    const span = parsed && parsed.querySelector('.desirelines-row[data-place][data-replacement]');
    const last = post.rows[post.rows.length - 1];
    if (span) {
      const row = { id: idOf(span.dataset), line, number, parsed, data: span.dataset, below: [], post };
      post.rows.push(row);
      all.push(row);
    } else if (/^(\|[-}]|\{\||==?[^=])/.test(line)) {
      post = { rows: [], replies: [] };
    } else if (last && line.trim() && !/^<div class="desirelines-/.test(line)) {
      const isBelow = !last.line.startsWith('*') || (!post.replies.length && /^(\*[:*]|:)/.test(line));
      (isBelow ? last.below : post.replies).push(line.replace(/.*desirelines-footer.*<\/small>/, ''));
    }
  });
  return all.filter((row) => !row.line.includes('desirelines-withdrawn'));
}

function newSuggestion(row, page) {
  const field = (name) => row.parsed.querySelector(`.desirelines-${name}`) || element('span');
  const [before, words = '', after = ''] = field('context').innerHTML.split(/<\/?mark>/)
    .map((html) => parseHtml(html).textContent);
  const { source, target, anchor, replacement, place, section } = row.data;
  const shows = (title) => row.parsed.textContent.replace(/\[\[:/g, '[[').includes(`[[${title}]]`);
  const sorted = /data-sort-value="(\d+)"/.exec(row.line);
  return {
    id: row.id, page: page.title, source, target, anchor, replacement, place, section, before, words, after,
    sourceId: Number(row.id.split('-')[0]),
    wanted: Number(row.data.readers || (sorted && sorted[1])) > 0,
    why: field('why').textContent,
    description: field('description').textContent,
    // What the row shows must be what its data would do.
    altered: !shows(target) || !(shows(source) || page.ns % 2) || !linkedTitle(row.data),
    state: 'open', notice: '', comments: [], notes: '', typed: ''
  };
}

/** The suggestions on a page as it now is. Those already known keep what the editor has done with them. */
const suggestionsOn = task(function* (page) {
  const found = new Map();
  for (const row of rowsIn(page).filter(({ id }, at, rows) => rows.findIndex((other) => other.id === id) === at)) {
    const suggestion = suggestions.get(row.id) || newSuggestion(row, page);
    const { declines, notes, comments } = yield remarksOn(row);
    const declined = declines > 0 && (yield declineCounts(page, row.id));
    const isOpen = ['open', 'marked', 'gone'].includes(suggestion.state);
    const state = isOpen ? (declined && 'marked') || 'open' : suggestion.state;
    suggestions.set(row.id, suggestion);
    found.set(row.id, suggestion);
    update(suggestion, { declined, notes, comments, state, listed: true });
  }
  for (const old of suggestions.values()) {
    if (old.page === page.title && !found.has(old.id)) {
      update(old, { listed: false, state: ['open', 'marked'].includes(old.state) ? 'gone' : old.state });
    }
  }
  return Array.from(found.values());
});

/** Where the link goes in the article as it now is, or a Notice that says why it can't be added. */
const placeIn = task(function* (article, suggestion) {
  const names = yield namesOf(suggestion.target);
  const linked = linkedTitle(suggestion);
  // On a wiki with two scripts, the link may name the target in the other one.
  if (suggestion.altered || !(names.includes(linked) || (yield namesOf(linked))[0] === names[0])) {
    throw new Notice('altered');
  }
  if (!mw.config.get('wgContentNamespaces').includes(article.ns)) {
    throw new Notice('missing', { title: suggestion.source });
  }
  if (linksTo(article.text, names.concat(linked))) {
    throw new Notice('linked');
  }
  return findPlace(article.text, suggestion);
});

/** Finds the suggestions whose link has been added since the bot's last run. */
const noticeAddedLinks = task(function* (all) {
  const usable = all.filter((one) => !one.altered);
  for (let start = 0; start < usable.length; start += TITLES_AT_ONCE / 2) {
    const batch = usable.slice(start, start + TITLES_AT_ONCE / 2);
    const pltitles = unique([].concat(...batch.map((one) => [one.target, linkedTitle(one)])));
    const pages = yield queryPages(unique(batch.map((one) => one.source)), { prop: 'links', pltitles, pllimit: 'max' });
    for (const one of batch) {
      const names = [one.target, linkedTitle(one)];
      const links = [].concat(...pages.filter((page) => page.title === one.source).map((page) => page.links || []));
      // The wiki's table of links includes those in navigation boxes, which don't count.
      const isLinked = links.some((link) => names.includes(link.title)) && linksTo((yield read(one.source)).text, names);
      if (isLinked && ['open', 'marked'].includes(one.state)) {
        update(one, { state: 'linked' });
      }
    }
  }
});
