// Reads what people have written on a row or in a reply, and whose marks count.
// It follows marks.py, talk/replies.py and bot/verdicts/replay.py, which have the last word.

const STRUCK_TEXT = /<(s|del|strike)(?:\s[^<>]*)?>[^]*?<\/\1\s*>/gi;
const TEMPLATE_MARKS = ['not_done', 'done', 'closing', 'strike'];
const SIGNATURE = /\[\[[^[\]|]*:(?:(?!\[\[[^[\]|:]*[|\]]).)*?\d\d?[:.h]\d\d[^()]{0,40}\([^()]{2,8}\)/;
const FULL_STOP = /[.!;](?=\s+\D)|[。；]/g;
const CLAUSE_END = /[.!;](?=\s+\D)|[。；]|[,、，](?![^[\]{}]{0,255}(?:\]\]|\}\}))/g;
const UNSPACED = /^[\u0e00-\uffff]/;

function plainText(wikitext) {
  const text = wikitext.replace(/\{\{[^{}|]*\|?([^{}]*)\}\}/g, '$1')
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]|''+/g, '$1');
  return parseHtml(text).textContent.replace(/^[\s|*:]+/, '').trim();
}

/** Such words end, or go on with punctuation or a reason: "Not done yet" is no mark. */
function opensWith(words, sentence) {
  return words.filter((word) => sentence.startsWith(word)).some((word) => {
    const rest = sentence.slice(word.length);
    return !letters(word) || /^\s*($|[-–—.,:;!(。、：，])/.test(rest) ||
      WIKI.marks.because_words.some((because) => rest.startsWith(` ${because} `));
  });
}

/** Which of TEMPLATE_MARKS the text's templates are, also through redirects. */
const templateMarks = task(function* (text) {
  const markOf = (name) => TEMPLATE_MARKS.find((mark) => WIKI.marks[`${mark}_templates`].includes(name.toLowerCase()));
  const found = [];
  for (const opening of text.match(/\{\{[^{}|<>[\]#]+(?=[|}])/g) || []) {
    const written = opening.slice(2).replace(/^\s*(subst|template):|_/gi, ' ').trim();
    found.push(markOf(written) || markOf(yield templateNamed(written)));
  }
  return found.filter(Boolean);
});

/** The parts of a text, each with its ending. */
function partsOf(text, ending) {
  return text.replace(ending, '$&\n').split('\n');
}

/** How deep in a thread a line stands. A reply to a row's bullet, `*:`, is at 1. */
function depthOf(line) {
  return /^[:*]*/.exec(line)[0].length - /^(\*[:*]|:\*)/.test(line);
}

/** Without what is quoted or struck out. */
function standing(line) {
  return line.replace(INERT, '').replace(STRUCK_TEXT, '');
}

/** The marks in one comment. A bare "no" is one only in answer to the bot. */
const marksIn = task(function* (comment, answersTheBot) {
  const templates = (yield templateMarks(comment)).filter((mark) => mark !== 'strike');
  const text = plainText(comment.replace(/\[\[[^[\]|]*:[^[\]]*\]\]/g, '')).toLowerCase();
  const sentences = partsOf(text, FULL_STOP).map((sentence) => sentence.replace(/^[\s*:,;@–—-]+/, ''));
  const opened = (mark) => sentences.filter((one) => opensWith(WIKI.marks[`${mark}_words`], one)).map(() => mark);
  return templates.length ? templates :
    opened('not_done').concat(opened('done'), answersTheBot && opensWith(WIKI.marks.no_words, text) ? 'not_done' : []);
});

/** What a reply may call each row: its target, with or without a qualifier, or the words to link. */
function namesIn(rows) {
  const of = ({ data }) => [data.target, data.target.replace(/ \([^()]*\)$/, ''), data.anchor]
    .filter(Boolean).map((name) => name.toLowerCase());
  // The longest first, so that "sea otter" doesn't name Otter.
  const whole = unique([].concat(...rows.map(of))).sort((a, b) => b.length - a.length).map((name) => {
    const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return UNSPACED.test(name) ? literal : `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`;
  });
  const pattern = new RegExp(whole.join('|'), 'giu');
  const foundIn = (text) => {
    const said = (text.replace(/_/g, ' ').match(pattern) || []).map((name) => name.toLowerCase());
    return rows.filter((row) => of(row).some((name) => said.includes(name)));
  };
  const without = (text) => text
    .replace(/\[\[([^[\]|]*)[^[\]]*\]\]/g, (link, title) => (foundIn(title).length ? '' : link)).replace(pattern, '');
  return { foundIn, without };
}

/** A comment in parts with one mark each, such as "Otter {{done}}," and "Basalt {{not done}}". */
const statementsIn = task(function* (comment, names, answersTheBot) {
  const statements = [''];
  let hasMark = false;
  for (const [at, clause] of partsOf(comment, CLAUSE_END).entries()) {
    const marks = (yield marksIn(names.without(clause), answersTheBot && !at)).length > 0;
    if (marks && hasMark && names.foundIn(clause).length) {
      statements.push('');
    }
    statements[statements.length - 1] += clause;
    hasMark = hasMark || marks;
  }
  return statements;
});

/** The replies to a whole post that are about this row: those that name it, or that name none. */
const repliesAbout = task(function* (row) {
  const names = row.post.replies.length && namesIn(row.post.rows);
  const firstNamed = (...found) => found.find((rows) => rows && rows.length) || [];
  const about = [];
  let thread = [];
  for (const line of row.post.replies.map(standing)) {
    const depth = depthOf(line);
    thread = thread.slice(0, depth);
    const inherited = thread.filter(Boolean).pop();
    for (const comment of line.split(SIGNATURE).filter((text) => text.trim())) {
      thread[depth] = firstNamed(thread[depth], names.foundIn(comment), inherited);
      for (const text of yield statementsIn(comment, names, depth <= 1)) {
        const marks = firstNamed(yield marksIn(text, depth <= 1), yield marksIn(names.without(text), false));
        let marked = '';
        for (const sentence of partsOf(text, FULL_STOP)) {
          marked += (yield marksIn(names.without(sentence), false)).length ? sentence : '';
        }
        const named = firstNamed(names.foundIn(marked), names.foundIn(text), inherited, row.post.rows);
        about.push(...(named.includes(row) ? [{ line, marks }] : []));
      }
    }
  }
  return about;
});

/** People's comments on a row, and how many of them decline it, whoever wrote them. */
const remarksOn = task(function* (row) {
  const [, own, rest] = /^(.*desirelines-edit.*?<\/span>|.*)(.*)$/.exec(row.line.replace(INERT, ''));
  const before = own.replace(/(\|?\s*style=|<span\b).*/i, '');
  const notes = [before, rest, ...row.below].map(standing);
  const marks = yield templateMarks(own.slice(before.length));
  const isStruck = (yield templateMarks(own)).includes('strike') || /<(s|del|strike)[\s>]|:\s*line-through/i.test(own);
  for (const line of notes) {
    for (const comment of line.split(SIGNATURE)) {
      marks.push(...(yield marksIn(comment, depthOf(line) <= 1)));
    }
  }
  const replies = yield repliesAbout(row);
  replies.forEach((reply) => marks.push(...reply.marks));
  notes.push(...unique(replies.map((reply) => reply.line)));
  const declines = marks.filter((mark) => mark === 'not_done').length +
    (isStruck && !marks.includes('done') && !marks.includes('closing'));
  return { declines, notes: notes.join('\n'), comments: notes.map(plainText).filter(Boolean) };
});

function isTrusted(user) {
  const isBlocked = /^infinit/.test(user.blockexpiry) && !user.blockpartial;
  return !isBlocked && (user.groups || []).some((group) => TRUSTED.includes(group.toLowerCase()));
}

/**
 * The page's versions since the bot's last, oldest first. Of several in a row that are all trusted, or all not, only
 * the last is given.
 */
const versionsSinceTheBot = remembering(task(function* (page) {
  const listing = { action: 'query', titles: page.title, prop: 'revisions', rvprop: 'ids|user', rvstartid: page.id };
  const [{ revisions }] = (yield request('get', Object.assign({ rvlimit: 500 }, listing))).query.pages;
  const versions = revisions.slice(0, revisions.findIndex((one) => one.user === BOT) + 1 || undefined).reverse();
  const users = yield Promise.all(versions.map((one) => (one.user ? accountOf(one.user) : {})));
  const trusted = users.map(isTrusted);
  const telling = versions.map((one, at) => ({ id: one.revid, trusted: trusted[at] }))
    .filter((one, at) => !at || one.trusted !== trusted[at + 1]);
  return Promise.all(telling.map((one) => (one.id === page.id ? Promise.resolve(page.text) : textOf(one.id))
    .then((text) => ({ trusted: one.trusted, text, rows: rowsIn({ text }) }))));
}), (page) => page.id);

/** Whether a decline on the row counts. The bot names those that it has seen and not counted; later ones go by author. */
const declineCounts = task(function* (page, id) {
  let [counts, before] = [false, undefined];
  for (const [at, version] of (yield versionsSinceTheBot(page)).entries()) {
    const row = version.rows.find((one) => one.id === id);
    const declines = row ? (yield remarksOn(row)).declines : before;
    if (!at) {
      const notices = version.text.match(/data-uncounted="[^"]*/g) || [];
      counts = declines > 0 && !notices.some((notice) => notice.split(/[" ]/).includes(id));
    } else if (version.trusted) {
      counts = declines > before || (counts && declines > 0);
    }
    before = declines;
  }
  return counts;
});
