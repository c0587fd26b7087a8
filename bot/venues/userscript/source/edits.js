// Adding, declining and undoing. Edits are saved one after another, so that the editor need not wait for them.

const REASONS = ['common', 'target', 'words'];
let lastEdit = Promise.resolve();

/** Runs `work` in its turn. If it fails, the suggestions are as they were, with a notice. */
function inTurn(chosen, work) {
  const before = chosen.map((one) => one.state);
  chosen.forEach((one) => update(one, { state: 'saving', notice: '' }));
  lastEdit = lastEdit.then(work).catch((error) => chosen.forEach((one, at) => {
    if (one.state === 'saving') {
      fail(one, error, before[at]);
    }
  }));
  return lastEdit;
}

function fail(suggestion, error, state = 'open') {
  if (['linked', 'gone', 'marked'].includes(error.key)) {
    update(suggestion, { state: error.key, notice: say(`meanwhile_${error.key}`) });
  } else {
    const isOpen = ['open', 'marked'].includes(state);
    update(suggestion, { state: isOpen ? (suggestion.declined && 'marked') || 'open' : state, notice: messageOf(error) });
  }
}

/** Refuses if the row has gone, or has been declined in a way that the editor has not seen. */
function checkStillOpen(suggestion, notesSeen) {
  if (!suggestion.listed) {
    throw new Notice('gone');
  }
  if (suggestion.declined && suggestion.notes !== notesSeen) {
    throw new Notice('marked');
  }
}

function notesSeen(suggestion) {
  return suggestion.declined ? suggestion.notes : null;
}

function summaryOf(links) {
  if (links.length === 1) {
    return write(links[0].wanted ? 'wanted_summary' : 'link_summary', links[0]);
  }
  return write('links_summary', { targets: links.map((one) => `[[${one.target}]]`).join(', ') });
}

/** Adds links to one article, in one edit. One that no longer fits is left out, with a notice. */
function add(chosen) {
  const seen = new Map(chosen.map((one) => [one, notesSeen(one)]));
  const saving = () => chosen.filter((one) => one.state === 'saving');
  return inTurn(chosen, task(function* () {
    for (const title of unique(chosen.map((one) => one.page))) {
      yield suggestionsOn(yield read(title));
    }
    const revision = yield revise(chosen[0].source, task(function* (article) {
      const places = [];
      for (const one of saving()) {
        try {
          checkStillOpen(one, seen.get(one));
          const start = yield placeIn(article, one);
          const end = start + one.anchor.length;
          if (places.some((other) => other.start <= end && start <= other.end)) {
            throw new Notice('changed');
          }
          places.push({ one, start, end });
        } catch (error) {
          fail(one, error);
        }
      }
      const text = places.sort((a, b) => b.start - a.start)
        .reduce((sum, { one, start }) => splice(sum, start, one.anchor, one.replacement), article.text);
      return places.length > 0 && { text, summary: summaryOf(saving()) };
    }));
    saving().forEach((one) => update(one, { state: 'added', revision }));
  }));
}

function inertText(text) {
  return text.trim().replace(/[|{}<>[\]~&'_]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The mark that the bot reads. A wiki without the template gets the word, and so no red link. */
const markFor = task(function* (reason, typed) {
  const [template, word] = [WIKI.marks.not_done_templates[0], WIKI.marks.not_done_words[0]];
  const label = reason && `<span class="desirelines-reason" data-reason="${reason}">${write(`reason_${reason}`)}</span>`;
  return [(yield templateNamed(template)) ? `{{${template}}}` : `${word}:`, label, inertText(typed), '~~~~']
    .filter(Boolean).join(' ');
});

function withLine(page, row, line) {
  const lines = page.text.split('\n');
  lines[row.number] = line;
  return lines.join('\n');
}

function rowOf(page, suggestion) {
  return rowsIn(page).find((row) => row.id === suggestion.id);
}

/** `reason` is one of REASONS, or nothing. What the editor has typed stays on the suggestion until it is saved. */
function decline(suggestion, reason) {
  const seen = notesSeen(suggestion);
  return inTurn([suggestion], task(function* () {
    const mark = yield markFor(reason, suggestion.typed);
    let unmarked;
    const revision = yield revise(suggestion.page, task(function* (page) {
      yield suggestionsOn(page);
      checkStillOpen(suggestion, seen);
      unmarked = rowOf(page, suggestion);
      const text = withLine(page, unmarked, `${unmarked.line} ${mark}`);
      return { text, summary: write('decline_summary', suggestion) };
    }));
    update(suggestion, { state: 'declined', revision, unmarked, typed: '' });
  }));
}

/** The list without the editor's mark. If the bot has cleared the row since, it is put back, which reopens it. */
const withoutMark = task(function* (page, suggestion) {
  const { unmarked, revision } = suggestion;
  const row = rowOf(page, suggestion);
  const tableEnd = page.text.indexOf('\n|}', page.text.indexOf('desirelines-worklist'));
  if (!row && unmarked.line.startsWith('|') && tableEnd >= 0) {
    return splice(page.text, tableEnd, '', `\n|-\n${unmarked.line}`);
  }
  // Only the saved version has the signature spelled out.
  const mark = rowOf({ text: yield textOf(revision) }, suggestion).line.slice(unmarked.line.length);
  if (!row || !mark || !row.line.includes(mark)) {
    throw new Notice('too_late');
  }
  return withLine(page, row, splice(row.line, row.line.lastIndexOf(mark), mark, ''));
});

/** Takes back what the editor did, and nothing that anyone has done since. */
const undo = task(function* (suggestion) {
  if (suggestion.state === 'chosen') {
    update(suggestion, { state: suggestion.declined ? 'marked' : 'open' });
  }
  if (suggestion.state === 'saving') {
    yield lastEdit;
  }
  const wasAdded = suggestion.state === 'added';
  if (wasAdded || suggestion.state === 'declined') {
    yield inTurn([suggestion], task(function* () {
      yield revise(wasAdded ? suggestion.source : suggestion.page, task(function* (page) {
        const text = wasAdded ? unlinked(page.text, suggestion) : yield withoutMark(page, suggestion);
        return { text, summary: write(wasAdded ? 'undo_add_summary' : 'undo_decline_summary', suggestion) };
      }));
      update(suggestion, { state: 'open', declined: false, listed: true });
      yield read(suggestion.page).then(suggestionsOn).catch(mw.log.warn);
    }));
  }
});

function warnOfUnsavedWork(event) {
  if (Array.from(suggestions.values()).some((one) => ['saving', 'chosen'].includes(one.state))) {
    event.preventDefault();
  }
}
