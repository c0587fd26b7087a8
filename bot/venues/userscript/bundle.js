// Built from source/ by make script.
"use strict";
(() => {
  var __defProp = Object.defineProperty;
  var __defProps = Object.defineProperties;
  var __getOwnPropDescs = Object.getOwnPropertyDescriptors;
  var __getOwnPropSymbols = Object.getOwnPropertySymbols;
  var __hasOwnProp = Object.prototype.hasOwnProperty;
  var __propIsEnum = Object.prototype.propertyIsEnumerable;
  var __defNormalProp = (obj, key, value) => key in obj ? __defProp(obj, key, { enumerable: true, configurable: true, writable: true, value }) : obj[key] = value;
  var __spreadValues = (a, b) => {
    for (var prop in b || (b = {}))
      if (__hasOwnProp.call(b, prop))
        __defNormalProp(a, prop, b[prop]);
    if (__getOwnPropSymbols)
      for (var prop of __getOwnPropSymbols(b)) {
        if (__propIsEnum.call(b, prop))
          __defNormalProp(a, prop, b[prop]);
      }
    return a;
  };
  var __spreadProps = (a, b) => __defProps(a, __getOwnPropDescs(b));
  var __objRest = (source, exclude) => {
    var target = {};
    for (var prop in source)
      if (__hasOwnProp.call(source, prop) && exclude.indexOf(prop) < 0)
        target[prop] = source[prop];
    if (source != null && __getOwnPropSymbols)
      for (var prop of __getOwnPropSymbols(source)) {
        if (exclude.indexOf(prop) < 0 && __propIsEnum.call(source, prop))
          target[prop] = source[prop];
      }
    return target;
  };
  var __async = (__this, __arguments, generator) => {
    return new Promise((resolve, reject) => {
      var fulfilled = (value) => {
        try {
          step(generator.next(value));
        } catch (e) {
          reject(e);
        }
      };
      var rejected = (value) => {
        try {
          step(generator.throw(value));
        } catch (e) {
          reject(e);
        }
      };
      var step = (x) => x.done ? resolve(x.value) : Promise.resolve(x.value).then(fulfilled, rejected);
      step((generator = generator.apply(__this, __arguments)).next());
    });
  };

  // texts.ts
  var PLURAL = /\{\{\s*PLURAL:\s*\$(\d+)\s*\|([^{}]*)\}\}/gi;
  var BETWEEN_FORMS = /\|(?![^[]*\]\])/;
  var PLURAL_ORDER = ["zero", "one", "two", "few", "many", "other"];
  function language(...codes) {
    return [...codes, codes[0].split("-")[0]].map((code) => SETUP.languages[code]).find(Boolean);
  }
  var { index: INDEX, trusted: TRUSTED_GROUPS, style: STYLE } = SETUP;
  var _a;
  var BOT = (_a = /:([^/]+)/.exec(INDEX)) == null ? void 0 : _a[1];
  var _a2;
  var WIKI = (_a2 = language(mw.config.get("wgContentLanguage"))) != null ? _a2 : SETUP.languages.en;
  function usersLanguage() {
    var _a3, _b, _c;
    const fallbacks = (_b = (_a3 = mw.language) == null ? void 0 : _a3.getFallbackLanguages().filter((code) => code !== "en")) != null ? _b : [];
    return (_c = language(mw.config.get("wgUserLanguage"), ...fallbacks)) != null ? _c : WIKI;
  }
  function pluralForm(code, count, forms) {
    var _a3, _b;
    const exact = forms.find((form) => form.startsWith(`${count}=`));
    const rules = new Intl.PluralRules(code);
    const kinds = PLURAL_ORDER.filter((kind) => rules.resolvedOptions().pluralCategories.includes(kind));
    const usual = forms.filter((form) => !/^\d+=/.test(form)).slice(0, kinds.indexOf(rules.select(count)) + 1);
    return (_b = (_a3 = exact == null ? void 0 : exact.replace(/^\d+=/, "")) != null ? _a3 : usual.pop()) != null ? _b : "";
  }
  function fill({ texts, plurals }, key, values) {
    var _a3;
    const inOrder = Object.values(values);
    return (((_a3 = window.desirelinesTexts) == null ? void 0 : _a3[key]) || texts[key]).replace(PLURAL, (_, at, forms) => pluralForm(plurals, Number(inOrder[at - 1]), forms.split(BETWEEN_FORMS))).replace(/\$(\d+)|\{(\w+)\}/g, (blank, at, name) => {
      var _a4;
      const value = (_a4 = at ? inOrder[at - 1] : values[name]) != null ? _a4 : blank;
      return typeof value === "number" ? String(mw.language.convertNumber(value)) : value;
    });
  }
  function say(key, values = {}) {
    return fill(usersLanguage(), key, values);
  }
  function write(key, values = {}) {
    return fill(WIKI, key, values);
  }
  var Notice = class extends Error {
    constructor(key, values = {}) {
      super(say(key, values));
      this.key = key;
    }
  };
  function wordsOf(error) {
    return error instanceof Error ? error.message : String(error);
  }
  function shortened(text, longest = 320) {
    const line = text.replace(/\s+/g, " ").trim();
    return line.length > longest ? `${line.slice(0, longest).replace(/ \S*$/, "")}…` : line;
  }

  // elements.ts
  function element(tag, classes = "", properties = {}, ...children) {
    var _a3;
    const made = Object.assign(document.createElement(tag), properties);
    made.classList.add(...((_a3 = classes.match(/\S+/g)) != null ? _a3 : []).map((name) => `desirelines-${name}`));
    fillWith(made, ...children);
    return made;
  }
  function fillWith(parent, ...children) {
    parent.replaceChildren(...children.filter((child) => Boolean(child)));
  }
  function parseHtml(html) {
    return new DOMParser().parseFromString(`<body>${html}`, "text/html").body;
  }
  function removeAll(parent, selector) {
    for (const node of parent.querySelectorAll(selector)) {
      node.remove();
    }
  }

  // wikitext.ts
  var REACH = 1e3;
  var SENTENCE_END = /[.!?。！？\n]/;
  var LINK_MARKUP = /\[\[(?:[^[\]|]*\|)?|\]\]|<nowiki ?\/>/g;
  var INERT = new RegExp("<!--.*?(?:-->|$)|<(nowiki|pre|math|syntaxhighlight|source|includeonly)(?:\\s[^<>/]*)?>.*?<\\/\\1\\s*>", "gis");
  function crc32(text) {
    let crc = ~0;
    for (const byte of new TextEncoder().encode(text)) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) {
        crc = crc >>> 1 ^ (crc & 1 ? 3988292384 : 0);
      }
    }
    return (~crc >>> 0).toString(16);
  }
  function checksum(text, start2, anchor) {
    const end = start2 + anchor.length;
    const [before, after] = [
      Array.from(text.slice(Math.max(0, start2 - 2 * REACH), start2)).slice(-REACH).join("").split("\n").pop(),
      Array.from(text.slice(end, end + 2 * REACH)).slice(0, REACH).join("").split("\n")[0]
    ].map((side = "") => side.replace(LINK_MARKUP, "").split(SENTENCE_END));
    return crc32([before.pop(), anchor, after[0]].join("\n"));
  }
  function startsOf(text, part) {
    const starts = [];
    for (let start2 = text.indexOf(part); part && start2 >= 0; start2 = text.indexOf(part, start2 + 1)) {
      starts.push(start2);
    }
    return starts;
  }
  function splice(text, start2, old, replacement) {
    return text.slice(0, start2) + replacement + text.slice(start2 + old.length);
  }
  function findPlace(text, { anchor, place }) {
    const [sum, which, count] = place.split("-");
    const alike = startsOf(text, anchor).filter((start3) => checksum(text, start3, anchor) === sum);
    const start2 = alike[Number(which) - 1];
    if (alike.length !== Number(count) || start2 === void 0 || isClosedOff(text, start2, start2 + anchor.length)) {
      throw new Notice("changed");
    }
    return start2;
  }
  function findLine(text, place) {
    const [sum, which, count] = place.split("-");
    const alike = [];
    let start2 = 0;
    for (const line of text.split("\n")) {
      if (crc32(line.replace(LINK_MARKUP, "").split(SENTENCE_END)[0]) === sum) {
        alike.push({ start: start2, end: start2 + line.length });
      }
      start2 += line.length + 1;
    }
    return alike.length === Number(count) ? alike[Number(which) - 1] : void 0;
  }
  function blanked(text) {
    return text.replace(INERT, (part) => "\0".repeat(part.length));
  }
  function isClosedOff(text, start2, end) {
    const before = text.slice(0, start2);
    return blanked(text)[start2] === "\0" || before.lastIndexOf("[[") > before.lastIndexOf("]]") || /\[\[|\]\]/.test(text.slice(start2, end)) || before.endsWith("]]") || text.startsWith("[[", end);
  }
  function unlinked(text, { anchor, replacement, place }) {
    const starts = startsOf(text, replacement).filter(
      (start2) => checksum(splice(text, start2, replacement, anchor), start2, anchor) === place.split("-")[0]
    );
    if (starts.length !== 1) {
      throw new Notice("too_late");
    }
    return splice(text, starts[0], replacement, anchor);
  }
  function normalTitle(written) {
    const title = mw.Title.newFromText(written.includes("&") ? parseHtml(written).textContent : written);
    return title ? title.getPrefixedText().replace(/^[^:]+:MyLanguage\//, "") : "";
  }
  function linksTo(text, names) {
    const links = text.replace(INERT, "").match(/\[\[[^[\]{}<>|\n]+(?=\||\]\])/g) || [];
    return [...new Set(links)].some((link) => names.includes(normalTitle(link.slice(2))));
  }
  function linkedTitle({ anchor, replacement, target }) {
    const parts = /^(.*?)\[\[([^[\]{}<>|]+)(?:\|(.+))?\]\](.*)$/.exec(replacement.replace(/<nowiki ?\/>/g, ""));
    const shown = parts && parts[1] + (parts[3] || parts[2].replace(/^:/, "")) + parts[4];
    return parts && shown === (anchor || target) ? normalTitle(parts[2]) : "";
  }
  function markedParagraph(text, start2, anchor) {
    const isProse = (line) => line && !/^[\s=*#:;|!{}<]|^\[\[[^\]|]*:/.test(line);
    const above = text.slice(0, start2).split("\n");
    const below = text.slice(start2 + anchor.length).split("\n");
    let paragraph = `${above.pop()}<mark>${anchor}</mark>${below.shift()}`;
    while (isProse(paragraph) && isProse(above[above.length - 1])) {
      paragraph = `${above.pop()}
${paragraph}`;
    }
    while (isProse(below[0])) {
      paragraph += `
${below.shift()}`;
    }
    return paragraph;
  }

  // additions.ts
  var HEADING = /^\0*=+(.+?)=+[ \t\0]*$/gm;
  var PLAIN_HEADING = /^(={2,5})( ?)([^=[\]{}<>|~&\n]{1,60}?)\2\1$/;
  var ITEM = /^(\{\{[^{}]*\| *)?([*#] ?)(?![*#:])/;
  var BETWEEN_ITEMS = /^[\s\0]*(\{\{[^{}]*\}\}[\s\0]*)?$|^\|/;
  var NAMED = /(?:\[\[|\{\{[^{}|]*\|)([^[\]{}|]+)(?:\|([^[\]{}|]+)\]\])?/;
  function hasPlainHeading({ seeAlso, heading }) {
    var _a3;
    return !heading || ((_a3 = PLAIN_HEADING.exec(heading)) == null ? void 0 : _a3[3]) === seeAlso;
  }
  function sectionIn(text, name) {
    var _a3, _b;
    const headings = [...blanked(text).matchAll(HEADING)];
    const at = headings.map((one) => one[1].trim()).lastIndexOf(name);
    const end = (_b = (_a3 = headings[at + 1]) == null ? void 0 : _a3.index) != null ? _b : text.length;
    return at < 0 ? void 0 : { start: headings[at].index + headings[at][0].length, end };
  }
  function endOfItem(text, start2) {
    var _a3;
    let depth = 0;
    for (const found of text.slice(start2).matchAll(/\{\{|\}\}|\n(?![*#]{2}|[*#]?:)/g)) {
      depth += (_a3 = { "{{": 1, "}}": -1 }[found[0]]) != null ? _a3 : 0;
      if (depth < 0 || depth === 0 && found[0] === "\n") {
        return start2 + found.index;
      }
    }
    return text.length;
  }
  function itemsIn(text, section) {
    var _a3, _b, _c;
    const [shown, items] = [blanked(text).slice(0, section.end), []];
    for (let at = section.start + 1; at && at < shown.length; at = shown.indexOf("\n", at) + 1) {
      const [line] = shown.slice(at).split("\n", 1);
      const found = ITEM.exec(line);
      if (found) {
        const start2 = at + ((_b = (_a3 = found[1]) == null ? void 0 : _a3.length) != null ? _b : 0);
        const [, title = line.slice(found[0].length), label = title] = (_c = NAMED.exec(line.slice(found[0].length))) != null ? _c : [];
        at = endOfItem(shown, start2);
        items.push({ start: start2, end: at, bullet: found[2], title, label });
      } else if (items.length && !BETWEEN_ITEMS.test(line)) {
        break;
      }
    }
    return items;
  }
  function following(items, target) {
    const language2 = mw.language.bcp47(mw.config.get("wgContentLanguage"));
    const { compare } = new Intl.Collator(language2, { numeric: true });
    for (const by of ["label", "title"]) {
      const names = items.map((item) => item[by].replace(/''+/g, "").replace(/_/g, " ").trim());
      if (names.every((name, at) => !at || compare(names[at - 1], name) <= 0)) {
        return items.find((_, at) => compare(target, names[at]) < 0);
      }
    }
    return void 0;
  }
  function newSection(text, { heading, seeAlsoPlace, replacement }) {
    var _a3;
    const start2 = seeAlsoPlace ? (_a3 = findLine(text, seeAlsoPlace)) == null ? void 0 : _a3.start : text.length;
    if (!heading || start2 === void 0) {
      throw new Notice("moved");
    }
    const section = `${heading}
* ${replacement}`;
    const gap = seeAlsoPlace ? "\n".repeat(Number(!text.slice(0, start2).endsWith("\n\n"))) : "\n\n";
    return { start: start2, text: gap + section + (seeAlsoPlace && "\n\n") };
  }
  function listLine(text, suggestion) {
    var _a3, _b, _c, _d, _e;
    const section = sectionIn(text, suggestion.seeAlso);
    if (!section) {
      return newSection(text, suggestion);
    }
    const items = itemsIn(text, section);
    const [next, last] = [following(items, suggestion.target), items[items.length - 1]];
    const line = ((_b = (_a3 = next != null ? next : last) == null ? void 0 : _a3.bullet) != null ? _b : "* ") + suggestion.replacement;
    const boxes = (_d = (_c = /^(\n\{\{[^{}]*\}\}(?=\n|$))?/.exec(text.slice(section.start))) == null ? void 0 : _c[0]) != null ? _d : "";
    return next ? { start: next.start, text: `${line}
` } : { start: (_e = last == null ? void 0 : last.end) != null ? _e : section.start + boxes.length, text: `
${line}` };
  }
  function endOfParagraph(text, { place }) {
    var _a3;
    const end = (_a3 = findLine(text, place)) == null ? void 0 : _a3.end;
    const before = blanked(text).slice(0, end);
    const isInside = startsOf(before, "{{").length > startsOf(before, "}}").length || blanked(text)[end != null ? end : 0] === "\0";
    return isInside ? void 0 : end;
  }
  function additionFor(text, suggestion) {
    if (!suggestion.sentence) {
      return listLine(text, suggestion);
    }
    const start2 = endOfParagraph(text, suggestion);
    if (start2 === void 0) {
      throw new Notice("moved");
    }
    return { start: start2, text: (/[\s。！？]/.test(text[start2 - 1]) ? "" : " ") + suggestion.sentence };
  }
  function withoutAddition(text, suggestion) {
    const { added = "", sentence, heading, replacement, seeAlso } = suggestion;
    const section = sentence ? void 0 : sectionIn(text, seeAlso);
    const items = section ? itemsIn(text, section) : [];
    const own = items.find(({ start: start3, end: end2, bullet }) => text.slice(start3, end2) === bullet + replacement);
    const starts = startsOf(text, added);
    if (starts.length === 1 && (sentence || own && items.length === 1 && added.includes(heading))) {
      return splice(text, starts[0], added, "");
    }
    if (!own) {
      throw new Notice("too_late");
    }
    const [start2, end] = text[own.start - 1] === "\n" ? [own.start - 1, own.end] : [own.start, own.end + 1];
    const [before, after] = [text.slice(0, start2), text.slice(end)];
    const isEmptied = heading && before.endsWith(`

${heading}`) && /^(\n\n(?!\*)|$)/.test(after);
    return (isEmptied ? before.slice(0, -heading.length - 2) : before) + after;
  }

  // wiki.ts
  var SAVE_ATTEMPTS = 4;
  var TECHNICAL_NAMESPACES = [6, 8, 10, 14];
  var Refusal = class extends Error {
    constructor(code, html) {
      super(html ? shortened(parseHtml(html.replace(new RegExp("<style.*?<\\/style>", "gs"), "")).textContent) : say("no_reply"));
      this.code = code;
    }
  };
  function request(method, parameters) {
    var _a3;
    const assertuser = (_a3 = mw.config.get("wgUserName")) != null ? _a3 : "";
    const api = new mw.Api({ parameters: { formatversion: 2, errorformat: "html", errorsuselocal: true, assertuser } });
    return new Promise((resolve, reject) => {
      api[method](parameters).then(
        (reply) => resolve(reply),
        (code, reply) => {
          var _a4;
          return reject(new Refusal(code, (_a4 = reply == null ? void 0 : reply.errors) == null ? void 0 : _a4[0].html));
        }
      );
    });
  }
  function mayHoldLinks(ns, model) {
    return model === "wikitext" && ns >= 0 && ns % 2 === 0 && !TECHNICAL_NAMESPACES.includes(ns);
  }
  function remembering(ask2) {
    const answers = /* @__PURE__ */ new Map();
    return (key) => {
      var _a3;
      const answer = (_a3 = answers.get(key)) != null ? _a3 : ask2(key);
      answers.set(key, answer);
      answer.catch(() => answers.delete(key));
      return answer;
    };
  }
  function queryPages(_0) {
    return __async(this, arguments, function* (titles, parameters = {}) {
      var _a3, _b;
      const query = __spreadValues({ action: "query", titles, redirects: true, converttitles: true }, parameters);
      const pages = [];
      for (let position = {}; position; ) {
        const reply = yield request("post", __spreadValues(__spreadValues({}, query), position));
        pages.push(...(_b = (_a3 = reply.query) == null ? void 0 : _a3.pages) != null ? _b : []);
        position = reply.continue;
      }
      return pages;
    });
  }
  var CONTENT = { prop: "revisions", rvprop: "ids|content", rvslots: "main" };
  var PERMISSION = { prop: "info", intestactions: "edit" };
  var pagesRead = /* @__PURE__ */ new Map();
  function read(title) {
    return __async(this, null, function* () {
      var _a3, _b, _c;
      const known = pagesRead.get(title);
      const [info] = known ? yield queryPages([title], PERMISSION) : [];
      if (known && (info == null ? void 0 : info.lastrevid) === known.id && ((_a3 = info.actions) == null ? void 0 : _a3.edit) === known.editable) {
        return known;
      }
      const [data] = yield queryPages([title], __spreadProps(__spreadValues(__spreadValues({}, CONTENT), PERMISSION), { prop: "info|revisions" }));
      if (!(data == null ? void 0 : data.revisions)) {
        throw new Notice("missing", { title });
      }
      const [{ revid, slots }] = data.revisions;
      const editable = Boolean((_b = data.actions) == null ? void 0 : _b.edit);
      const page = {
        title: data.title,
        ns: data.ns,
        id: revid,
        text: (_c = slots.main.content) != null ? _c : "",
        model: data.contentmodel,
        editable
      };
      pagesRead.set(title, page);
      return page;
    });
  }
  function firstText(parameters) {
    return __async(this, null, function* () {
      var _a3, _b, _c, _d;
      const reply = yield request("post", __spreadValues(__spreadValues({ action: "query" }, CONTENT), parameters));
      return (_d = (_c = (_b = (_a3 = reply.query) == null ? void 0 : _a3.pages) == null ? void 0 : _b[0].revisions) == null ? void 0 : _c[0].slots.main.content) != null ? _d : "";
    });
  }
  function textOf(revision) {
    return firstText({ revids: revision });
  }
  var botsTextOf = remembering(
    (page) => __async(null, null, function* () {
      return BOT ? firstText({ titles: page.title, rvuser: BOT, rvstartid: page.id, rvlimit: 1 }) : "";
    })
  );
  var namesOf = remembering((title) => __async(null, null, function* () {
    var _a3;
    const pages = yield queryPages([title], { prop: "redirects", rdprop: "title", rdlimit: "max" });
    if (!((_a3 = pages[0]) == null ? void 0 : _a3.pageid)) {
      throw new Notice("missing", { title });
    }
    return [pages[0], ...pages.flatMap((page) => {
      var _a4;
      return (_a4 = page.redirects) != null ? _a4 : [];
    })].map((page) => page.title);
  }));
  var exists = remembering((title) => __async(null, null, function* () {
    var _a3;
    return Boolean((_a3 = (yield queryPages([title]))[0]) == null ? void 0 : _a3.pageid);
  }));
  function render(parameters) {
    return __async(this, null, function* () {
      const plain = { action: "parse", prop: "text", disablelimitreport: true, disableeditsection: true };
      return parseHtml((yield request("post", __spreadValues(__spreadValues({}, plain), parameters))).parse.text);
    });
  }
  function revise(title, change) {
    return __async(this, null, function* () {
      for (let attempt = 0; attempt < SAVE_ATTEMPTS; attempt++) {
        const page = yield read(title);
        const draft = yield change(page);
        const revision = draft ? yield save(page, draft) : page.id;
        if (revision) {
          return revision;
        }
      }
      throw new Notice("conflict");
    });
  }
  function save(page, draft) {
    return __async(this, null, function* () {
      const edit = __spreadValues({ action: "edit", title: page.title, baserevid: page.id, nocreate: true }, draft);
      try {
        const reply = yield request("postWithEditToken", edit);
        if (reply.edit.result !== "Success") {
          throw new Notice("challenged");
        }
        return reply.edit.newrevid;
      } catch (error) {
        const code = error instanceof Refusal && error.code;
        const revision = code === "http" ? yield savedAnyway(page, draft) : void 0;
        if (revision || code === "editconflict") {
          return revision;
        }
        throw error;
      }
    });
  }
  function savedAnyway(page, draft) {
    return __async(this, null, function* () {
      var _a3, _b;
      const mine = { prop: "revisions", rvprop: "ids|comment", rvuser: (_a3 = mw.config.get("wgUserName")) != null ? _a3 : "" };
      const pages = yield queryPages([page.title], __spreadProps(__spreadValues({}, mine), { rvendid: page.id })).catch(() => {
        throw new Notice("unsure");
      });
      const revisions = pages.flatMap((part) => {
        var _a4;
        return (_a4 = part.revisions) != null ? _a4 : [];
      });
      return (_b = revisions.find((one) => {
        var _a4;
        return one.revid > page.id && ((_a4 = one.comment) == null ? void 0 : _a4.startsWith(draft.summary.slice(0, 200)));
      })) == null ? void 0 : _b.revid;
    });
  }

  // rows.ts
  var BOTS_PART = /^.*?desirelines-edit.*?<\/span>(?: \|\|)?/;
  var SEAL = /data-sum="(\w+)"/;
  var SIGNED_FOOTER = /.*desirelines-footer.*?<\/small>(?:.*?\d\d?[:.h]\d\d[^()]{0,40}\([^()]{2,8}\))?/;
  var OWN_MARK = ".desirelines-reason:not(.desirelines-uncounted, s *, del *, strike *, nowiki *)";
  function idOf(data) {
    var _a3, _b, _c;
    return (_c = (_b = (_a3 = data.id) == null ? void 0 : _a3.match(/^[1-9].*/)) == null ? void 0 : _b[0]) != null ? _c : `${data.source}|${data.target}`;
  }
  function rowsIn(text) {
    var _a3;
    const rows = [];
    let replies = [];
    for (const [number, line] of text.split("\n").entries()) {
      const parsed = line.includes("desirelines-row") ? parseHtml(line) : void 0;
      const data = (_a3 = parsed == null ? void 0 : parsed.querySelector(".desirelines-row")) == null ? void 0 : _a3.dataset;
      const last = rows[rows.length - 1];
      if (parsed && data) {
        rows.push({ id: idOf(data), line, number, parsed, data, below: [], replies });
      } else if (/^(\|[-}]|\{\||==?[^=])/.test(line)) {
        replies = [];
      } else if ((last == null ? void 0 : last.replies) === replies && line.trim() && !line.startsWith('<div class="desirelines-')) {
        const isBelow = !last.line.startsWith("*") || !replies.length && /^(\*[:*]|:)/.test(line);
        (isBelow ? last.below : replies).push(line.replace(SIGNED_FOOTER, ""));
      }
    }
    return rows.filter(
      ({ data, line }) => (data.place && data.replacement || data.link) && !line.includes("desirelines-withdrawn")
    );
  }
  function botsPartOf(row) {
    var _a3, _b;
    return (_b = (_a3 = BOTS_PART.exec(row.line)) == null ? void 0 : _a3[0]) != null ? _b : row.line;
  }
  function notesOn(row) {
    return [row.line.slice(botsPartOf(row).length), ...row.below, ...row.replies].filter((text) => text.trim());
  }
  function writingOn(row) {
    var _a3;
    const own = botsPartOf(row);
    const seal = (_a3 = SEAL.exec(own)) == null ? void 0 : _a3[1];
    return seal && seal !== crc32(own.replace(SEAL, 'data-sum=""')) ? [own, ...notesOn(row)] : notesOn(row);
  }
  function ownMarks(row) {
    var _a3;
    return (_a3 = row == null ? void 0 : row.parsed.querySelectorAll(OWN_MARK).length) != null ? _a3 : 0;
  }
  function plainText(wikitext) {
    const text = wikitext.replace(/\{\{([^{}|]*)\|?([^{}]*)\}\}/g, "$1 $2").replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]|''+/g, "$1");
    return parseHtml(text).textContent.replace(/^[\s|*:]+|\s+$/g, "");
  }
  function published(page, name) {
    const attributes = page.text.matchAll(new RegExp(`^<div class="desirelines-notices"[^<>]* ${name}="([^"]*)`, "gm"));
    return [...attributes].flatMap((found) => found[1].split(" "));
  }
  function remarkedRows(page) {
    return __async(this, null, function* () {
      const rows = rowsIn(page.text).filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at);
      const botsRows = rows.some((row) => writingOn(row).length) ? rowsIn(yield botsTextOf(page)) : [];
      const uncounted = published(page, "data-uncounted");
      const statuses = new Map(published(page, "data-status").map((pair) => pair.split(":")));
      return rows.map((row) => {
        const before = botsRows.find((one) => one.id === row.id);
        const seen = before ? writingOn(before) : [];
        const remarks = {
          comments: notesOn(row).map(plainText).filter(Boolean),
          unread: writingOn(row).filter((text) => !seen.includes(text)),
          marked: ownMarks(row) > (uncounted.includes(row.id) ? ownMarks(before) : 0),
          status: statuses.get(row.id)
        };
        return [row, remarks];
      });
    });
  }

  // suggestions.ts
  var ROWS_AT_ONCE = 25;
  var suggestions = /* @__PURE__ */ new Map();
  var watchers = /* @__PURE__ */ new Set();
  function update(suggestion, changes) {
    const before = JSON.stringify(suggestion);
    Object.assign(suggestion, changes);
    for (const watcher of JSON.stringify(suggestion) === before ? [] : watchers) {
      watcher(suggestion);
    }
  }
  function canJudge({ state }) {
    return state === "open" || state === "marked";
  }
  function canUndo({ state }) {
    return state === "chosen" || state === "added" || state === "declined";
  }
  function newSuggestion(row, page) {
    var _a3, _b, _c, _d, _e, _f, _g, _h, _i, _j, _k, _l, _m;
    const field = (name) => row.parsed.querySelector(`.desirelines-${name}`);
    const sentence = (_b = (_a3 = field("context")) == null ? void 0 : _a3.innerHTML.split(/<\/?mark>/)) != null ? _b : [];
    const [before = "", words = "", after = ""] = sentence.map((html) => parseHtml(html).textContent);
    const { source = "", target = "", anchor = "", place = "", section = "0" } = row.data;
    const { seeAlso = "", heading = "", seeAlsoPlace = "" } = row.data;
    const replacement = (_c = anchor ? row.data.replacement : row.data.link) != null ? _c : "";
    const shows = (title) => row.parsed.textContent.replace(/\[\[:/g, "[[").includes(`[[${title}]]`);
    return __spreadProps(__spreadValues({}, { source, target, anchor, replacement, place, section, before, words, after, seeAlso, heading, seeAlsoPlace }), {
      id: row.id,
      page: page.title,
      sourceId: Number(row.id.split("-")[0]),
      wanted: Number((_e = row.data.readers) != null ? _e : (_d = /data-sort-value="(\d+)"/.exec(row.line)) == null ? void 0 : _d[1]) > 0,
      why: (_g = (_f = field("why")) == null ? void 0 : _f.textContent) != null ? _g : "",
      description: (_i = (_h = field("description")) == null ? void 0 : _h.textContent) != null ? _i : "",
      quote: (_k = (_j = field("quote q")) == null ? void 0 : _j.textContent) != null ? _k : "",
      where: (_m = (_l = field("where")) == null ? void 0 : _l.textContent) != null ? _m : "",
      altered: !shows(target) || !(shows(source) || page.ns % 2) || !linkedTitle({ target, anchor, replacement, place }),
      mayEditArticle: true,
      mayEditList: true,
      state: "open",
      listed: "open",
      comments: [],
      unread: [],
      notice: "",
      typed: ""
    });
  }
  function listedAs({ marked, status }, undone) {
    if (marked || status === "declined" && !undone) {
      return "marked";
    }
    return status === "expired" || status === "reverted" ? "gone" : "open";
  }
  function relist(suggestion, listed, changes = {}) {
    const state = canJudge(suggestion) || suggestion.state === "gone" ? listed : suggestion.state;
    update(suggestion, __spreadProps(__spreadValues({}, changes), { listed, state }));
  }
  function suggestionsOn(page) {
    return __async(this, null, function* () {
      const found = (yield remarkedRows(page)).map(([row, remarks]) => {
        var _a3;
        const suggestion = (_a3 = suggestions.get(row.id)) != null ? _a3 : newSuggestion(row, page);
        const { comments, unread } = remarks;
        suggestions.set(row.id, suggestion);
        relist(suggestion, listedAs(remarks, suggestion.undone), { comments, unread, mayEditList: page.editable });
        return suggestion;
      });
      for (const old of suggestions.values()) {
        if (old.page === page.title && !found.includes(old)) {
          relist(old, "gone");
        }
      }
      return found;
    });
  }
  function isLinkedIn(article, suggestion) {
    return __async(this, null, function* () {
      const names = [...yield namesOf(suggestion.target), linkedTitle(suggestion)];
      return linksTo(article.text, names.filter(Boolean));
    });
  }
  function placeIn(article, suggestion) {
    return __async(this, null, function* () {
      var _a3;
      const names = yield namesOf(suggestion.target);
      const linked = linkedTitle(suggestion);
      if (suggestion.altered || !hasPlainHeading(suggestion) || !(names.includes(linked) || (yield namesOf(linked))[0] === names[0])) {
        throw new Notice("altered");
      }
      const isInPlace = mw.config.get("wgContentNamespaces").includes(article.ns) || article.title === suggestion.source;
      if (!isInPlace || !mayHoldLinks(article.ns, article.model)) {
        throw new Notice("missing", { title: suggestion.source });
      }
      if (yield isLinkedIn(article, suggestion)) {
        throw new Notice("linked");
      }
      update(suggestion, { mayEditArticle: article.editable });
      return suggestion.anchor ? findPlace(article.text, suggestion) : (_a3 = endOfParagraph(article.text, suggestion)) != null ? _a3 : -1;
    });
  }
  function lookAtArticles(all) {
    return __async(this, null, function* () {
      const usable = all.filter((one) => !one.altered);
      const titlesOf = (one) => [one.target, linkedTitle(one)];
      for (let start2 = 0; start2 < usable.length; start2 += ROWS_AT_ONCE) {
        const batch = usable.slice(start2, start2 + ROWS_AT_ONCE);
        const wanted = __spreadProps(__spreadValues({}, PERMISSION), { prop: "info|links", pltitles: batch.flatMap(titlesOf), pllimit: "max" });
        const pages = yield queryPages([...new Set(batch.map((one) => one.source))], wanted);
        for (const one of batch) {
          const parts = pages.filter((page) => page.title === one.source);
          if (parts.some((page) => {
            var _a3;
            return ((_a3 = page.actions) == null ? void 0 : _a3.edit) === false;
          })) {
            update(one, { mayEditArticle: false });
          }
          const isInTable = parts.some((page) => {
            var _a3;
            return (_a3 = page.links) == null ? void 0 : _a3.some((link) => titlesOf(one).includes(link.title));
          });
          if (isInTable && linksTo((yield read(one.source)).text, titlesOf(one)) && canJudge(one)) {
            update(one, { state: "linked" });
          }
        }
      }
    });
  }

  // edits.ts
  function reasonsFor({ anchor }) {
    return anchor ? ["common", "target", "words"] : ["common", "unrelated"];
  }
  var lastEdit = Promise.resolve();
  function inTurn(chosen, work) {
    const before = chosen.map((one) => one.state);
    for (const one of chosen) {
      update(one, { state: "saving", notice: "" });
    }
    lastEdit = lastEdit.then(work).catch((error) => {
      for (const [at, one] of chosen.entries()) {
        if (one.state === "saving") {
          fail(one, error, before[at]);
        }
      }
    });
    return lastEdit;
  }
  function fail(suggestion, error, before = "open") {
    const state = before === "open" || before === "marked" ? suggestion.listed : before;
    if (!(error instanceof Notice)) {
      update(suggestion, { state, notice: say("failed", { error: wordsOf(error) }) });
    } else if (error.key === "linked" || error.key === "gone" || error.key === "marked") {
      update(suggestion, { state: error.key, notice: say(`meanwhile_${error.key}`) });
    } else {
      update(suggestion, { state, notice: error.message });
    }
  }
  function checkUnchanged(suggestion, seen) {
    if (suggestion.listed !== "open" && (suggestion.listed === "gone" || seen.listed !== "marked")) {
      throw new Notice(suggestion.listed);
    }
    if (suggestion.unread.some((text) => !seen.unread.includes(text))) {
      throw new Notice("meanwhile_commented");
    }
  }
  function summaryOf(links) {
    const [{ wanted, target }] = links;
    if (links.length === 1) {
      return write(wanted ? "wanted_summary" : "link_summary", { target });
    }
    return write("links_summary", { targets: links.map((one) => `[[${one.target}]]`).join(", ") });
  }
  var whenChosen = /* @__PURE__ */ new WeakMap();
  function choose(suggestion) {
    whenChosen.set(suggestion, __spreadValues({}, suggestion));
    update(suggestion, { state: "chosen", notice: "" });
  }
  function add(chosen) {
    const links = chosen.map((one) => ({ one, seen: one.state === "chosen" && whenChosen.get(one) || __spreadValues({}, one) }));
    const saving = () => chosen.filter((one) => one.state === "saving");
    const withLinks = (article) => __async(null, null, function* () {
      const places = [];
      for (const { one, seen } of links.filter((link) => link.one.state === "saving")) {
        try {
          checkUnchanged(one, seen);
          const start2 = yield placeIn(article, one);
          const end = start2 + one.anchor.length;
          if (!article.editable) {
            throw new Notice("meanwhile_protected");
          }
          if (one.anchor && places.some((other) => other.one.anchor && other.start <= end && start2 <= other.end)) {
            throw new Notice("changed");
          }
          places.push({ one, start: start2, end });
        } catch (error) {
          fail(one, error);
        }
      }
      const onWords = places.filter(({ one }) => one.anchor).sort((a, b) => b.start - a.start);
      let text = onWords.reduce((sum, { one, start: start2 }) => splice(sum, start2, one.anchor, one.replacement), article.text);
      for (const one of saving().filter(({ anchor }) => !anchor)) {
        try {
          const addition = additionFor(text, one);
          one.added = addition.text;
          text = splice(text, addition.start, "", addition.text);
        } catch (error) {
          fail(one, error);
        }
      }
      return saving().length ? { text, summary: summaryOf(saving()) } : void 0;
    });
    return inTurn(chosen, () => __async(null, null, function* () {
      for (const title of new Set(chosen.map((one) => one.page))) {
        yield suggestionsOn(yield read(title));
      }
      const revision = yield revise(chosen[0].source, withLinks);
      for (const one of saving()) {
        update(one, { state: "added", revision });
      }
    }));
  }
  function isTrusted() {
    var _a3;
    return ((_a3 = mw.config.get("wgUserGroups")) != null ? _a3 : []).some((group) => TRUSTED_GROUPS.includes(group.toLowerCase()));
  }
  function inertText(text) {
    return text.trim().replace(/[|{}<>[\]~&'_]/g, (character) => `&#${character.charCodeAt(0)};`);
  }
  function markFor(reason, typed) {
    return __async(this, null, function* () {
      const { template, words } = WIKI.decline;
      const classes = isTrusted() ? "desirelines-reason" : "desirelines-reason desirelines-uncounted";
      const label = `<span class="${classes}" data-reason="${reason != null ? reason : ""}">${reason ? write(`reason_${reason}`) : ""}</span>`;
      const mark = (yield exists(`Template:${template}`)) ? `{{${template}}}` : `${words}:`;
      return [mark, label, inertText(typed), "~~~~"].filter(Boolean).join(" ");
    });
  }
  function withLine(page, row, line) {
    const lines = page.text.split("\n");
    lines[row.number] = line;
    return lines.join("\n");
  }
  function rowOf(text, suggestion) {
    return rowsIn(text).find((row) => row.id === suggestion.id);
  }
  function checkUnlinked(suggestion) {
    return __async(this, null, function* () {
      const looking = read(suggestion.source).then((article) => isLinkedIn(article, suggestion));
      if (yield looking.catch((error) => error instanceof Notice ? false : Promise.reject(error))) {
        throw new Notice("linked");
      }
    });
  }
  function decline(suggestion, reason) {
    const seen = __spreadValues({}, suggestion);
    const { source, target } = suggestion;
    return inTurn([suggestion], () => __async(null, null, function* () {
      const mark = yield markFor(reason, suggestion.typed);
      let unmarked;
      const revision = yield revise(suggestion.page, (page) => __async(null, null, function* () {
        yield suggestionsOn(page);
        checkUnchanged(suggestion, seen);
        yield checkUnlinked(suggestion);
        const row = rowOf(page.text, suggestion);
        unmarked = row == null ? void 0 : row.line;
        const summary = write("decline_summary", { source, target });
        return row && { text: withLine(page, row, `${row.line} ${mark}`), summary };
      }));
      update(suggestion, { state: "declined", revision, unmarked, typed: "" });
    }));
  }
  function withoutMark(page, suggestion) {
    return __async(this, null, function* () {
      var _a3;
      const { unmarked = "", revision = 0 } = suggestion;
      const row = rowOf(page.text, suggestion);
      const tableEnd = page.text.indexOf("\n|}", page.text.indexOf("desirelines-worklist"));
      if (!row && unmarked.startsWith("|") && tableEnd >= 0) {
        return splice(page.text, tableEnd, "", `
|-
${unmarked}`);
      }
      const mark = (_a3 = rowOf(yield textOf(revision), suggestion)) == null ? void 0 : _a3.line.slice(unmarked.length);
      if (!row || !mark || !row.line.includes(mark)) {
        throw new Notice("too_late");
      }
      return withLine(page, row, splice(row.line, row.line.lastIndexOf(mark), mark, ""));
    });
  }
  function undo(suggestion) {
    return __async(this, null, function* () {
      if (suggestion.state === "chosen") {
        update(suggestion, { state: suggestion.listed });
      }
      if (suggestion.state === "saving") {
        yield lastEdit;
      }
      const { source, target, state } = suggestion;
      const withoutLink = suggestion.anchor ? unlinked : withoutAddition;
      if (state === "added" || state === "declined") {
        yield inTurn([suggestion], () => __async(null, null, function* () {
          yield revise(state === "added" ? source : suggestion.page, (page) => __async(null, null, function* () {
            return {
              text: state === "added" ? withoutLink(page.text, suggestion) : yield withoutMark(page, suggestion),
              summary: state === "added" ? write("undo_add_summary", { target }) : write("undo_decline_summary", { source, target })
            };
          }));
          update(suggestion, { state: "open", listed: "open", undone: true });
          yield read(suggestion.page).then(suggestionsOn).catch(mw.log.warn);
        }));
      }
    });
  }
  function warnOfUnsavedWork(event) {
    if ([...suggestions.values()].some((one) => one.state === "saving" || one.state === "chosen")) {
      event.preventDefault();
    }
  }

  // controls.ts
  function button(label, onclick, look = "plain", key = "") {
    const hint = key && element("kbd", "", { ariaHidden: "true" }, key);
    return element("button", `button ${look}`, { type: "button", onclick, ariaKeyShortcuts: key || null }, label, hint);
  }
  function signButton(sign, meaning, onclick) {
    return Object.assign(button(sign, onclick, "sign"), { ariaLabel: meaning, title: meaning });
  }
  function pressByKey(buttons, event) {
    const typed = /^\w+$/.test(event.key) ? event.key : event.code.replace(/^Key|^Digit/, "");
    const key = typed === "ArrowRight" ? "s" : typed.toLowerCase();
    const pressed = [...buttons.querySelectorAll("button")].find((one) => {
      var _a3;
      return ((_a3 = one.ariaKeyShortcuts) == null ? void 0 : _a3.toLowerCase()) === key;
    });
    if (pressed) {
      event.preventDefault();
      pressed.click();
    }
    return Boolean(pressed);
  }
  function isPlainKey(event) {
    return !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  }
  function pageLink(title, label = title) {
    return element("a", "", { href: mw.util.getUrl(title), target: "_blank" }, label);
  }
  function addLabel(suggestion) {
    const isDoubted = suggestion.state === "marked" || suggestion.unread.length > 0;
    return suggestion.anchor ? say(isDoubted ? "add_anyway" : "add") : say("add_to", { heading: suggestion.seeAlso });
  }
  function addButtons(suggestion, add2, write2, look) {
    const { anchor, place, seeAlso } = suggestion;
    const addAsItIs = () => {
      suggestion.sentence = "";
      add2();
    };
    return [
      ...!anchor && place ? [button(say("write"), write2, "progressive", "W")] : [],
      ...anchor || seeAlso ? [button(addLabel(suggestion), addAsItIs, look, "A")] : []
    ];
  }
  function askWhy(place, suggestion, chosen, cancel) {
    const [label, value] = [say("reason"), suggestion.typed];
    const input = element("input", "", { value, maxLength: 300, dir: "auto", placeholder: label, ariaLabel: label });
    const reasons = reasonsFor(suggestion).map(
      (one, at) => button(say(`reason_${one}`), () => chosen(one), "plain", String(at + 1))
    );
    const own = button(say("decline"), () => chosen(), "destructive", "4");
    const ownReason = element("div", "own-reason", {}, input, own, signButton("×", say("cancel"), cancel));
    const form = element("form", "reasons", { tabIndex: -1 }, ...reasons, ownReason);
    input.oninput = () => {
      suggestion.typed = input.value;
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      chosen();
    };
    form.onkeydown = (event) => {
      event.stopPropagation();
      if (event.key === "Escape") {
        event.preventDefault();
        cancel();
      } else if (event.target !== input && isPlainKey(event) && !pressByKey(form, event) && /^\S$/u.test(event.key)) {
        input.focus();
      }
    };
    place.replaceChildren(form);
    form.focus({ preventScroll: true });
  }
  function cautionsOf(suggestion) {
    const cautions = {
      protected: !suggestion.mayEditArticle,
      list_protected: !suggestion.mayEditList,
      unread: suggestion.state === "open" && suggestion.unread.length > 0
    };
    return Object.entries(cautions).flatMap(([key, applies]) => applies && canJudge(suggestion) ? [say(key)] : []);
  }
  function statusOf(suggestion) {
    const { state, revision, notice } = suggestion;
    const isMine = state === "added" || state === "declined";
    const told = state !== "open" && (isMine || !notice) ? say(state) : "";
    const uncounted = state === "declined" && !isTrusted() ? say("not_trusted") : "";
    const warning = notice || uncounted || cautionsOf(suggestion).join(" ");
    const first2 = isMine ? pageLink(`Special:Diff/${revision}`, told) : told;
    return element("span", `status ${warning ? "warning" : state}`, {}, first2, told && warning && " · ", warning);
  }
  function announceFailure({ id, source, target, notice }) {
    mw.notify(notice, { title: `${source} → ${target}`, type: "error", autoHide: false, tag: `desirelines-${id}` });
  }

  // ask.ts
  var WAITING_SECONDS = 3600;
  var askedKey = () => `desirelines:${INDEX}:asked:${mw.config.get("wgArticleId")}`;
  function hasAsked() {
    return Boolean(mw.storage.get(askedKey()));
  }
  function ask(requests) {
    return __async(this, null, function* () {
      var _a3;
      const title = mw.config.get("wgPageName").replace(/_/g, " ");
      const [start2, user] = [`* [[:${title}]] – `, (_a3 = mw.config.get("wgUserName")) != null ? _a3 : ""];
      yield revise(requests, (page) => __async(null, null, function* () {
        if (page.title !== requests) {
          throw new Notice("missing", { title: requests });
        }
        const lines = page.text.split("\n");
        const isOurs = (line) => line.startsWith(start2) && line.includes(user, start2.length);
        const waits = lines.some((line, at) => {
          var _a4;
          return isOurs(line) && !((_a4 = lines[at + 1]) == null ? void 0 : _a4.includes("desirelines-answer"));
        });
        return waits ? void 0 : { text: `${page.text}
${start2}~~~~`, summary: write("ask_summary", { title }) };
      }));
      mw.storage.set(askedKey(), "1", WAITING_SECONDS);
    });
  }
  function offerToAsk(requests) {
    const status = element("span", "", { role: "status" });
    const corner = element("div", "corner asking", {}, status);
    const showAsked = () => {
      start2.remove();
      fillWith(status, Object.assign(pageLink(requests, say("asked")), { className: "desirelines-button" }));
    };
    const start2 = button(say("ask"), () => __async(null, null, function* () {
      start2.disabled = true;
      try {
        yield ask(requests);
        showAsked();
      } catch (error) {
        start2.disabled = false;
        fillWith(status, element("span", "warning", {}, say("failed", { error: wordsOf(error) })));
      }
    }));
    corner.append(start2);
    if (hasAsked()) {
      showAsked();
    }
    document.body.append(corner);
  }
  function withdrawOffer() {
    var _a3;
    (_a3 = document.querySelector(".desirelines-asking")) == null ? void 0 : _a3.remove();
  }

  // highlight.ts
  var CONTEXT_COMPARED = 60;
  var BLOCKS = "p, li, dd, td";
  var UNREAD = "style, .reference, .noprint";
  var NOT_PROSE = "a, .references, .mw-editsection, .navbox, .desirelines-words";
  function letters(text) {
    var _a3;
    return (_a3 = text.toLowerCase().match(/[\p{L}\p{N}]/gu)) != null ? _a3 : [];
  }
  function sharedStart(one, other) {
    const differs = one.findIndex((letter, at) => letter !== other[at]);
    return Math.min(differs < 0 ? one.length : differs, CONTEXT_COMPARED);
  }
  function likeness(before, after, suggestion) {
    const backwards = sharedStart(letters(suggestion.before).reverse(), letters(before).reverse());
    return backwards + sharedStart(letters(suggestion.after), letters(after));
  }
  function spotsIn(block) {
    const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) {
      nodes.push(walker.currentNode);
    }
    const read2 = nodes.filter((node) => {
      var _a3;
      return !((_a3 = node.parentElement) == null ? void 0 : _a3.closest(UNREAD));
    });
    return read2.flatMap((node) => Array.from({ length: node.length }, (_, offset) => ({ node, offset })));
  }
  function spaced(text) {
    return text.replace(/\s/g, " ");
  }
  function highlight(content, suggestion) {
    const words = spaced(suggestion.words);
    const found = [];
    for (const block of content.querySelectorAll(BLOCKS)) {
      const all = spaced(block.textContent).includes(words) ? spotsIn(block) : [];
      const text = spaced(all.map(({ node, offset }) => node.data[offset]).join(""));
      const isFree = ({ node }) => {
        var _a3;
        return ((_a3 = node.parentElement) == null ? void 0 : _a3.closest(`${BLOCKS}, ${NOT_PROSE}`)) === block;
      };
      for (const start2 of block.closest(NOT_PROSE) ? [] : startsOf(text, words)) {
        const spots = all.slice(start2, start2 + words.length);
        if (spots.every(isFree)) {
          found.push({ spots, score: likeness(text.slice(0, start2), text.slice(start2 + words.length), suggestion) });
        }
      }
    }
    const [best, second] = found.sort((a, b) => b.score - a.score);
    const needed = Math.min(10, letters(suggestion.before + suggestion.after).length);
    if (!best || best.score < needed || (second == null ? void 0 : second.score) === best.score) {
      return void 0;
    }
    const [first2, last] = [best.spots[0], best.spots[best.spots.length - 1]];
    const range = document.createRange();
    range.setStart(first2.node, first2.offset);
    range.setEnd(last.node, last.offset + 1);
    const title = say("link_to", { target: suggestion.target });
    const mark = element("mark", "words", { tabIndex: 0, role: "button", title }, range.extractContents());
    range.insertNode(mark);
    return mark;
  }
  function reveal(words) {
    var _a3, _b;
    for (let folded = words.closest("[hidden]"); folded; folded = (_b = (_a3 = folded.parentElement) == null ? void 0 : _a3.closest("[hidden]")) != null ? _b : null) {
      folded.dispatchEvent(new Event("beforematch", { bubbles: true }));
    }
    window.scrollBy(0, words.getBoundingClientRect().top - window.innerHeight / 4);
  }

  // back.ts
  function untilBack(onBack) {
    const step = Date.now();
    const isAtStep = () => {
      var _a3;
      return ((_a3 = history.state) == null ? void 0 : _a3.desirelines) === step;
    };
    const restoration = history.scrollRestoration;
    const onStep = () => {
      if (!isAtStep()) {
        window.removeEventListener("popstate", onStep);
        setTimeout(() => Object.assign(history, { scrollRestoration: restoration }));
        onBack();
      }
    };
    history.scrollRestoration = "manual";
    history.pushState({ desirelines: step }, "");
    history.scrollRestoration = restoration;
    window.addEventListener("popstate", onStep);
    return () => isAtStep() && history.back();
  }

  // card.ts
  var CLUTTER = 'style, link, table, figure, .thumb, .reference, .references, .mw-references-wrap, .error, .noprint, a.new[title^="Template:"]';
  var previewOf = remembering((title) => __async(null, null, function* () {
    var _a3, _b;
    const lead = yield render({ page: title, section: 0, redirects: true });
    const pictures = [...lead.querySelectorAll(".infobox img, figure img")];
    removeAll(lead, CLUTTER);
    const paragraphs = Array.from(lead.querySelectorAll("p"), (paragraph) => paragraph.textContent.trim());
    return {
      text: shortened((_a3 = paragraphs.find((one) => one.length > 20)) != null ? _a3 : ""),
      picture: (_b = pictures.find((image) => image.width >= 80)) == null ? void 0 : _b.getAttribute("src")
    };
  }));
  var paragraphOf = remembering((suggestion) => __async(null, null, function* () {
    var _a3;
    const article = yield read(suggestion.source);
    const start2 = yield placeIn(article, suggestion);
    if (start2 < 0) {
      return void 0;
    }
    const text = markedParagraph(article.text, start2, suggestion.anchor);
    const body = yield render({ text, title: article.title, contentmodel: "wikitext" });
    removeAll(body, CLUTTER);
    for (const link of body.querySelectorAll("a")) {
      link.target = "_blank";
    }
    return (_a3 = body.querySelector("mark")) == null ? void 0 : _a3.closest("p, li, dd, pre");
  }));
  function paragraphBox({ before, words, after }) {
    const sentence = element("p", "", {}, before, element("mark", "", {}, words), after);
    return element("div", "paragraph", { dir: "auto" }, sentence);
  }
  function obstacleTo(suggestion, box) {
    return __async(this, null, function* () {
      var _a3, _b;
      const wasOpen = canJudge(suggestion);
      try {
        const paragraph = box && (yield paragraphOf(suggestion));
        if (paragraph) {
          fillWith(box, element("p", "", {}, ...paragraph.cloneNode(true).childNodes));
          box.scrollTop = ((_b = (_a3 = box.querySelector("mark")) == null ? void 0 : _a3.offsetTop) != null ? _b : 0) - box.clientHeight / 2;
        } else if (!box) {
          yield placeIn(yield read(suggestion.source), suggestion);
        }
      } catch (error) {
        if (error instanceof Notice && error.key !== "linked") {
          return error.message;
        }
        if (error instanceof Notice && wasOpen && canJudge(suggestion)) {
          update(suggestion, { state: "linked" });
        }
      }
      return "";
    });
  }
  function targetCard({ target, description, quote }) {
    const text = element("p", "", {}, description);
    const title = element("b", "", {}, pageLink(target));
    const said = quote && element("q", "", {}, quote);
    const card = element("div", "target", { dir: "auto" }, element("div", "", {}, title, text, said));
    previewOf(target).then((preview) => {
      text.textContent = preview.text || description;
      if (said && text.textContent.includes(quote)) {
        said.remove();
      }
      card.append(preview.picture ? element("img", "", { src: preview.picture, alt: "" }) : "");
    }, mw.log.warn);
    return card;
  }

  // sentence.ts
  var drafts = /* @__PURE__ */ new WeakMap();
  function askForSentence(place, suggestion, written, cancel, paragraph) {
    var _a3;
    const link = suggestion.replacement;
    const [value, ariaLabel] = [(_a3 = drafts.get(suggestion)) != null ? _a3 : link, say("sentence", { link })];
    const input = element("textarea", "", { value, ariaLabel, rows: 3, dir: "auto" });
    const hint = element("small", "", { role: "alert" }, say("sentence_hint"));
    const save2 = () => {
      const sentence = input.value.replace(/\s*\n\s*/g, " ").trim();
      if (linksTo(sentence, [linkedTitle(suggestion)]) && new RegExp("\\p{L}", "u").test(sentence.replace(/\[\[.*?\]\]/g, ""))) {
        suggestion.sentence = sentence;
        written();
      } else {
        hint.classList.add("desirelines-warning");
        hint.textContent = say("no_link", { link });
      }
    };
    const buttons = [button(say("save_sentence"), save2, "primary"), signButton("×", say("cancel"), cancel)];
    const form = element("form", "sentence", {}, paragraph, hint, input, ...buttons);
    input.oninput = () => drafts.set(suggestion, input.value);
    form.onkeydown = (event) => {
      event.stopPropagation();
      const action = event.key === "Escape" ? cancel : event.key === "Enter" && event.target === input && save2;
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

  // review.ts
  var READ_AHEAD = 2;
  var GLANCE_MILLISECONDS = 300;
  var TYPING_PAUSE_MILLISECONDS = 1e3;
  var TOTALS = {
    chosen: "chosen",
    saving: "saving",
    added: "added",
    declined: "declined",
    left: "open"
  };
  var Review = class {
    constructor(queue, marks) {
      this.queue = queue;
      this.marks = marks;
      this.head = element("header");
      this.body = element("div", "body");
      this.status = element("div", "results", { role: "status" });
      this.actions = element("footer");
      this.dialog = element("dialog", "review", { tabIndex: -1, ariaLabel: say("title") });
      this.remarks = element("div");
      this.at = 0;
      /** Failures stay in sight until the editor has been back to them. */
      this.failed = /* @__PURE__ */ new Set();
      this.strayKeyAt = -Infinity;
      this.leaveHistory = () => {
      };
      this.changed = (suggestion) => {
        if (this.queue.includes(suggestion) && (!this.current || suggestion === this.current)) {
          this.draw();
        } else if (suggestion === this.last) {
          this.drawResults();
        }
      };
      this.pressed = (event) => {
        var _a3;
        const target = event.target;
        const form = this.actions.querySelector("form");
        const isOnControl = event.key === "Enter" && target.closest("a, button");
        if (target.closest("input, textarea, select, [contenteditable]") || isOnControl || !isPlainKey(event)) {
          return;
        }
        if (form) {
          if (event.key !== "Tab" && event.key !== "Enter") {
            (_a3 = form.onkeydown) == null ? void 0 : _a3.call(form, event);
          }
        } else if (event.key === "Escape") {
          event.preventDefault();
          this.close();
        } else if (event.key === "ArrowLeft" && this.at) {
          this.goTo(this.at - 1);
        } else {
          const isTyping = event.timeStamp - this.strayKeyAt < TYPING_PAUSE_MILLISECONDS;
          if ((isTyping || !pressByKey(this.dialog, event)) && new RegExp("^\\p{L}$", "u").test(event.key)) {
            this.strayKeyAt = event.timeStamp;
          }
        }
      };
      this.dialog.classList.add(marks ? "desirelines-sheet" : "desirelines-cover");
      this.dialog.append(this.head, this.body, this.status, this.actions);
      this.dialog.onclose = () => this.closed();
    }
    get isOpen() {
      return this.dialog.open;
    }
    get chosen() {
      return this.queue.filter((one) => one.state === "chosen");
    }
    get current() {
      return this.queue[this.at];
    }
    open(first2) {
      if (!this.isOpen) {
        document.body.append(this.dialog);
        this.dialog[this.marks ? "show" : "showModal"]();
        watchers.add(this.changed);
        document.addEventListener("keydown", this.pressed);
        this.leaveHistory = untilBack(() => this.close());
      }
      this.goTo(first2 ? this.queue.indexOf(first2) : this.nextOpen(0));
    }
    close() {
      this.dialog.close();
    }
    saveChosen() {
      const chosen = this.chosen;
      if (!this.isOpen) {
        this.open();
      }
      this.last = chosen[chosen.length - 1];
      this.follow(chosen, add(chosen));
      this.show(this.queue.length);
    }
    closed() {
      watchers.delete(this.changed);
      document.removeEventListener("keydown", this.pressed);
      this.dialog.remove();
      this.pointAt(void 0);
      this.leaveHistory();
    }
    nextOpen(from) {
      const at = this.queue.findIndex((one, place) => place >= from && one.state === "open");
      return at < 0 ? this.queue.length : at;
    }
    pointAt(suggestion) {
      var _a3;
      for (const [one, mark] of (_a3 = this.marks) != null ? _a3 : []) {
        mark.classList.toggle("desirelines-current", one === suggestion);
      }
    }
    next() {
      this.show(this.nextOpen(this.at + 1));
    }
    /** Out of turn. From there, Undo is only about the suggestion that is shown. */
    goTo(at) {
      this.last = void 0;
      this.show(at);
    }
    show(at) {
      this.at = at;
      this.obstacle = void 0;
      this.actions.replaceChildren();
      this.pointAt(this.current);
      if (this.current) {
        this.failed.delete(this.current);
        this.showCard(this.current);
      }
      this.draw();
      this.dialog.focus({ preventScroll: true });
    }
    showCard(suggestion) {
      return __async(this, null, function* () {
        var _a3, _b;
        const mark = (_a3 = this.marks) == null ? void 0 : _a3.get(suggestion);
        const text = mark ? void 0 : paragraphBox(suggestion);
        const why = suggestion.why && element("p", "why", { dir: "auto" }, suggestion.why);
        const remarks = element("div", "remarks");
        this.remarks = remarks;
        if (suggestion.anchor) {
          fillWith(this.body, text, remarks, targetCard(suggestion), why);
        } else {
          const guess = suggestion.where && element("p", "why", { dir: "auto" }, suggestion.where);
          fillWith(this.body, targetCard(suggestion), why, remarks, guess, guess && text);
        }
        if (mark) {
          reveal(mark);
        }
        const glance = new Promise((resolve) => setTimeout(resolve, GLANCE_MILLISECONDS));
        const checked = Promise.all([obstacleTo(suggestion, text), glance]);
        const coming = this.queue.slice(this.at + 1).filter(canJudge);
        for (const next of coming.slice(0, READ_AHEAD)) {
          Promise.allSettled([previewOf(next.target), (_b = this.marks) != null ? _b : paragraphOf(next)]);
        }
        const [obstacle] = yield checked;
        if (remarks.isConnected) {
          this.obstacle = obstacle;
          this.draw();
        }
      });
    }
    /** Redraws all but the texts, which may be half read, and a reason, which may be half typed. */
    draw() {
      const suggestion = this.current;
      const previous = signButton("‹", say("previous"), () => this.goTo(this.at - 1));
      previous.disabled = !this.at;
      fillWith(
        this.head,
        element("b", "", { dir: "auto" }, suggestion && !this.marks ? pageLink(suggestion.source) : say("title")),
        element(
          "span",
          "",
          { dir: "auto" },
          suggestion && say("progress", { number: this.at + 1, count: this.queue.length })
        ),
        previous,
        signButton("×", say("close"), () => this.close()),
        element("progress", "", { max: this.queue.length, value: this.at, ariaHidden: "true" })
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
        obstacle && element("span", "status warning", {}, obstacle),
        ...suggestion.comments.map((comment) => element("q", "", { dir: "auto" }, comment))
      );
      if (!canJudge(suggestion) || !this.actions.querySelector("form")) {
        this.setActions(...this.buttonsFor(suggestion));
      }
    }
    setActions(...actions) {
      const hadFocus = this.actions.contains(document.activeElement);
      fillWith(this.actions, ...actions);
      if (hadFocus) {
        this.dialog.focus({ preventScroll: true });
      }
    }
    buttonsFor(suggestion) {
      const skip = button(say(canJudge(suggestion) ? "skip" : "next"), () => this.next(), "plain", "S");
      if (!canJudge(suggestion)) {
        return [this.undoButton(suggestion, "plain"), skip];
      }
      const declining = button(say("decline"), () => this.askWhy(suggestion), "destructive", "D");
      declining.disabled = !suggestion.mayEditList;
      const [add2, cancel] = [() => this.add(suggestion), () => this.setActions(...this.buttonsFor(suggestion))];
      const write2 = () => {
        var _a3;
        askForSentence(this.actions, suggestion, add2, cancel);
        (_a3 = this.body.querySelector("mark")) == null ? void 0 : _a3.scrollIntoView({ block: "center" });
      };
      const adding = addButtons(suggestion, add2, write2, "primary");
      for (const one of adding) {
        one.disabled = this.obstacle !== "" || !suggestion.mayEditArticle;
      }
      const href = mw.util.getUrl(suggestion.source, { action: "edit", section: suggestion.section });
      const byHand = element("a", "button plain", { href, target: "_blank" }, say("edit"));
      return [declining, skip, ...(this.obstacle || !adding.length) && suggestion.mayEditArticle ? [byHand] : adding];
    }
    undoButton(suggestion, look) {
      const undoIt = () => {
        this.follow([suggestion], undo(suggestion));
        this.goTo(this.queue.indexOf(suggestion));
      };
      return (canUndo(suggestion) || suggestion.state === "saving") && button(say("undo"), undoIt, look, "U");
    }
    /** A line for each failure, and one for the last action. */
    drawResults() {
      const line = (one, action) => {
        const words = element("span", "", {}, element("bdi", "", {}, one.target), " · ", statusOf(one));
        return element("div", "last", {}, words, action);
      };
      const failures = [...this.failed].map((one) => {
        const show = () => this.goTo(this.queue.indexOf(one));
        return line(one, button(say("show"), show, "quiet"));
      });
      const undoLast = this.last && !this.failed.has(this.last) && this.undoButton(this.last, "quiet");
      fillWith(this.status, ...failures, this.last && undoLast && line(this.last, undoLast));
    }
    drawEnd() {
      const count = (state) => this.queue.filter((one) => one.state === state).length;
      const tally = Object.entries(TOTALS).map(([name, state]) => {
        const figure = element("b", "", {}, String(mw.language.convertNumber(count(state))));
        return count(state) > 0 && element("div", "", {}, figure, say(`total_${name}`));
      });
      const words = element("p", "", {}, say(count("chosen") ? "ready" : "finished"));
      fillWith(this.body, element("div", "end", {}, words, element("div", "tally", {}, ...tally)));
      this.setActions(
        count("open") > 0 && button(say("again"), () => this.goTo(this.nextOpen(0))),
        count("chosen") ? button(say("save", { count: count("chosen") }), () => this.saveChosen(), "primary", "Enter") : button(say("close"), () => this.close(), "primary")
      );
    }
    /** Tells of a failure wherever the editor is by then. */
    follow(saved, saving) {
      return __async(this, null, function* () {
        yield saving;
        for (const one of saved.filter(({ notice }) => notice)) {
          if (!this.isOpen) {
            announceFailure(one);
          } else if (one !== this.current) {
            this.failed.add(one);
            this.drawResults();
          }
        }
      });
    }
    /** Goes on without waiting for the wiki. */
    judged(suggestion, saving) {
      this.last = suggestion;
      this.follow([suggestion], saving);
      this.next();
    }
    add(suggestion) {
      this.judged(suggestion, this.marks ? Promise.resolve(choose(suggestion)) : add([suggestion]));
    }
    askWhy(suggestion) {
      const chosen = (reason) => this.judged(suggestion, decline(suggestion, reason));
      askWhy(this.actions, suggestion, chosen, () => this.setActions(...this.buttonsFor(suggestion)));
    }
  };

  // article.ts
  var INDEX_MINUTES = 60;
  var STORED_INDEX = `desirelines:${INDEX}`;
  function fetchIndex() {
    return __async(this, null, function* () {
      var _a3, _b, _c;
      const query = new URLSearchParams("action=query&format=json&formatversion=2&prop=revisions&rvprop=content");
      const rest = new URLSearchParams({ titles: INDEX, rvslots: "main", rvlimit: "1", rvuser: (_a3 = BOT) != null ? _a3 : "" });
      const reply = yield fetch(`${mw.config.get("wgScriptPath")}/api.php?${query}&${rest}`);
      const [page] = (yield reply.json()).query.pages;
      const data = (_c = (_b = page.revisions) == null ? void 0 : _b[0].slots.main.content) == null ? void 0 : _c.match(/<pre>(\{.*\})<\/pre>/);
      return data ? JSON.parse(data[1]) : {};
    });
  }
  function forgetIndex() {
    mw.storage.remove(STORED_INDEX);
  }
  function currentIndex() {
    return __async(this, null, function* () {
      let stored = mw.storage.getObject(STORED_INDEX);
      if (!stored || Math.abs(Date.now() - stored.time) > INDEX_MINUTES * 6e4 || hasAsked()) {
        stored = __spreadProps(__spreadValues({}, yield fetchIndex()), { time: Date.now() });
        mw.storage.setObject(STORED_INDEX, stored);
      }
      return stored;
    });
  }
  function listsForArticle({ open = {} }) {
    const pages = Object.values(open).flatMap((venue) => Object.entries(venue));
    return [...new Set(pages.filter(([, ids]) => ids.includes(mw.config.get("wgArticleId"))).map(([title]) => title))];
  }
  function openSuggestions(lists) {
    return __async(this, null, function* () {
      const here = [];
      for (const title of lists) {
        const all = yield suggestionsOn(yield read(title));
        here.push(...all.filter((one) => one.sourceId === mw.config.get("wgArticleId")));
      }
      const names = here.length ? yield namesOf(mw.config.get("wgPageName")) : [];
      yield lookAtArticles(here);
      return here.filter((one) => ["open", "chosen"].includes(one.state) && !one.altered && names.includes(one.source));
    });
  }
  var leaveArticle = () => {
  };
  function showInArticle(content, lists) {
    return __async(this, null, function* () {
      leaveArticle();
      const open = yield openSuggestions(lists);
      const marks = /* @__PURE__ */ new Map();
      for (const one of open) {
        const mark = highlight(content, one);
        if (mark) {
          marks.set(one, mark);
          mark.onclick = () => review.open(one);
          mark.addEventListener("keydown", (event) => event.key === "Enter" && !review.isOpen && review.open(one));
        }
      }
      const inOrder = [...content.querySelectorAll(".desirelines-words")];
      const order = (one) => [...inOrder, void 0].indexOf(marks.get(one));
      open.sort((a, b) => order(a) - order(b));
      const review = new Review(open, marks);
      const corner = element("div", "corner");
      const draw = () => {
        const [count, chosen] = [open.filter((one) => one.state === "open").length, review.chosen.length];
        for (const [one, mark] of marks) {
          mark.dataset.desirelinesState = one.state;
        }
        fillWith(
          corner,
          count > 0 && button(say("article_count", { count }), () => review.open(), "progressive"),
          chosen > 0 && button(say("save", { count: chosen }), () => review.saveChosen(), "primary")
        );
      };
      draw();
      watchers.add(draw);
      document.body.append(corner);
      leaveArticle = () => {
        watchers.delete(draw);
        corner.remove();
        review.close();
      };
      return open.length > 0;
    });
  }

  // list.ts
  var [TEMPLATES, MODULES] = [10, 828];
  function rowControls(suggestion, home) {
    const status = element("span", "", { role: "status" });
    const actions = element("div", "actions", { className: "plainlinks" });
    const editLink = [...home.querySelectorAll(".desirelines-edit a")].pop();
    const act = (saving) => __async(null, null, function* () {
      yield saving;
      const { top, bottom } = status.getBoundingClientRect();
      if (suggestion.notice && (top < 0 || bottom > window.innerHeight)) {
        announceFailure(suggestion);
      }
    });
    const chosen = (reason) => act(decline(suggestion, reason));
    const cancel = () => {
      var _a3;
      drawActions();
      (_a3 = [...actions.querySelectorAll("button")].pop()) == null ? void 0 : _a3.focus();
    };
    const save2 = () => act(add([suggestion]));
    const write2 = () => {
      const paragraph = paragraphBox(suggestion);
      askForSentence(actions, suggestion, save2, cancel, paragraph);
      obstacleTo(suggestion, paragraph);
    };
    const drawActions = () => {
      const mayAdd = canJudge(suggestion) && suggestion.mayEditArticle;
      const mayDecline = canJudge(suggestion) && suggestion.mayEditList;
      fillWith(
        actions,
        canUndo(suggestion) && button(say("undo"), () => act(undo(suggestion)), "quiet"),
        ...mayAdd ? addButtons(suggestion, save2, write2, "progressive").reverse() : [],
        mayDecline && button(say("decline"), () => askWhy(actions, suggestion, chosen, cancel)),
        mayAdd && !suggestion.notice && (editLink == null ? void 0 : editLink.cloneNode(true))
      );
    };
    const draw = () => {
      home.dataset.desirelinesState = suggestion.state;
      const isByHand = Boolean(suggestion.notice) && canJudge(suggestion) && suggestion.mayEditArticle;
      home.classList.toggle("desirelines-by-hand", isByHand);
      fillWith(status, statusOf(suggestion));
      if (!canJudge(suggestion) || !actions.querySelector("form")) {
        drawActions();
      }
    };
    home.classList.toggle("desirelines-wordless", !suggestion.anchor);
    draw();
    watchers.add((changed) => changed === suggestion && draw());
    return element("div", "controls", {}, status, actions);
  }
  function reviewBar(all) {
    const open = () => all.filter((one) => one.state === "open");
    const start2 = button(say("review"), () => new Review(open()).open(), "primary");
    const count = element("span");
    const draw = () => {
      count.textContent = say("open_count", { count: open().length });
      start2.disabled = !open().length;
    };
    draw();
    watchers.add(draw);
    return element("div", "bar", {}, start2, count);
  }
  function suggestionsShown(ids) {
    return __async(this, null, function* () {
      const title = mw.config.get("wgPageName");
      const all = yield suggestionsOn(yield read(title));
      const isWhole = () => ids.every((id) => all.some((one) => one.id === id));
      const pages = isWhole() ? [] : yield queryPages([title], { prop: "templates", tllimit: "max" });
      const used = pages.flatMap((page) => {
        var _a3;
        return (_a3 = page.templates) != null ? _a3 : [];
      }).filter((one) => one.ns !== MODULES);
      for (const one of used.sort((a, b) => Number(a.ns === TEMPLATES) - Number(b.ns === TEMPLATES))) {
        const page = !isWhole() && (yield read(one.title).catch(() => void 0));
        all.push(...page ? yield suggestionsOn(page) : []);
      }
      return all.filter((one) => ids.includes(one.id));
    });
  }
  function showOnList(spans) {
    return __async(this, null, function* () {
      var _a3;
      const all = yield suggestionsShown(spans.map((span) => idOf(span.dataset)));
      const groups = /* @__PURE__ */ new Map();
      for (const span of spans) {
        const suggestion = all.find((one) => one.id === idOf(span.dataset));
        const home = span.closest("td, li");
        const list = span.closest("table, ul");
        if (suggestion && home && list && !home.querySelector(".desirelines-controls")) {
          home.append(rowControls(suggestion, home));
          groups.set(list, [...(_a3 = groups.get(list)) != null ? _a3 : [], suggestion]);
        }
      }
      for (const [list, group] of groups) {
        list.before(reviewBar(group));
      }
      yield lookAtArticles(all);
    });
  }

  // taps.ts
  var DOUBLE_TAP_MILLISECONDS = 500;
  var DOUBLE_TAP_PIXELS = 40;
  var first;
  function filter(event) {
    if (!event.detail) {
      return;
    }
    const isSoon = first && event.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS;
    if (first && isSoon && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_TAP_PIXELS) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "click" && event.target.closest(".desirelines-button, .desirelines-words")) {
      first = event;
    }
  }
  function ignoreSecondTaps() {
    for (const type of ["mousedown", "click", "dblclick"]) {
      window.addEventListener(type, filter, { capture: true });
    }
  }

  // start.ts
  var [USERS, ADDED_NAMESPACES] = [2, 100];
  var prepare = remembering(() => __async(null, null, function* () {
    yield mw.loader.using(["mediawiki.api", "mediawiki.language", "mediawiki.Title", "mediawiki.util"]);
    mw.util.addCSS(STYLE.join("\n"));
    window.addEventListener("beforeunload", warnOfUnsavedWork);
    ignoreSecondTaps();
  }));
  function start(content) {
    return __async(this, null, function* () {
      const spans = content.querySelectorAll(".desirelines-worklist .desirelines-row, li .desirelines-row");
      if (spans.length || content.querySelector(".desirelines-install")) {
        yield prepare();
        yield mw.loader.using("mediawiki.storage");
        forgetIndex();
        yield showOnList([...spans]);
      } else if (INDEX && isArticleOrDraft() && !content.querySelector(".desirelines-words")) {
        yield mw.loader.using("mediawiki.storage");
        const index = yield currentIndex();
        const [lists, requests] = [listsForArticle(index), isTrusted() && index.requests];
        if (lists.length || requests) {
          yield prepare();
          withdrawOffer();
          if (!(lists.length && (yield showInArticle(content, lists))) && requests) {
            offerToAsk(requests);
          }
        }
      }
    });
  }
  function isArticleOrDraft() {
    const _a3 = mw.config.get(), { wgNamespaceNumber: ns, wgTitle: title } = _a3, page = __objRest(_a3, ["wgNamespaceNumber", "wgTitle"]);
    const isDraft = ns === USERS ? title.includes("/") && !title.startsWith(`${BOT}/`) : ns >= ADDED_NAMESPACES;
    const isText = page.wgArticleId > 0 && !page.wgIsRedirect && mayHoldLinks(ns, page.wgPageContentModel);
    return isText && (isDraft || page.wgContentNamespaces.includes(ns));
  }
  function report(error, content) {
    mw.log.error(error);
    if (content.querySelector(".desirelines-row")) {
      mw.notify(say("not_loaded", { error: wordsOf(error) }), { type: "error" });
    }
  }
  var started = Promise.resolve();
  mw.hook("wikipage.content").add(($content) => {
    const config = mw.config.get();
    const isCurrent = config.wgAction === "view" && config.wgRevisionId === config.wgCurRevisionId && !config.wgDiffNewId;
    if (isCurrent && config.wgUserName && !config.wgUserIsTemp && $content.is("#mw-content-text")) {
      started = started.then(() => start($content[0])).catch((error) => report(error, $content[0]));
    }
  });
})();
