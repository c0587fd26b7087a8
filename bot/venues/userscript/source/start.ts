// Decides what this page needs. Most need nothing, and load nothing.

import { forgetIndex, listsForArticle, showInArticle } from './article';
import { warnOfUnsavedWork } from './edits';
import { showOnList } from './list';
import { ignoreSecondTaps } from './taps';
import { INDEX, STYLE, say, wordsOf } from './texts';
import { remembering } from './wiki';

const prepare = remembering<void, void>(async () => {
  await mw.loader.using(['mediawiki.api', 'mediawiki.language', 'mediawiki.Title', 'mediawiki.util']);
  mw.util.addCSS(STYLE.join('\n'));
  window.addEventListener('beforeunload', warnOfUnsavedWork);
  ignoreSecondTaps();
});

async function start(content: Element): Promise<void> {
  const spans = content.querySelectorAll<HTMLElement>('.desirelines-worklist .desirelines-row, li .desirelines-row');
  const isArticle = mw.config.get('wgContentNamespaces').includes(mw.config.get('wgNamespaceNumber'));
  if (spans.length || content.querySelector('.desirelines-install')) {
    await prepare();
    await mw.loader.using('mediawiki.storage');
    forgetIndex(); // the list may be newer
    await showOnList([...spans]);
  } else if (INDEX && isArticle && !content.querySelector('.desirelines-words')) {
    await mw.loader.using('mediawiki.storage');
    const lists = await listsForArticle();
    if (lists.length) {
      await prepare();
      await showInArticle(content, lists);
    }
  }
}

function report(error: unknown, content: Element): void {
  mw.log.error(error);
  if (content.querySelector('.desirelines-row')) {
    mw.notify(say('not_loaded', { error: wordsOf(error) }), { type: 'error' });
  }
}

let started = Promise.resolve();

// The hook fires again when a reply or an edit replaces the content, and also for previews.
mw.hook('wikipage.content').add(($content: JQuery) => {
  const config = mw.config.get();
  const isCurrent = config.wgAction === 'view' && config.wgRevisionId === config.wgCurRevisionId && !config.wgDiffNewId;
  if (isCurrent && config.wgUserName && !config.wgUserIsTemp && $content.is('#mw-content-text')) {
    started = started.then(() => start($content[0])).catch((error) => report(error, $content[0]));
  }
});
