// Texts, elements and tasks.
// All parts keep to ES2016, the newest that MediaWiki accepts in a gadget or in common.js.

function language(code) {
  return LANGUAGES[code] || LANGUAGES[code.split('-')[0]];
}

const WIKI = language(mw.config.get('wgContentLanguage')) || LANGUAGES.en;
const BOT = INDEX && /:([^/]+)/.exec(INDEX)[1]; // the index is in its user space
const USER = language(mw.config.get('wgUserLanguage')) || WIKI;

function fill(texts, key, values) {
  const text = (window.desirelinesTexts || {})[key] || texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** A text for the screen, in the editor's language. */
function say(key, values) {
  return fill(USER.texts, key, values);
}

/** A text to save, in the wiki's language. */
function write(key, values) {
  return fill(WIKI.texts, key, values);
}

/** Something to tell the editor, in so many words. */
class Notice extends Error {
  constructor(key, values) {
    super(say(key, values));
    this.key = key;
  }
}

function messageOf(error) {
  return error instanceof Notice ? error.message : say('failed', { error: error.message });
}

/** Makes an element from a name such as `div.card.open`. Strings stay text, and empty children are left out. */
function element(name, properties, ...children) {
  const [tag, ...classes] = name.split('.');
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes.map((one) => `desirelines-${one}`));
  return fillWith(made, ...children);
}

function fillWith(parent, ...children) {
  parent.replaceChildren(...children.filter(Boolean));
  return parent;
}

/** Parses HTML in a document of its own, where nothing loads or runs. */
function parseHtml(html) {
  return new DOMParser().parseFromString(`<body>${html}`, 'text/html').body;
}

/** Stands in for async functions: `yield` waits for a promise. */
function task(generator) {
  return (...values) => new Promise((resolve, reject) => {
    const steps = generator(...values);
    const step = (how) => (value) => {
      try {
        const next = steps[how](value);
        return next.done ? resolve(next.value) : Promise.resolve(next.value).then(step('next'), step('throw'));
      } catch (error) {
        return reject(error);
      }
    };
    step('next')();
  });
}

/** Asks once for each key, and again only after a failure. */
function remembering(ask, keyOf = (value) => value) {
  const answers = new Map();
  return (value) => {
    const key = keyOf(value);
    if (!answers.has(key)) {
      answers.set(key, ask(value));
      answers.get(key).catch(() => answers.delete(key));
    }
    return answers.get(key);
  };
}

function shortened(text, longest = 320) {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest).replace(/ \S*$/, '')}…` : line;
}

function unique(values) {
  return Array.from(new Set(values));
}

/** Only the letters and digits, for comparing a quotation with the text that it came from. */
function letters(text) {
  return text.replace(new RegExp('[^\\p{L}\\p{N}]', 'gu'), '').toLowerCase();
}
