// In an article: its open suggestions, highlighted where they stand.

const INDEX_MINUTES = 60;
const STORED_INDEX = `desirelines:${INDEX}`;
const CONTEXT_COMPARED = 60;
const NOT_PROSE = 'a, style, .reference, .references, .mw-editsection, .noprint, .navbox, .desirelines-words';

/** As the bot last wrote it. */
const fetchIndex = task(function* () {
  const query = new URLSearchParams({
    action: 'query', format: 'json', formatversion: 2, titles: INDEX,
    prop: 'revisions', rvprop: 'content', rvslots: 'main', rvlimit: 1, rvuser: BOT
  });
  const reply = yield (yield fetch(`${mw.config.get('wgScriptPath')}/api.php?${query}`)).json();
  const [revision] = reply.query.pages[0].revisions || [];
  const data = revision && /<pre>(\{.*\})<\/pre>/.exec(revision.slots.main.content);
  return (data && JSON.parse(data[1]).open) || {};
});

/** The pages that hold suggestions for this article. The bot's index is asked for once an hour at most. */
const listsForArticle = task(function* () {
  let stored = mw.storage.getObject(STORED_INDEX);
  if (!stored || Math.abs(Date.now() - stored.time) > INDEX_MINUTES * 60000) {
    stored = { time: Date.now(), open: yield fetchIndex() };
    mw.storage.setObject(STORED_INDEX, stored);
  }
  const pages = [].concat(...Object.values(stored.open).map(Object.entries));
  return unique(pages.filter(([, ids]) => ids.includes(mw.config.get('wgArticleId')))
    .map(([title]) => title));
});

function sharedStart(one, other) {
  const differs = Array.from(one).findIndex((letter, at) => letter !== other[at]);
  return differs < 0 ? one.length : differs;
}

/** How many letters on both sides of the words are those of the suggestion's sentence. */
function likeness(before, after, suggestion) {
  const backwards = (text) => Array.from(letters(text)).reverse().slice(0, CONTEXT_COMPARED);
  const forwards = (text) => Array.from(letters(text)).slice(0, CONTEXT_COMPARED);
  return sharedStart(backwards(suggestion.before), backwards(before)) +
    sharedStart(forwards(suggestion.after), forwards(after));
}

function textNodesIn(block) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) {
    nodes.push(walker.currentNode);
  }
  return nodes.filter((node) => !node.parentElement.closest('style, .reference, .noprint'));
}

/** Highlights the suggestion's words. Gives nothing where the page leaves doubt about which are meant. */
function highlight(content, suggestion) {
  const spaced = (text) => text.replace(/\s/g, ' ');
  const words = spaced(suggestion.words);
  const found = [];
  for (const block of content.querySelectorAll('p, li, dd, td')) {
    const nodes = spaced(block.textContent).includes(words) ? textNodesIn(block) : [];
    const text = nodes.map((node) => node.data).join('');
    let offset = 0;
    for (const node of nodes) {
      const isFree = !node.parentElement.closest(NOT_PROSE) && node.parentElement.closest('p, li, dd, td') === block;
      for (const start of isFree ? startsOf(spaced(node.data), words) : []) {
        const score = likeness(text.slice(0, offset + start), text.slice(offset + start + words.length), suggestion);
        found.push({ node, start, score });
      }
      offset += node.data.length;
    }
  }
  const [best, second] = found.sort((a, b) => b.score - a.score);
  const needed = Math.min(10, letters(suggestion.before + suggestion.after).length);
  if (!best || best.score < needed || (second && second.score === best.score)) {
    return undefined;
  }
  const range = document.createRange();
  range.setStart(best.node, best.start);
  range.setEnd(best.node, best.start + words.length);
  const mark = element('mark.words', { tabIndex: 0, role: 'button', title: say('link_to', suggestion) });
  range.surroundContents(mark);
  return mark;
}

let leaveArticle = () => {};

const showInArticle = task(function* (content, lists) {
  leaveArticle();
  const here = [];
  for (const title of lists) {
    const all = yield suggestionsOn(yield read(title));
    here.push(...all.filter((one) => one.sourceId === mw.config.get('wgArticleId')));
  }
  // The row may have the article's title from before a move, and anyone can edit a row.
  const names = here.length ? yield namesOf(mw.config.get('wgPageName')) : [];
  yield noticeAddedLinks(here);
  const open = here.filter((one) => ['open', 'chosen'].includes(one.state) && !one.altered &&
    names.includes(one.source));
  if (!open.length) {
    return;
  }
  const marks = new Map(open.map((one) => [one, highlight(content, one)]).filter(([, mark]) => mark));
  const inOrder = Array.from(content.querySelectorAll('.desirelines-words'));
  const order = (one) => (marks.has(one) ? inOrder.indexOf(marks.get(one)) : inOrder.length);
  const review = new Review(open.sort((a, b) => order(a) - order(b)), (one) => marks.get(one));
  marks.forEach((mark, one) => {
    mark.onclick = () => review.open(one);
    mark.onkeydown = (event) => event.key === 'Enter' && !review.dialog.open && review.open(one);
  });
  const corner = element('div.corner');
  const draw = () => {
    const [count, chosen] = [open.filter((one) => one.state === 'open').length, review.chosen.length];
    marks.forEach((mark, one) => { mark.dataset.desirelinesState = one.state; });
    const saveChosen = () => {
      review.open();
      review.show(open.length);
      review.saveChosen();
    };
    fillWith(corner, count > 0 && button(say('article_count', { count }), () => review.open(), 'progressive'),
      chosen > 0 && button(say('save', { count: chosen }), saveChosen, 'primary'));
  };
  draw();
  watchers.add(draw);
  document.body.append(corner);
  leaveArticle = () => {
    watchers.delete(draw);
    corner.remove();
    review.dialog.close();
  };
});
