// In an article or a draft that has no suggestions: the button that asks the bot for some.

import { button, pageLink } from './controls';
import { element, fillWith } from './elements';
import { INDEX, Notice, say, wordsOf, write } from './texts';
import { revise } from './wiki';

const WAITING_SECONDS = 3600;
const askedKey = () => `desirelines:${INDEX}:asked:${mw.config.get('wgArticleId')}`;

/** Whether the editor has lately asked for this page, so that its suggestions may come at any time. */
export function hasAsked(): boolean {
  return Boolean(mw.storage.get(askedKey()));
}

/** Adds the editor's line, unless it is there and still waits. */
async function ask(requests: string): Promise<void> {
  const title = mw.config.get('wgPageName').replace(/_/g, ' ');
  const [start, user] = [`* [[:${title}]] – `, mw.config.get('wgUserName') ?? ''];
  await revise(requests, async (page) => {
    if (page.title !== requests) {
      throw new Notice('missing', { title: requests });
    }
    const lines = page.text.split('\n');
    const isOurs = (line: string) => line.startsWith(start) && line.includes(user, start.length);
    const waits = lines.some((line, at) => isOurs(line) && !lines[at + 1]?.includes('desirelines-answer'));
    return waits ? undefined : { text: `${page.text}\n${start}~~~~`, summary: write('ask_summary', { title }) };
  });
  mw.storage.set(askedKey(), '1', WAITING_SECONDS);
}

/** `requests` is the title of the page for them. */
export function offerToAsk(requests: string): void {
  const status = element('span', '', { role: 'status' });
  const corner = element('div', 'corner asking', {}, status);
  const showAsked = () => {
    start.remove();
    fillWith(status, Object.assign(pageLink(requests, say('asked')), { className: 'desirelines-button' }));
  };
  const start = button(say('ask'), async () => {
    start.disabled = true;
    try {
      await ask(requests);
      showAsked();
    } catch (error) {
      start.disabled = false;
      fillWith(status, element('span', 'warning', {}, say('failed', { error: wordsOf(error) })));
    }
  });
  corner.append(start);
  if (hasAsked()) {
    showAsked();
  }
  document.body.append(corner);
}

export function withdrawOffer(): void {
  document.querySelector('.desirelines-asking')?.remove();
}
