// Review: one suggestion at a time, with its paragraph and its target, judged by key or tap.

const CLUTTER = 'style, link, table, figure, .thumb, .reference, .references, .mw-references-wrap, .error, .noprint, ' +
  'a.new[title^="Template:"]';
const READ_AHEAD = 2;
const DOUBLE_TAP_MILLISECONDS = 300; // a second tap on Add must not take the next suggestion unseen

/** The first paragraph of the target, and its first picture. */
const previewOf = remembering((title) => render({ page: title, section: 0, redirects: true }).then((lead) => {
  const picture = Array.from(lead.querySelectorAll('.infobox img, figure img')).find((image) => image.width >= 80);
  lead.querySelectorAll(CLUTTER).forEach((node) => node.remove());
  const text = Array.from(lead.querySelectorAll('p'), (paragraph) => paragraph.textContent.trim())
    .find((one) => one.length > 20) || '';
  return { text: shortened(text), picture: picture && picture.getAttribute('src') };
}));

/** The paragraph as the article now has it, or why the link can't be added. */
const paragraphOf = remembering(task(function* (suggestion) {
  const article = yield read(suggestion.source);
  const text = markedParagraph(article.text, yield placeIn(article, suggestion), suggestion.anchor);
  const body = yield render({ text, title: article.title, contentmodel: 'wikitext' });
  body.querySelectorAll(CLUTTER).forEach((node) => node.remove());
  body.querySelectorAll('a').forEach((link) => { link.target = '_blank'; });
  const mark = body.querySelector('mark');
  return mark && mark.closest('p, li, dd, pre');
}));

/** Checks the article, and shows its paragraph in `box` if there is one. Gives what keeps the link from being added. */
const obstacleTo = task(function* (suggestion, box) {
  const wasOpen = canJudge(suggestion);
  try {
    const paragraph = box && (yield paragraphOf(suggestion));
    if (paragraph) {
      fillWith(box, element('p', {}, ...paragraph.cloneNode(true).childNodes));
      box.scrollTop = box.querySelector('mark').offsetTop - box.clientHeight / 2;
    } else if (!box) {
      yield placeIn(yield read(suggestion.source), suggestion);
    }
  } catch (error) {
    if (error.key !== 'linked') {
      return error instanceof Notice ? error.message : ''; // after a failed request, saving checks again
    }
    if (wasOpen && canJudge(suggestion)) {
      update(suggestion, { state: 'linked' });
    }
  }
  return '';
});

function sentenceOf({ before, words, after }) {
  return element('p', {}, before, element('mark', {}, words), after);
}

/** The target's title with a preview that fills in when it arrives. */
function targetCard(suggestion) {
  const text = element('p', {}, suggestion.description);
  const card = element('div.target', { dir: 'auto' },
    element('div', {}, element('b', {}, pageLink(suggestion.target)), text));
  previewOf(suggestion.target).then((preview) => {
    text.textContent = preview.text || suggestion.description;
    card.append(preview.picture ? element('img', { src: preview.picture, alt: '' }) : '');
  }, mw.log.warn);
  return card;
}

/**
 * On a list, Add saves at once and the review covers the page. In an article, `placeOf` gives a suggestion's words on
 * the page: the review then stays at its foot, and Add collects links for one edit.
 */
class Review {
  constructor(queue, placeOf) {
    Object.assign(this, { queue, placeOf, at: 0, judged: [], declining: false, obstacle: '', ready: false });
    this.head = element('header');
    this.body = element('div.body');
    this.status = element('div.last', { role: 'status' });
    this.actions = element('footer');
    this.dialog = element(`dialog.review.${placeOf ? 'sheet' : 'cover'}`, { tabIndex: -1, ariaLabel: say('title') },
      this.head, this.body, this.status, this.actions);
    this.onChange = (changed) => this.changed(changed);
    this.onKey = (event) => this.pressed(event);
  }

  get current() {
    return this.queue[this.at];
  }

  get chosen() {
    return this.queue.filter((one) => one.state === 'chosen');
  }

  open(first) {
    if (!this.dialog.open) {
      document.body.append(this.dialog);
      this.dialog.onclose = () => this.closed();
      this.dialog[this.placeOf ? 'show' : 'showModal']();
      watchers.add(this.onChange);
      document.addEventListener('keydown', this.onKey);
    }
    this.show(first ? this.queue.indexOf(first) : this.nextOpen(0));
  }

  closed() {
    watchers.delete(this.onChange);
    document.removeEventListener('keydown', this.onKey);
    this.dialog.remove();
    this.pointAt(undefined);
  }

  nextOpen(from) {
    const at = this.queue.findIndex((one, place) => place >= from && one.state === 'open');
    return at < 0 ? this.queue.length : at;
  }

  pointAt(suggestion) {
    for (const one of this.placeOf ? this.queue.filter(this.placeOf) : []) {
      this.placeOf(one).classList.toggle('desirelines-current', one === suggestion);
    }
  }

  show(at) {
    Object.assign(this, { at, declining: false, obstacle: '', ready: false });
    this.pointAt(this.current);
    if (this.current) {
      this.showSuggestion(this.current);
    }
    this.draw();
    this.dialog.focus({ preventScroll: true });
  }

  showSuggestion(suggestion) {
    const place = this.placeOf && this.placeOf(suggestion);
    const text = element('div.paragraph', { dir: 'auto' }, sentenceOf(suggestion));
    const remarks = element('div.remarks');
    this.remarks = remarks;
    fillWith(this.body, !place && text, targetCard(suggestion),
      suggestion.why && element('p.why', { dir: 'auto' }, suggestion.why), remarks);
    if (place) {
      reveal(place);
    }
    const seen = new Promise((resolve) => { setTimeout(resolve, DOUBLE_TAP_MILLISECONDS); });
    Promise.all([obstacleTo(suggestion, !place && text), seen]).then(([obstacle]) => {
      if (remarks.isConnected) {
        Object.assign(this, { obstacle, ready: true }).draw();
      }
    });
    for (const next of this.queue.slice(this.at + 1).filter(canJudge).slice(0, READ_AHEAD)) {
      Promise.all([previewOf(next.target), this.placeOf || paragraphOf(next)]).catch(() => {}); // told when shown
    }
  }

  /** Redraws all but the texts, which may be half read, and a reason, which may be half typed. */
  draw() {
    const suggestion = this.current;
    const progress = suggestion && say('progress', { number: this.at + 1, count: this.queue.length });
    fillWith(this.head,
      element('b', { dir: 'auto' }, suggestion && !this.placeOf ? pageLink(suggestion.source) : say('title')),
      element('span', {}, progress),
      Object.assign(signButton('‹', say('previous'), () => this.show(this.at - 1)), { disabled: !this.at }),
      signButton('×', say('close'), () => this.dialog.close()),
      element('progress', { max: this.queue.length, value: this.at, ariaHidden: 'true' }));
    this.drawStatus();
    if (!suggestion) {
      this.drawEnd();
      return;
    }
    fillWith(this.remarks, (suggestion.state !== 'open' || suggestion.notice) && statusOf(suggestion),
      canJudge(suggestion) && this.obstacle !== suggestion.notice && this.obstacle &&
        element('span.status.warning', {}, this.obstacle),
      ...suggestion.comments.map((comment) => element('q', { dir: 'auto' }, comment)));
    if (!this.declining || !canJudge(suggestion)) {
      this.declining = false;
      this.setActions(...this.buttonsFor(suggestion));
    }
  }

  setActions(...actions) {
    const hadFocus = this.actions.contains(document.activeElement);
    fillWith(this.actions, ...actions);
    if (hadFocus) {
      this.dialog.focus({ preventScroll: true });
    }
  }

  buttonsFor(suggestion) {
    const skip = button(say(canJudge(suggestion) ? 'skip' : 'next'), () => this.next(), 'plain', 'S');
    if (!canJudge(suggestion)) {
      return [canUndo(suggestion) && button(say('undo'), () => this.undo(suggestion)), skip];
    }
    const adding = button(addLabel(suggestion), () => this.add(), 'primary', 'A');
    adding.disabled = !this.ready || Boolean(this.obstacle);
    const byHand = element('a.button.plain', {
      href: mw.util.getUrl(suggestion.source, { action: 'edit', section: suggestion.section }), target: '_blank'
    }, say('edit'));
    return [button(say('decline'), () => this.askWhy(), 'destructive', 'D'), skip, this.obstacle ? byHand : adding];
  }

  /** A failure stays in sight until the editor has been back to it. Otherwise this tells of the last action. */
  drawStatus() {
    const failed = this.judged.find((one) => one.notice && one !== this.current);
    const last = failed || this.judged[this.judged.length - 1];
    if (!last || last === this.current || (last.state === 'open' && !failed)) {
      fillWith(this.status);
      return;
    }
    const back = () => {
      this.judged = this.judged.filter((one) => one !== failed);
      this.show(this.queue.indexOf(failed));
    };
    fillWith(this.status, element('span', {}, element('bdi', {}, last.target), ' · ', statusOf(last)),
      failed ? button(say('show'), back, 'quiet') : button(say('undo'), () => this.undo(last), 'quiet', 'U'));
  }

  drawEnd() {
    const count = (...states) => this.queue.filter((one) => states.includes(one.state)).length;
    const figures = { chosen: count('chosen'), saving: count('saving'), added: count('added'),
      declined: count('declined'), left: count('open') };
    const tally = Object.keys(figures).filter((name) => figures[name])
      .map((name) => element('div', {}, element('b', {}, mw.language.convertNumber(figures[name])), say(`total_${name}`)));
    fillWith(this.body, element('div.end', {}, element('p', {}, say(figures.chosen ? 'ready' : 'finished')),
      element('div.tally', {}, ...tally)));
    this.setActions(figures.left > 0 && button(say('again'), () => this.show(this.nextOpen(0))),
      figures.chosen ? button(say('save', { count: figures.chosen }), () => this.saveChosen(), 'primary', 'Enter') :
        button(say('close'), () => this.dialog.close(), 'primary'));
  }

  changed(suggestion) {
    if (this.queue.includes(suggestion) && (!this.current || suggestion === this.current)) {
      this.draw();
    } else if (this.judged.includes(suggestion)) {
      this.drawStatus();
    }
  }

  next() {
    this.show(this.nextOpen(this.at + 1));
  }

  /** Starts the action, and goes on without waiting for the wiki. */
  judge(action) {
    const suggestion = this.current;
    this.judged = this.judged.filter((one) => one !== suggestion).concat(suggestion);
    action(suggestion);
    this.next();
  }

  add() {
    this.judge((one) => (this.placeOf ? update(one, { state: 'chosen', notice: '' }) : add([one])));
  }

  saveChosen() {
    this.judged = unique(this.judged.concat(this.chosen));
    add(this.chosen);
  }

  askWhy() {
    this.declining = true;
    this.setActions(reasonForm(this.current, (reason) => this.judge((one) => decline(one, reason)),
      () => this.stopAsking()));
  }

  stopAsking() {
    this.declining = false;
    this.draw();
  }

  undo(suggestion) {
    this.judged = this.judged.filter((one) => one !== suggestion);
    undo(suggestion);
    this.show(this.queue.indexOf(suggestion));
  }

  pressed(event) {
    const isOurs = this.dialog.contains(event.target);
    const isTyping = event.target.closest('input, textarea, select, [contenteditable]');
    if (event.key === 'Escape' && (isOurs || !isTyping)) {
      event.preventDefault();
      if (this.declining) {
        this.stopAsking();
      } else {
        this.dialog.close();
      }
      return;
    }
    const isOnControl = event.key === 'Enter' && event.target.closest('a, button');
    if (isTyping || isOnControl || event.repeat || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    // On a keyboard of another script, the key's place counts.
    const typed = /^\w+$/.test(event.key) ? event.key : event.code.replace(/^Key|^Digit/, '');
    const key = (typed === 'ArrowRight' ? 'S' : typed).toLowerCase();
    const pressed = Array.from(this.dialog.querySelectorAll('[aria-keyshortcuts]'))
      .find((one) => one.getAttribute('aria-keyshortcuts').toLowerCase() === key);
    if (pressed) {
      event.preventDefault();
      pressed.click();
    } else if (key === 'arrowleft' && this.at) {
      this.show(this.at - 1);
    }
  }
}

/** Scrolls the words into the part of the screen that the review leaves free, opening a folded section. */
function reveal(words) {
  for (let folded = words.closest('[hidden]'); folded; folded = folded.parentElement.closest('[hidden]')) {
    folded.dispatchEvent(new Event('beforematch', { bubbles: true }));
  }
  window.scrollBy(0, words.getBoundingClientRect().top - window.innerHeight / 4);
}
