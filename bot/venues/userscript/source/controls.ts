// What the list and the review have in common: buttons, the reasons for declining, and a suggestion's status.

import { isTrusted, type Reason, reasonsFor } from './edits';
import { element } from './elements';
import { canJudge, type Suggestion } from './suggestions';
import { say } from './texts';

/** `look` is a class such as `primary`. `pressByKey` presses the button when `key` is typed. */
export function button(label: string, onclick: () => void, look = 'plain', key = ''): HTMLButtonElement {
  const hint = key && element('kbd', '', { ariaHidden: 'true' }, key);
  return element('button', `button ${look}`, { type: 'button', onclick, ariaKeyShortcuts: key || null }, label, hint);
}

export function signButton(sign: string, meaning: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(button(sign, onclick, 'sign'), { ariaLabel: meaning, title: meaning });
}

/** Whether one of the buttons has this key. On a keyboard of another script, the key's place counts. */
export function pressByKey(buttons: Element, event: KeyboardEvent): boolean {
  const typed = /^\w+$/.test(event.key) ? event.key : event.code.replace(/^Key|^Digit/, '');
  const key = typed === 'ArrowRight' ? 's' : typed.toLowerCase();
  const pressed = [...buttons.querySelectorAll('button')].find((one) => one.ariaKeyShortcuts?.toLowerCase() === key);
  if (pressed) {
    event.preventDefault();
    pressed.click();
  }
  return Boolean(pressed);
}

export function isPlainKey(event: KeyboardEvent): boolean {
  return !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
}

export function pageLink(title: string, label = title): HTMLAnchorElement {
  return element('a', '', { href: mw.util.getUrl(title), target: '_blank' }, label);
}

function addLabel(suggestion: Suggestion): string {
  const isDoubted = suggestion.state === 'marked' || suggestion.unread.length > 0;
  return suggestion.anchor ? say(isDoubted ? 'add_anyway' : 'add') : say('add_to', { heading: suggestion.seeAlso });
}

/** The ways to add its link. With no words to link, those are a sentence and a line, as far as the row has places. */
export function addButtons(suggestion: Suggestion, add: () => void, write: () => void, look: string) {
  const { anchor, place, seeAlso } = suggestion;
  const addAsItIs = () => {
    suggestion.sentence = '';
    add();
  };
  return [
    ...(!anchor && place ? [button(say('write'), write, 'progressive', 'W')] : []),
    ...(anchor || seeAlso ? [button(addLabel(suggestion), addAsItIs, look, 'A')] : []),
  ];
}

/** Asks why, in `place`. From then on all that is typed is the reason, but for a number as its first key. */
export function askWhy(place: Element, suggestion: Suggestion, chosen: (reason?: Reason) => void, cancel: () => void) {
  const [label, value] = [say('reason'), suggestion.typed];
  const input = element('input', '', { value, maxLength: 300, dir: 'auto', placeholder: label, ariaLabel: label });
  const reasons = reasonsFor(suggestion).map((one, at) =>
    button(say(`reason_${one}`), () => chosen(one), 'plain', String(at + 1)),
  );
  const own = button(say('decline'), () => chosen(), 'destructive', '4');
  const ownReason = element('div', 'own-reason', {}, input, own, signButton('×', say('cancel'), cancel));
  const form = element('form', 'reasons', { tabIndex: -1 }, ...reasons, ownReason);
  input.oninput = () => {
    suggestion.typed = input.value;
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    chosen();
  };
  form.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === 'Escape') {
      event.preventDefault();
      cancel();
    } else if (event.target !== input && isPlainKey(event) && !pressByKey(form, event) && /^\S$/u.test(event.key)) {
      input.focus();
    }
  };
  place.replaceChildren(form);
  // Not the input, which would bring up a phone's keyboard, and not a reason, which a second Enter would choose.
  form.focus({ preventScroll: true });
}

/** What an editor should know before judging it. */
function cautionsOf(suggestion: Suggestion): string[] {
  const cautions = {
    protected: !suggestion.mayEditArticle,
    list_protected: !suggestion.mayEditList,
    unread: suggestion.state === 'open' && suggestion.unread.length > 0,
  };
  return Object.entries(cautions).flatMap(([key, applies]) => (applies && canJudge(suggestion) ? [say(key)] : []));
}

/** One line on what has become of it. What the editor saved links to the edit. */
export function statusOf(suggestion: Suggestion): HTMLElement {
  const { state, revision, notice } = suggestion;
  const isMine = state === 'added' || state === 'declined';
  const told = state !== 'open' && (isMine || !notice) ? say(state) : '';
  const uncounted = state === 'declined' && !isTrusted() ? say('not_trusted') : '';
  const warning = notice || uncounted || cautionsOf(suggestion).join(' ');
  const first = isMine ? pageLink(`Special:Diff/${revision}`, told) : told;
  return element('span', `status ${warning ? 'warning' : state}`, {}, first, told && warning && ' · ', warning);
}

/** For a failure that the editor may not have in sight. It stays until it is tapped. */
export function announceFailure({ id, source, target, notice }: Suggestion): void {
  mw.notify(notice, { title: `${source} → ${target}`, type: 'error', autoHide: false, tag: `desirelines-${id}` });
}
