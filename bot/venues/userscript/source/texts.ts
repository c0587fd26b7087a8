// What script.py tells the script about its wiki, and the texts that it shows and saves.

type Texts = Record<string, string>;
type Values = Record<string, string | number>;

interface Language {
  texts: Texts;
  /** How the wiki's editors decline: a template's name, and the words for a wiki that lacks it. */
  decline: { template: string; words: string };
}

declare const SETUP: { index: string; trusted: string[]; languages: Record<string, Language>; style: string[] };

declare global {
  interface Window {
    desirelinesTexts?: Texts;
  }
}

function language(code: string): Language | undefined {
  return SETUP.languages[code] ?? SETUP.languages[code.split('-')[0]];
}

export const { index: INDEX, trusted: TRUSTED_GROUPS, style: STYLE } = SETUP;
/** The index is in the bot's user space. A copy that was not published knows neither. */
export const BOT = /:([^/]+)/.exec(INDEX)?.[1];
export const WIKI = language(mw.config.get('wgContentLanguage')) ?? SETUP.languages.en;
const USER = language(mw.config.get('wgUserLanguage')) ?? WIKI;

function fill(texts: Texts, key: string, values: Values): string {
  const text = window.desirelinesTexts?.[key] || texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** A text for the screen, in the editor's language. */
export function say(key: string, values: Values = {}): string {
  return fill(USER.texts, key, values);
}

/** A text to save, in the wiki's language. */
export function write(key: string, values: Values = {}): string {
  return fill(WIKI.texts, key, values);
}

/** Something to tell the editor, in so many words. */
export class Notice extends Error {
  constructor(
    readonly key: string,
    values: Values = {},
  ) {
    super(say(key, values));
  }
}

export function wordsOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function shortened(text: string, longest = 320): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest).replace(/ \S*$/, '')}…` : line;
}
