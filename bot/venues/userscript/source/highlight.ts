// Finds a suggestion's words in the rendered article.

import { element } from './elements';
import type { Suggestion } from './suggestions';
import { say } from './texts';
import { startsOf } from './wikitext';

const CONTEXT_COMPARED = 60;
const BLOCKS = 'p, li, dd, td';
const UNREAD = 'style, .reference, .noprint';
const NOT_PROSE = 'a, .references, .mw-editsection, .navbox, .desirelines-words';

/** A character of the page. Parsoid wraps each entity in a span, so even one word may lie in several nodes. */
interface Spot {
  node: Text;
  offset: number;
}

/** Only the letters and digits, for comparing a quotation with the text that it came from. */
function letters(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
}

function sharedStart(one: string[], other: string[]): number {
  const differs = one.findIndex((letter, at) => letter !== other[at]);
  return Math.min(differs < 0 ? one.length : differs, CONTEXT_COMPARED);
}

/** How many letters on both sides of the words are those of the suggestion's sentence. */
function likeness(before: string, after: string, suggestion: Suggestion): number {
  const backwards = sharedStart(letters(suggestion.before).reverse(), letters(before).reverse());
  return backwards + sharedStart(letters(suggestion.after), letters(after));
}

function spotsIn(block: Element): Spot[] {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) {
    nodes.push(walker.currentNode as Text);
  }
  const read = nodes.filter((node) => !node.parentElement?.closest(UNREAD));
  return read.flatMap((node) => Array.from({ length: node.length }, (_, offset) => ({ node, offset })));
}

function spaced(text: string): string {
  return text.replace(/\s/g, ' ');
}

/** Highlights the suggestion's words. Gives nothing where the page leaves doubt about which are meant. */
export function highlight(content: Element, suggestion: Suggestion): HTMLElement | undefined {
  const words = spaced(suggestion.words);
  const found: { spots: Spot[]; score: number }[] = [];
  for (const block of content.querySelectorAll(BLOCKS)) {
    const all = spaced(block.textContent).includes(words) ? spotsIn(block) : [];
    const text = spaced(all.map(({ node, offset }) => node.data[offset]).join(''));
    const isFree = ({ node }: Spot) => node.parentElement?.closest(`${BLOCKS}, ${NOT_PROSE}`) === block;
    for (const start of block.closest(NOT_PROSE) ? [] : startsOf(text, words)) {
      const spots = all.slice(start, start + words.length);
      if (spots.every(isFree)) {
        found.push({ spots, score: likeness(text.slice(0, start), text.slice(start + words.length), suggestion) });
      }
    }
  }
  const [best, second] = found.sort((a, b) => b.score - a.score);
  const needed = Math.min(10, letters(suggestion.before + suggestion.after).length);
  if (!best || best.score < needed || second?.score === best.score) {
    return undefined;
  }
  const [first, last] = [best.spots[0], best.spots[best.spots.length - 1]];
  const range = document.createRange();
  range.setStart(first.node, first.offset);
  range.setEnd(last.node, last.offset + 1);
  const title = say('link_to', { target: suggestion.target });
  const mark = element('mark', 'words', { tabIndex: 0, role: 'button', title }, range.extractContents());
  range.insertNode(mark);
  return mark;
}

/** Scrolls the words into the part of the screen that the review leaves free, opening a folded section. */
export function reveal(words: Element): void {
  for (let folded = words.closest('[hidden]'); folded; folded = folded.parentElement?.closest('[hidden]') ?? null) {
    folded.dispatchEvent(new Event('beforematch', { bubbles: true }));
  }
  window.scrollBy(0, words.getBoundingClientRect().top - window.innerHeight / 4);
}
