// The box in which an editor writes a sentence for a link. The bot writes none.

import { button, signButton } from './controls';
import { type Child, element } from './elements';
import type { Suggestion } from './suggestions';
import { say } from './texts';
import { linkedTitle, linksTo } from './wikitext';

/** What the editor has typed, for as long as it is not saved. */
const drafts = new WeakMap<Suggestion, string>();

/** Opens the box in `place`, below the `paragraph` unless that is in sight already. */
export function askForSentence(
  place: Element,
  suggestion: Suggestion,
  written: () => void,
  cancel: () => void,
  paragraph?: Child,
): void {
  const link = suggestion.replacement;
  const [value, ariaLabel] = [drafts.get(suggestion) ?? link, say('sentence', { link })];
  const input = element('textarea', '', { value, ariaLabel, rows: 3, dir: 'auto' });
  const hint = element('small', '', { role: 'alert' }, say('sentence_hint'));
  const save = () => {
    const sentence = input.value.replace(/\s*\n\s*/g, ' ').trim();
    if (linksTo(sentence, [linkedTitle(suggestion)]) && /\p{L}/u.test(sentence.replace(/\[\[.*?\]\]/g, ''))) {
      suggestion.sentence = sentence;
      written();
    } else {
      hint.classList.add('desirelines-warning');
      hint.textContent = say('no_link', { link });
    }
  };
  const buttons = [button(say('save_sentence'), save, 'primary'), signButton('×', say('cancel'), cancel)];
  const form = element('form', 'sentence', {}, paragraph, hint, input, ...buttons);
  input.oninput = () => drafts.set(suggestion, input.value);
  form.onkeydown = (event) => {
    event.stopPropagation();
    const action = event.key === 'Escape' ? cancel : event.key === 'Enter' && event.target === input && save;
    if (action && !event.isComposing) {
      event.preventDefault();
      action();
    }
  };
  place.replaceChildren(form);
  input.focus();
  if (value === link) {
    input.setSelectionRange(0, 0);
  }
}
