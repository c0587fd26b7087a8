/*
 * Puts Add and Decline buttons on the links that desirelines suggests. MIT licence.
 *
 * To use it, paste it into Special:MyPage/common.js. To translate it, set window.desirelinesTexts above it.
 * It keeps to ES2016, which is all that MediaWiki accepts there. <nowiki>
 */
mw.loader.using(['mediawiki.api', 'mediawiki.util']).then(() => {
  'use strict';

  const TEXTS = Object.assign({
    add: 'Add',
    decline: 'Decline',
    save: 'Save',
    cancel: 'Cancel',
    working: 'Working…',
    added: 'Added',
    declined: 'Declined',
    addTitle: 'Link $1 to $2',
    addSummary: 'Link to [[$1]], which readers looked for',
    declineTitle: 'Decline the link from $1 to $2',
    declineSummary: 'Decline the link from [[$1]] to [[$2]]',
    declineMark: '{{not done}}',
    reason: 'Reason (optional)',
    reasons: 'Everyone knows this word|It means something else here|These are the wrong words to link',
    changed: 'The sentence has changed since this was suggested. Please use the edit link.',
    linked: 'The article already has this link.',
    gone: 'The article or its target no longer exists.',
    damaged: 'This row has been altered. Please use the edit link.',
    rowGone: 'This row is no longer on the page. Please reload it.',
    conflict: 'Someone edited the page just now. Please try again.',
    failed: 'Nothing was saved: $1',
    unsure: 'No reply came. Check your contributions before you try again.'
  }, window.desirelinesTexts);

  const STYLE = `
    .desirelines-buttons { display: block; }
    .desirelines-buttons > span { display: block; white-space: nowrap; }
    .desirelines-buttons button, .desirelines-dialog button { margin: 0.15em; padding: 0.3em 0.8em; font: inherit; }
    .desirelines-buttons output { display: block; max-width: 14em; font-weight: bold; }
    .desirelines-dialog { width: min(44em, 85vw); border: 1px solid #a2a9b1; border-radius: 2px; }
    .desirelines-dialog h3 { margin: 0 0 0.6em; padding: 0; }
    .desirelines-dialog pre { white-space: pre-wrap; }
    .desirelines-dialog del { background: #ffe49c; color: #202122; }
    .desirelines-dialog ins { background: #a3d3ff; color: #202122; text-decoration: none; }
    .desirelines-dialog input { display: block; box-sizing: border-box; width: 100%; margin: 0.3em 0 1em; }`;

  const api = new mw.Api({ parameters: { formatversion: 2, assertuser: mw.config.get('wgUserName') } });

  /** Something to tell the editor, in so many words. */
  class Notice extends Error {}

  function say(key, ...values) {
    return TEXTS[key].replace(/\$(\d)/g, (_, number) => values[number - 1]);
  }

  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  }

  // Finding the place. bot/venues/userscript/place.py computes the same checksum.

  const REACH = 1000;
  const SENTENCE_END = /[.!?。！？\n]/;
  const LINK_MARKUP = /\[\[(?:[^[\]|]*\|)?|\]\]|<nowiki ?\/>/g;

  function crc32(text) {
    let crc = ~0;
    for (const byte of new TextEncoder().encode(text)) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) {
        crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
      }
    }
    return (~crc >>> 0).toString(16);
  }

  /** The rest of the line on both sides, up to REACH code points. */
  function around(text, start, end) {
    return [
      Array.from(text.slice(Math.max(0, start - 2 * REACH), start)).slice(-REACH).join('').split('\n').pop(),
      Array.from(text.slice(end, end + 2 * REACH)).slice(0, REACH).join('').split('\n')[0]
    ];
  }

  function checksum(text, start, anchor) {
    const [before, after] = around(text, start, start + anchor.length)
      .map((side) => side.replace(LINK_MARKUP, '').split(SENTENCE_END));
    return crc32([before.pop(), anchor, after[0]].join('\n'));
  }

  function findPlace(text, anchor, place) {
    const [sum, which, count] = place.split('-');
    const alike = [];
    for (let start = text.indexOf(anchor); start >= 0; start = text.indexOf(anchor, start + 1)) {
      if (checksum(text, start, anchor) === sum) {
        alike.push(start);
      }
    }
    const start = alike[which - 1];
    if (alike.length !== Number(count) || start === undefined || isClosedOff(text, start, start + anchor.length)) {
      throw new Notice(say('changed'));
    }
    return start;
  }

  /** Whether the same words have since come to stand in a link, right beside one, or in a comment. */
  function isClosedOff(text, start, end) {
    const before = text.slice(0, start);
    const isOpen = (opening, closing) => before.lastIndexOf(opening) > before.lastIndexOf(closing);
    return isOpen('[[', ']]') || isOpen('<!--', '-->') || /\[\[|\]\]/.test(text.slice(start, end)) ||
      before.endsWith(']]') || text.startsWith('[[', end);
  }

  /** Anyone can edit a row, so its replacement must do nothing but link the words. */
  function linkedTitle(row) {
    const parts = /^(.*?)\[\[([^[\]{}<>|]+)(?:\|(.+))?\]\](.*)$/.exec(row.replacement.replace(/<nowiki ?\/>/g, ''));
    if (!parts || !row.anchor || parts[1] + (parts[3] || parts[2].replace(/^:/, '')) + parts[4] !== row.anchor) {
      throw new Notice(say('damaged'));
    }
    return parts[2];
  }

  // Talking to the wiki

  function request(pending) {
    return new Promise((resolve, reject) => pending.then(resolve, (code, reply) => {
      reject(Object.assign(new Error(reply && reply.error ? reply.error.info : code), { code }));
    }));
  }

  function page(title, parameters) {
    return request(api.post(Object.assign({ action: 'query', titles: [title], redirects: true }, parameters)))
      .then((reply) => (reply.query.pages || [])[0] || {});
  }

  function read(title) {
    return page(title, { prop: 'revisions', rvprop: 'ids|content', rvslots: 'main' }).then((found) => {
      if (!found.revisions) {
        throw new Notice(say('gone'));
      }
      const revision = found.revisions[0];
      return { title: found.title, ns: found.ns, id: revision.revid, text: revision.slots.main.content };
    });
  }

  function save(base, text, summary) {
    const edit = { action: 'edit', title: base.title, text, summary, baserevid: base.id, nocreate: true };
    return request(api.postWithEditToken(edit)).catch((error) => {
      const known = { editconflict: 'conflict', http: 'unsure' }[error.code];
      throw known ? new Notice(say(known)) : error;
    }).then((reply) => {
      if (reply.edit.result !== 'Success') {
        throw new Error(Object.keys(reply.edit).filter((key) => key !== 'result').join(', '));
      }
      return reply.edit.newrevid;
    });
  }

  function checkTarget(row) {
    const targets = [page(row.target, { prop: 'redirects', rdlimit: 49, rdnamespace: 0 }), page(linkedTitle(row))];
    return Promise.all(targets).then(([target, linked]) => {
      if (!target.pageid) {
        throw new Notice(say('gone'));
      }
      if (linked.pageid !== target.pageid) {
        throw new Notice(say('damaged'));
      }
      const names = [target, ...(target.redirects || [])].map((named) => named.title);
      return page(row.source, { prop: 'links', pltitles: names });
    }).then((source) => {
      if (source.links) {
        throw new Notice(say('linked'));
      }
    });
  }

  // The two actions. Each gives what to show on the row, or nothing if the editor cancels.

  function confirmed(title, action, ...content) {
    const form = element('form', { method: 'dialog' }, element('h3', {}, title), ...content,
      element('button', { value: 'yes' }, action), element('button', { value: '' }, say('cancel')));
    const dialog = document.body.appendChild(element('dialog', { className: 'desirelines-dialog' }, form));
    dialog.showModal();
    return new Promise((resolve) => dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    }));
  }

  function diffLink(revision, label) {
    return element('a', { href: mw.util.getUrl(`Special:Diff/${revision}`) }, label);
  }

  function add(row) {
    return checkTarget(row).then(() => read(row.source)).then((article) => {
      if (article.ns !== 0) {
        throw new Notice(say('gone'));
      }
      const start = findPlace(article.text, row.anchor, row.place);
      const end = start + row.anchor.length;
      const [before, after] = around(article.text, start, end);
      const change = element('pre', { dir: 'auto' }, before.slice(-300),
        element('del', {}, row.anchor), element('ins', {}, row.replacement), after.slice(0, 300));
      const text = article.text.slice(0, start) + row.replacement + article.text.slice(end);
      return confirmed(say('addTitle', article.title, row.target), say('save'), change).then((yes) => yes &&
        save(article, text, say('addSummary', row.target)).then((revision) => diffLink(revision, say('added'))));
    });
  }

  function withMark(text, row, reason) {
    const lines = text.split('\n');
    const same = lines.filter((line) => line.includes(`class="desirelines-row" data-id="${row.id}"`));
    const line = same.length === 1 ? same[0] : same.find((other) => other.includes(`data-sum="${row.sum}"`));
    if (!line) {
      throw new Notice(say('rowGone'));
    }
    const inert = reason.trim().replace(/[|{}<>[\]~&]/g, (character) => `&#${character.charCodeAt(0)};`);
    lines[lines.indexOf(line)] = [line, say('declineMark'), inert, '~~~~'].filter(Boolean).join(' ');
    return lines.join('\n');
  }

  function decline(row) {
    const reason = element('input', { maxLength: 300 });
    reason.setAttribute('list', 'desirelines-reasons');
    const usual = element('datalist', { id: 'desirelines-reasons' },
      ...say('reasons').split('|').map((value) => element('option', { value })));
    const field = element('label', {}, say('reason'), reason);
    return confirmed(say('declineTitle', row.source, row.target), say('save'), field, usual).then((yes) => yes &&
      read(mw.config.get('wgPageName'))
        .then((list) => save(list, withMark(list.text, row, reason.value), say('declineSummary', row.source, row.target)))
        .then((revision) => diffLink(revision, say('declined'))));
  }

  // The buttons

  function controls(row) {
    const buttons = element('span', {});
    const status = element('output', {});
    const show = (message, busy) => {
      status.replaceChildren(message);
      Array.from(buttons.children).forEach((button) => { button.disabled = busy; });
    };
    for (const [name, action] of [['add', add], ['decline', decline]]) {
      const onclick = () => {
        show(say('working'), true);
        Promise.resolve(row).then(action).then((result) => {
          show(result || '', false);
          if (result) {
            buttons.remove();
          }
        }, (error) => show(error instanceof Notice ? error.message : say('failed', error.message), false));
      };
      buttons.append(element('button', { type: 'button', onclick }, say(name)));
    }
    return element('span', { className: 'desirelines-buttons' }, buttons, status);
  }

  mw.hook('wikipage.content').add(($content) => {
    const rows = $content.find('.desirelines-worklist .desirelines-row, li > .desirelines-row').toArray();
    if (!rows.length || mw.config.get('wgAction') !== 'view' || !mw.config.get('wgUserName')) {
      return;
    }
    mw.util.addCSS(STYLE);
    for (const row of rows) {
      const line = row.closest('tr, li');
      const home = line.cells ? line.cells[line.cells.length - 1] : line;
      if (!home.querySelector('.desirelines-buttons')) {
        home.append(controls(row.dataset));
      }
    }
  });
});
// </nowiki>
