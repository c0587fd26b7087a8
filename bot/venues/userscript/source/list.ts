// On a worklist or a talk page: each row's buttons and status, and the button that starts a review.

import { obstacleTo, paragraphBox } from './card';
import { addButtons, announceFailure, askWhy, button, statusOf } from './controls';
import { add, decline, type Reason, undo } from './edits';
import { element, fillWith } from './elements';
import { Review } from './review';
import { idOf } from './rows';
import { askForSentence } from './sentence';
import { canJudge, canUndo, lookAtArticles, type Suggestion, suggestionsOn, watchers } from './suggestions';
import { say } from './texts';
import { queryPages, read } from './wiki';

const [TEMPLATES, MODULES] = [10, 828];

function rowControls(suggestion: Suggestion, home: HTMLElement): HTMLElement {
  const status = element('span', '', { role: 'status' });
  const actions = element('div', 'actions', { className: 'plainlinks' });
  const editLink = [...home.querySelectorAll('.desirelines-edit a')].pop();
  const act = async (saving: Promise<void>) => {
    await saving;
    const { top, bottom } = status.getBoundingClientRect();
    if (suggestion.notice && (top < 0 || bottom > window.innerHeight)) {
      announceFailure(suggestion);
    }
  };
  const chosen = (reason?: Reason) => act(decline(suggestion, reason));
  const cancel = () => {
    drawActions();
    [...actions.querySelectorAll('button')].pop()?.focus();
  };
  const save = () => act(add([suggestion]));
  const write = () => {
    const paragraph = paragraphBox(suggestion);
    askForSentence(actions, suggestion, save, cancel, paragraph);
    obstacleTo(suggestion, paragraph); // Saving checks again, and tells.
  };
  const drawActions = () => {
    const mayAdd = canJudge(suggestion) && suggestion.mayEditArticle;
    const mayDecline = canJudge(suggestion) && suggestion.mayEditList;
    fillWith(
      actions,
      canUndo(suggestion) && button(say('undo'), () => act(undo(suggestion)), 'quiet'),
      ...(mayAdd ? addButtons(suggestion, save, write, 'progressive').reverse() : []),
      mayDecline && button(say('decline'), () => askWhy(actions, suggestion, chosen, cancel)),
      mayAdd && !suggestion.notice && editLink?.cloneNode(true),
    );
  };
  const draw = () => {
    home.dataset.desirelinesState = suggestion.state;
    const isByHand = Boolean(suggestion.notice) && canJudge(suggestion) && suggestion.mayEditArticle;
    home.classList.toggle('desirelines-by-hand', isByHand);
    fillWith(status, statusOf(suggestion));
    if (!canJudge(suggestion) || !actions.querySelector('form')) {
      drawActions();
    }
  };
  home.classList.toggle('desirelines-wordless', !suggestion.anchor);
  draw();
  watchers.add((changed) => changed === suggestion && draw());
  return element('div', 'controls', {}, status, actions);
}

function reviewBar(all: Suggestion[]): HTMLElement {
  const open = () => all.filter((one) => one.state === 'open');
  const start = button(say('review'), () => new Review(open()).open(), 'primary');
  const count = element('span');
  const draw = () => {
    count.textContent = say('open_count', { count: open().length });
    start.disabled = !open().length;
  };
  draw();
  watchers.add(draw);
  return element('div', 'bar', {}, start, count);
}

/** The suggestions of this page, and of the lists that it transcludes. */
async function suggestionsShown(ids: string[]): Promise<Suggestion[]> {
  const title = mw.config.get('wgPageName');
  const all = await suggestionsOn(await read(title));
  const isWhole = () => ids.every((id) => all.some((one) => one.id === id));
  const pages = isWhole() ? [] : await queryPages([title], { prop: 'templates', tllimit: 'max' });
  const used = pages.flatMap((page) => page.templates ?? []).filter((one) => one.ns !== MODULES);
  // A list is seldom in the templates' namespace, so those come last.
  for (const one of used.sort((a, b) => Number(a.ns === TEMPLATES) - Number(b.ns === TEMPLATES))) {
    const page = !isWhole() && (await read(one.title).catch(() => undefined)); // It may be a red link.
    all.push(...(page ? await suggestionsOn(page) : []));
  }
  return all.filter((one) => ids.includes(one.id));
}

/** `spans` are the rows' data in the rendered page. Their state comes from the wikitext, which has the comments. */
export async function showOnList(spans: HTMLElement[]): Promise<void> {
  const all = await suggestionsShown(spans.map((span) => idOf(span.dataset)));
  const groups = new Map<Element, Suggestion[]>();
  for (const span of spans) {
    const suggestion = all.find((one) => one.id === idOf(span.dataset));
    const home = span.closest<HTMLElement>('td, li');
    const list = span.closest('table, ul');
    if (suggestion && home && list && !home.querySelector('.desirelines-controls')) {
      home.append(rowControls(suggestion, home));
      groups.set(list, [...(groups.get(list) ?? []), suggestion]);
    }
  }
  for (const [list, group] of groups) {
    list.before(reviewBar(group));
  }
  await lookAtArticles(all);
}
