// What script.py tells the script about its wiki, and the texts that it shows and saves.

type Texts = Record<string, string>;
type Values = Record<string, string | number>;

interface Language {
  texts: Texts;
  /** The language whose plural rules they follow. */
  plurals: string;
  /** How the wiki's editors decline: a template's name, and the words for a wiki that lacks it. */
  decline: { template: string; words: string };
}

declare const SETUP: { index: string; trusted: string[]; languages: Record<string, Language>; style: string[] };

declare global {
  interface Window {
    desirelinesTexts?: Texts;
  }
}

const PLURAL = /\{\{\s*PLURAL:\s*\$(\d+)\s*\|([^{}]*)\}\}/gi;
const BETWEEN_FORMS = /\|(?![^[]*\]\])/;
const PLURAL_ORDER = ['zero', 'one', 'two', 'few', 'many', 'other'] as const;

function language(...codes: string[]): Language | undefined {
  return [...codes, codes[0].split('-')[0]].map((code) => SETUP.languages[code]).find(Boolean);
}

export const { index: INDEX, trusted: TRUSTED_GROUPS, style: STYLE } = SETUP;
/** The index is in the bot's user space. A copy that was not published knows neither. */
export const BOT = /:([^/]+)/.exec(INDEX)?.[1];
export const WIKI = language(mw.config.get('wgContentLanguage')) ?? SETUP.languages.en;

/** Every chain of fallbacks ends in English, but the wiki's own language is the better guess. */
function usersLanguage(): Language {
  const fallbacks = mw.language?.getFallbackLanguages().filter((code) => code !== 'en') ?? [];
  return language(mw.config.get('wgUserLanguage'), ...fallbacks) ?? WIKI;
}

/** As MediaWiki chooses: a form such as `1=…` first, then by the language's rules, and the last for any missing. */
function pluralForm(code: string, count: number, forms: string[]): string {
  const exact = forms.find((form) => form.startsWith(`${count}=`));
  const rules = new Intl.PluralRules(code);
  const kinds = PLURAL_ORDER.filter((kind) => rules.resolvedOptions().pluralCategories.includes(kind));
  const usual = forms.filter((form) => !/^\d+=/.test(form)).slice(0, kinds.indexOf(rules.select(count)) + 1);
  return exact?.replace(/^\d+=/, '') ?? usual.pop() ?? '';
}

/** `$1` is the first of the values. An editor's own text may call it by its name, in braces. */
function fill({ texts, plurals }: Language, key: string, values: Values): string {
  const inOrder = Object.values(values);
  return (window.desirelinesTexts?.[key] || texts[key])
    .replace(PLURAL, (_, at, forms) => pluralForm(plurals, Number(inOrder[at - 1]), forms.split(BETWEEN_FORMS)))
    .replace(/\$(\d+)|\{(\w+)\}/g, (blank, at, name) => {
      const value = (at ? inOrder[at - 1] : values[name]) ?? blank;
      return typeof value === 'number' ? String(mw.language.convertNumber(value)) : value;
    });
}

/** A text for the screen, in the editor's language. */
export function say(key: string, values: Values = {}): string {
  return fill(usersLanguage(), key, values);
}

/** A text to save, in the wiki's language. */
export function write(key: string, values: Values = {}): string {
  return fill(WIKI, key, values);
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
