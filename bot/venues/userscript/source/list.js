// On a worklist or a talk page: each row's buttons and status, and the button that starts a review.

const [TEMPLATES, MODULES] = [10, 828];
const redraws = new Map();

function rowControls(suggestion, home) {
  const status = element('span', { role: 'status' });
  const actions = element('div.actions', { className: 'plainlinks' });
  const editLink = home.querySelector('.desirelines-edit a');
  let declining = false;
  const ask = (now) => () => {
    declining = now;
    fillWith(actions, now && reasonForm(suggestion, (reason) => {
      declining = false;
      decline(suggestion, reason);
    }, ask(false)));
    draw();
    actions.querySelector('button').focus();
  };
  function draw() {
    home.dataset.desirelinesState = suggestion.state;
    home.classList.toggle('desirelines-by-hand', Boolean(suggestion.notice) && canJudge(suggestion));
    fillWith(status, statusOf(suggestion));
    declining = declining && canJudge(suggestion);
    if (!declining) {
      fillWith(actions, canUndo(suggestion) && button(say('undo'), () => undo(suggestion), 'quiet'),
        canJudge(suggestion) && button(addLabel(suggestion), () => add([suggestion]), 'progressive'),
        canJudge(suggestion) && button(say('decline'), ask(true)),
        canJudge(suggestion) && !suggestion.notice && editLink && editLink.cloneNode(true));
    }
  }
  draw();
  redraws.set(suggestion, draw);
  return element('div.controls', {}, status, actions);
}

function reviewBar(all) {
  const open = () => all.filter((one) => one.state === 'open');
  const start = button(say('review'), () => new Review(open()).open(), 'primary');
  const count = element('span');
  const draw = () => {
    count.textContent = say('open_count', { count: mw.language.convertNumber(open().length) });
    start.disabled = !open().length;
  };
  draw();
  watchers.add(draw);
  return element('div.bar', {}, start, count);
}

/** The suggestions of this page, and of the lists that it transcludes. */
const suggestionsShown = task(function* (ids) {
  const title = mw.config.get('wgPageName');
  const all = yield suggestionsOn(yield read(title));
  const isWhole = () => ids.every((id) => all.some((one) => one.id === id));
  const pages = isWhole() ? [] : yield queryPages([title], { prop: 'templates', tllimit: 'max' });
  // A list is seldom in the templates' namespace, so those come last.
  const used = [].concat(...pages.map((page) => page.templates || [])).filter((one) => one.ns !== MODULES)
    .sort((a, b) => (a.ns === TEMPLATES) - (b.ns === TEMPLATES));
  for (const one of used) {
    const page = !isWhole() && (yield read(one.title).catch(() => undefined)); // It may be a red link.
    all.push(...(page ? yield suggestionsOn(page) : []));
  }
  return all.filter((one) => ids.includes(one.id));
});

/** `spans` are the rows' data in the rendered page. Their state comes from the wikitext, which has the marks. */
const showOnList = task(function* (spans) {
  const all = yield suggestionsShown(Array.from(spans, (span) => idOf(span.dataset)));
  const groups = new Map();
  for (const span of spans) {
    const suggestion = all.find((one) => one.id === idOf(span.dataset));
    const home = span.closest('td, li');
    if (suggestion && home && !home.querySelector('.desirelines-controls')) {
      const list = home.closest('table, ul');
      home.append(rowControls(suggestion, home));
      groups.set(list, (groups.get(list) || []).concat(suggestion));
    }
  }
  groups.forEach((group, list) => list.before(reviewBar(group)));
  watchers.add((changed) => redraws.has(changed) && redraws.get(changed)());
  yield noticeAddedLinks(all);
});
