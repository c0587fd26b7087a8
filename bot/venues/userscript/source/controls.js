// What the list and the review have in common: buttons, the reasons for declining, and a suggestion's status.

/** `look` is a class such as `primary`. The review presses the button when `key` is typed. */
function button(label, onclick, look = 'plain', key = '') {
  const made = element(`button.button.${look}`, { type: 'button', onclick }, label);
  if (key) {
    made.setAttribute('aria-keyshortcuts', key);
    made.append(element('kbd', { ariaHidden: 'true' }, key));
  }
  return made;
}

function signButton(sign, meaning, onclick) {
  return Object.assign(button(sign, onclick, 'sign'), { ariaLabel: meaning, title: meaning });
}

function pageLink(title, label = title) {
  return element('a', { href: mw.util.getUrl(title), target: '_blank' }, label);
}

function addLabel(suggestion) {
  return say(suggestion.state === 'marked' ? 'add_anyway' : 'add');
}

/** Asks why. `chosen` gets one of REASONS, or nothing for a reason of the editor's own. */
function reasonForm(suggestion, chosen, cancelled) {
  const input = element('input', { value: suggestion.typed, maxLength: 300, dir: 'auto', placeholder: say('reason') });
  input.setAttribute('aria-label', say('reason'));
  input.oninput = () => { suggestion.typed = input.value; };
  const onsubmit = (event) => {
    event.preventDefault();
    chosen();
  };
  return element('form.reasons', { onsubmit },
    ...REASONS.map((reason, at) => button(say(`reason_${reason}`), () => chosen(reason), 'plain', String(at + 1))),
    element('div.own-reason', {}, input,
      button(say('decline'), () => chosen(), 'destructive', '4'), signButton('×', say('cancel'), cancelled)));
}

/** One line on what has become of it. What the editor saved links to the edit. */
function statusOf(suggestion) {
  const { state, revision, notice } = suggestion;
  const isMine = state === 'added' || state === 'declined';
  const told = state !== 'open' && (isMine || !notice) && say(state);
  const counts = isTrusted({ groups: mw.config.get('wgUserGroups') });
  const warning = notice || (state === 'declined' && !counts && say('not_trusted'));
  return element(`span.status.${warning ? 'warning' : state}`, {},
    isMine ? pageLink(`Special:Diff/${revision}`, told) : told, told && warning && ' · ', warning);
}

function canUndo(suggestion) {
  return ['chosen', 'added', 'declined'].includes(suggestion.state);
}

function canJudge(suggestion) {
  return ['open', 'marked'].includes(suggestion.state);
}
