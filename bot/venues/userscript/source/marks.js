// Reads what people have written on a row. It follows bot/venues/marks.py, which has the last word.

const STRUCK_TEXT = /<(s|del|strike)(?:\s[^<>]*)?>[^]*?<\/\1\s*>/gi;
const TEMPLATE_MARKS = ['not_done', 'done', 'closing', 'strike'];

function plainText(wikitext) {
  const text = wikitext.replace(/\{\{[^{}|]*\|?([^{}]*)\}\}/g, '$1')
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]|''+/g, '$1');
  return parseHtml(text).textContent.replace(/^[\s|*:]+/, '').trim();
}

/** Such words end, or go on with punctuation or a reason: "Not done yet" is no mark. */
function opensWith(words, sentence) {
  return words.filter((word) => sentence.startsWith(word)).some((word) => {
    const rest = sentence.slice(word.length);
    return !letters(word) || /^\s*($|[-–—.,:;!(。、：，])/.test(rest) ||
      WIKI.marks.because_words.some((because) => rest.startsWith(` ${because} `));
  });
}

/** Which of TEMPLATE_MARKS the text's templates are, also through redirects. */
const templateMarks = task(function* (text) {
  const markOf = (name) => TEMPLATE_MARKS.find((mark) => WIKI.marks[`${mark}_templates`].includes(name.toLowerCase()));
  const found = [];
  for (const opening of text.match(/\{\{[^{}|<>[\]#]+(?=[|}])/g) || []) {
    const written = opening.slice(2).replace(/^\s*(subst|template):|_/gi, ' ').trim();
    found.push(markOf(written) || markOf(yield templateNamed(written)));
  }
  return found.filter(Boolean);
});

function wordMarks(line) {
  const text = plainText(line.replace(/\[\[[^[\]|]*:.*/, '')).toLowerCase(); // up to the signature
  const sentences = text.split(/[.!;]\s+|[。；]/);
  const answersTheBot = !/^(\*?::|\*\*[*:])/.test(line);
  return ['not_done', 'done']
    .filter((mark) => sentences.some((sentence) => opensWith(WIKI.marks[`${mark}_words`], sentence)))
    .concat(answersTheBot && opensWith(WIKI.marks.no_words, text) ? 'not_done' : []);
}

/** People's comments on a row, and whether they decline it. The bot decides whose marks count. */
const remarksOn = task(function* (row) {
  const [, own, rest] = /^(.*desirelines-edit.*?<\/span>|.*)(.*)$/.exec(row.line.replace(INERT, ''));
  const before = own.replace(/(\|?\s*style=|<span\b).*/i, '');
  const notes = [before, rest, ...row.below].map((line) => line.replace(INERT, '').replace(STRUCK_TEXT, ''));
  const marks = yield templateMarks(own);
  const isStruck = marks.includes('strike') || /<(s|del|strike)[\s>]|:\s*line-through/i.test(own);
  for (const line of notes) {
    const templates = yield templateMarks(line);
    marks.push(...(templates.length ? templates : wordMarks(line)));
  }
  const declined = marks.includes('not_done') || (isStruck && !marks.includes('done') && !marks.includes('closing'));
  return { declined, notes: notes.join('\n'), comments: notes.map(plainText).filter(Boolean) };
});
