// Review: one suggestion at a time, judged by key or tap.

import { untilBack } from './back';
import { obstacleTo, paragraphBox, paragraphOf, previewOf, targetCard } from './card';
import {
  addButtons,
  announceFailure,
  askWhy,
  button,
  isPlainKey,
  pageLink,
  pressByKey,
  signButton,
  statusOf,
} from './controls';
import { add, choose, decline, type Reason, undo } from './edits';
import { type Child, element, fillWith } from './elements';
import { reveal } from './highlight';
import { askForSentence } from './sentence';
import { canJudge, canUndo, type State, type Suggestion, watchers } from './suggestions';
import { say } from './texts';

const READ_AHEAD = 2;
const GLANCE_MILLISECONDS = 300; // a second A must not take the next suggestion unseen
const TYPING_PAUSE_MILLISECONDS = 1000;
const TOTALS: Record<string, State> = {
  chosen: 'chosen',
  saving: 'saving',
  added: 'added',
  declined: 'declined',
  left: 'open',
};

/**
 * On a list, Add saves at once and the review covers the page. In an article, `marks` has the suggestions' words on
 * the page: the review then stays at its foot, and Add collects links for one edit.
 */
export class Review {
  private readonly head = element('header');
  private readonly body = element('div', 'body');
  private readonly status = element('div', 'results', { role: 'status' });
  private readonly actions = element('footer');
  private readonly dialog = element('dialog', 'review', { tabIndex: -1, ariaLabel: say('title') });
  private remarks = element('div');
  private at = 0;
  /** What keeps the current link from being added. Undefined until that is known. */
  private obstacle?: string;
  /** What the editor has just judged, until they go back. */
  private last?: Suggestion;
  /** Failures stay in sight until the editor has been back to them. */
  private readonly failed = new Set<Suggestion>();
  private strayKeyAt = -Infinity;
  private leaveHistory = () => {};

  constructor(
    private readonly queue: Suggestion[],
    private readonly marks?: Map<Suggestion, HTMLElement>,
  ) {
    this.dialog.classList.add(marks ? 'desirelines-sheet' : 'desirelines-cover');
    this.dialog.append(this.head, this.body, this.status, this.actions);
    this.dialog.onclose = () => this.closed();
  }

  get isOpen(): boolean {
    return this.dialog.open;
  }

  get chosen(): Suggestion[] {
    return this.queue.filter((one) => one.state === 'chosen');
  }

  private get current(): Suggestion | undefined {
    return this.queue[this.at];
  }

  open(first?: Suggestion): void {
    if (!this.isOpen) {
      document.body.append(this.dialog);
      this.dialog[this.marks ? 'show' : 'showModal']();
      watchers.add(this.changed);
      document.addEventListener('keydown', this.pressed);
      this.leaveHistory = untilBack(() => this.close());
    }
    this.goTo(first ? this.queue.indexOf(first) : this.nextOpen(0));
  }

  close(): void {
    this.dialog.close();
  }

  saveChosen(): void {
    const chosen = this.chosen;
    if (!this.isOpen) {
      this.open();
    }
    this.last = chosen[chosen.length - 1];
    this.follow(chosen, add(chosen));
    this.show(this.queue.length);
  }

  private closed(): void {
    watchers.delete(this.changed);
    document.removeEventListener('keydown', this.pressed);
    this.dialog.remove();
    this.pointAt(undefined);
    this.leaveHistory();
  }

  private nextOpen(from: number): number {
    const at = this.queue.findIndex((one, place) => place >= from && one.state === 'open');
    return at < 0 ? this.queue.length : at;
  }

  private pointAt(suggestion?: Suggestion): void {
    for (const [one, mark] of this.marks ?? []) {
      mark.classList.toggle('desirelines-current', one === suggestion);
    }
  }

  private next(): void {
    this.show(this.nextOpen(this.at + 1));
  }

  /** Out of turn. From there, Undo is only about the suggestion that is shown. */
  private goTo(at: number): void {
    this.last = undefined;
    this.show(at);
  }

  private show(at: number): void {
    this.at = at;
    this.obstacle = undefined;
    this.actions.replaceChildren();
    this.pointAt(this.current);
    if (this.current) {
      this.failed.delete(this.current);
      this.showCard(this.current);
    }
    this.draw();
    this.dialog.focus({ preventScroll: true });
  }

  private async showCard(suggestion: Suggestion): Promise<void> {
    const mark = this.marks?.get(suggestion);
    const text = mark ? undefined : paragraphBox(suggestion);
    const why = suggestion.why && element('p', 'why', { dir: 'auto' }, suggestion.why);
    const remarks = element('div', 'remarks');
    this.remarks = remarks;
    if (suggestion.anchor) {
      fillWith(this.body, text, remarks, targetCard(suggestion), why);
    } else {
      const guess = suggestion.where && element('p', 'why', { dir: 'auto' }, suggestion.where);
      fillWith(this.body, targetCard(suggestion), why, remarks, guess, guess && text);
    }
    if (mark) {
      reveal(mark);
    }
    const glance = new Promise((resolve) => setTimeout(resolve, GLANCE_MILLISECONDS));
    const checked = Promise.all([obstacleTo(suggestion, text), glance]);
    const coming = this.queue.slice(this.at + 1).filter(canJudge);
    for (const next of coming.slice(0, READ_AHEAD)) {
      Promise.allSettled([previewOf(next.target), this.marks ?? paragraphOf(next)]); // a failure is told when shown
    }
    const [obstacle] = await checked;
    if (remarks.isConnected) {
      this.obstacle = obstacle;
      this.draw();
    }
  }

  /** Redraws all but the texts, which may be half read, and a reason, which may be half typed. */
  private draw(): void {
    const suggestion = this.current;
    const previous = signButton('‹', say('previous'), () => this.goTo(this.at - 1));
    previous.disabled = !this.at;
    fillWith(
      this.head,
      element('b', '', { dir: 'auto' }, suggestion && !this.marks ? pageLink(suggestion.source) : say('title')),
      element(
        'span',
        '',
        { dir: 'auto' },
        suggestion && say('progress', { number: this.at + 1, count: this.queue.length }),
      ),
      previous,
      signButton('×', say('close'), () => this.close()),
      element('progress', '', { max: this.queue.length, value: this.at, ariaHidden: 'true' }),
    );
    this.drawResults();
    if (!suggestion) {
      this.drawEnd();
      return;
    }
    const obstacle = canJudge(suggestion) && this.obstacle !== suggestion.notice && this.obstacle;
    fillWith(
      this.remarks,
      statusOf(suggestion),
      obstacle && element('span', 'status warning', {}, obstacle),
      ...suggestion.comments.map((comment) => element('q', '', { dir: 'auto' }, comment)),
    );
    if (!canJudge(suggestion) || !this.actions.querySelector('form')) {
      this.setActions(...this.buttonsFor(suggestion));
    }
  }

  private setActions(...actions: Child[]): void {
    const hadFocus = this.actions.contains(document.activeElement);
    fillWith(this.actions, ...actions);
    if (hadFocus) {
      this.dialog.focus({ preventScroll: true });
    }
  }

  private buttonsFor(suggestion: Suggestion): Child[] {
    const skip = button(say(canJudge(suggestion) ? 'skip' : 'next'), () => this.next(), 'plain', 'S');
    if (!canJudge(suggestion)) {
      return [this.undoButton(suggestion, 'plain'), skip];
    }
    const declining = button(say('decline'), () => this.askWhy(suggestion), 'destructive', 'D');
    declining.disabled = !suggestion.mayEditList;
    const [add, cancel] = [() => this.add(suggestion), () => this.setActions(...this.buttonsFor(suggestion))];
    const write = () => {
      askForSentence(this.actions, suggestion, add, cancel);
      this.body.querySelector('mark')?.scrollIntoView({ block: 'center' });
    };
    const adding = addButtons(suggestion, add, write, 'primary');
    for (const one of adding) {
      one.disabled = this.obstacle !== '' || !suggestion.mayEditArticle;
    }
    const href = mw.util.getUrl(suggestion.source, { action: 'edit', section: suggestion.section });
    const byHand = element('a', 'button plain', { href, target: '_blank' }, say('edit'));
    return [declining, skip, ...((this.obstacle || !adding.length) && suggestion.mayEditArticle ? [byHand] : adding)];
  }

  private undoButton(suggestion: Suggestion, look: string): Child {
    const undoIt = () => {
      this.follow([suggestion], undo(suggestion));
      this.goTo(this.queue.indexOf(suggestion));
    };
    return (canUndo(suggestion) || suggestion.state === 'saving') && button(say('undo'), undoIt, look, 'U');
  }

  /** A line for each failure, and one for the last action. */
  private drawResults(): void {
    const line = (one: Suggestion, action: Child) => {
      const words = element('span', '', {}, element('bdi', '', {}, one.target), ' · ', statusOf(one));
      return element('div', 'last', {}, words, action);
    };
    const failures = [...this.failed].map((one) => {
      const show = () => this.goTo(this.queue.indexOf(one));
      return line(one, button(say('show'), show, 'quiet'));
    });
    const undoLast = this.last && !this.failed.has(this.last) && this.undoButton(this.last, 'quiet');
    fillWith(this.status, ...failures, this.last && undoLast && line(this.last, undoLast));
  }

  private drawEnd(): void {
    const count = (state: State) => this.queue.filter((one) => one.state === state).length;
    const tally = Object.entries(TOTALS).map(([name, state]) => {
      const figure = element('b', '', {}, String(mw.language.convertNumber(count(state))));
      return count(state) > 0 && element('div', '', {}, figure, say(`total_${name}`));
    });
    const words = element('p', '', {}, say(count('chosen') ? 'ready' : 'finished'));
    fillWith(this.body, element('div', 'end', {}, words, element('div', 'tally', {}, ...tally)));
    this.setActions(
      count('open') > 0 && button(say('again'), () => this.goTo(this.nextOpen(0))),
      count('chosen')
        ? button(say('save', { count: count('chosen') }), () => this.saveChosen(), 'primary', 'Enter')
        : button(say('close'), () => this.close(), 'primary'),
    );
  }

  private readonly changed = (suggestion: Suggestion): void => {
    if (this.queue.includes(suggestion) && (!this.current || suggestion === this.current)) {
      this.draw();
    } else if (suggestion === this.last) {
      this.drawResults();
    }
  };

  /** Tells of a failure wherever the editor is by then. */
  private async follow(saved: Suggestion[], saving: Promise<void>): Promise<void> {
    await saving;
    for (const one of saved.filter(({ notice }) => notice)) {
      if (!this.isOpen) {
        announceFailure(one);
      } else if (one !== this.current) {
        this.failed.add(one);
        this.drawResults();
      }
    }
  }

  /** Goes on without waiting for the wiki. */
  private judged(suggestion: Suggestion, saving: Promise<void>): void {
    this.last = suggestion;
    this.follow([suggestion], saving);
    this.next();
  }

  private add(suggestion: Suggestion): void {
    this.judged(suggestion, this.marks ? Promise.resolve(choose(suggestion)) : add([suggestion]));
  }

  private askWhy(suggestion: Suggestion): void {
    const chosen = (reason?: Reason) => this.judged(suggestion, decline(suggestion, reason));
    askWhy(this.actions, suggestion, chosen, () => this.setActions(...this.buttonsFor(suggestion)));
  }

  private readonly pressed = (event: KeyboardEvent): void => {
    const target = event.target as Element;
    const form = this.actions.querySelector('form');
    const isOnControl = event.key === 'Enter' && target.closest('a, button');
    if (target.closest('input, textarea, select, [contenteditable]') || isOnControl || !isPlainKey(event)) {
      return;
    }
    if (form) {
      // The form keeps its own keys. These come after a click beside it.
      if (event.key !== 'Tab' && event.key !== 'Enter') {
        form.onkeydown?.(event);
      }
    } else if (event.key === 'Escape') {
      event.preventDefault();
      this.close();
    } else if (event.key === 'ArrowLeft' && this.at) {
      this.goTo(this.at - 1);
    } else {
      // After a letter that is no command, the editor is typing words.
      const isTyping = event.timeStamp - this.strayKeyAt < TYPING_PAUSE_MILLISECONDS;
      if ((isTyping || !pressByKey(this.dialog, event)) && /^\p{L}$/u.test(event.key)) {
        this.strayKeyAt = event.timeStamp;
      }
    }
  };
}
