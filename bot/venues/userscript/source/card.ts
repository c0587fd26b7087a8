// What the review shows of one suggestion: its paragraph as the article now has it, and a preview of the target.

import { pageLink } from './controls';
import { element, fillWith, removeAll } from './elements';
import { canJudge, placeIn, type Suggestion, update } from './suggestions';
import { Notice, shortened } from './texts';
import { read, remembering, render } from './wiki';
import { markedParagraph } from './wikitext';

const CLUTTER =
  'style, link, table, figure, .thumb, .reference, .references, .mw-references-wrap, .error, .noprint, a.new[title^="Template:"]';

/** The first paragraph of the target, and its first picture. */
export const previewOf = remembering(async (title: string) => {
  const lead = await render({ page: title, section: 0, redirects: true });
  const pictures = [...lead.querySelectorAll<HTMLImageElement>('.infobox img, figure img')];
  removeAll(lead, CLUTTER);
  const paragraphs = Array.from(lead.querySelectorAll('p'), (paragraph) => paragraph.textContent.trim());
  return {
    text: shortened(paragraphs.find((one) => one.length > 20) ?? ''),
    picture: pictures.find((image) => image.width >= 80)?.getAttribute('src'),
  };
});

/** The paragraph as the article now has it, or why the link can't be added. */
export const paragraphOf = remembering(async (suggestion: Suggestion) => {
  const article = await read(suggestion.source);
  const start = await placeIn(article, suggestion);
  if (start < 0) {
    return undefined;
  }
  const text = markedParagraph(article.text, start, suggestion.anchor);
  const body = await render({ text, title: article.title, contentmodel: 'wikitext' });
  removeAll(body, CLUTTER);
  for (const link of body.querySelectorAll('a')) {
    link.target = '_blank';
  }
  return body.querySelector('mark')?.closest('p, li, dd, pre');
});

/** The row's sentence, until `obstacleTo` has the paragraph. */
export function paragraphBox({ before, words, after }: Suggestion): HTMLElement {
  const sentence = element('p', '', {}, before, element('mark', '', {}, words), after);
  return element('div', 'paragraph', { dir: 'auto' }, sentence);
}

/** Checks the article, and shows its paragraph in `box` if there is one. Gives what keeps the link from being added. */
export async function obstacleTo(suggestion: Suggestion, box?: HTMLElement): Promise<string> {
  const wasOpen = canJudge(suggestion);
  try {
    const paragraph = box && (await paragraphOf(suggestion));
    if (paragraph) {
      fillWith(box, element('p', '', {}, ...paragraph.cloneNode(true).childNodes));
      box.scrollTop = (box.querySelector('mark')?.offsetTop ?? 0) - box.clientHeight / 2;
    } else if (!box) {
      await placeIn(await read(suggestion.source), suggestion);
    }
  } catch (error) {
    // After a failed request, saving checks again.
    if (error instanceof Notice && error.key !== 'linked') {
      return error.message;
    }
    if (error instanceof Notice && wasOpen && canJudge(suggestion)) {
      update(suggestion, { state: 'linked' });
    }
  }
  return '';
}

/** The target's title with a preview that fills in when it arrives. */
export function targetCard({ target, description, quote }: Suggestion): HTMLElement {
  const text = element('p', '', {}, description);
  const title = element('b', '', {}, pageLink(target));
  const said = quote && element('q', '', {}, quote);
  const card = element('div', 'target', { dir: 'auto' }, element('div', '', {}, title, text, said));
  previewOf(target).then((preview) => {
    text.textContent = preview.text || description;
    if (said && text.textContent.includes(quote)) {
      said.remove();
    }
    card.append(preview.picture ? element('img', '', { src: preview.picture, alt: '' }) : '');
  }, mw.log.warn);
  return card;
}
