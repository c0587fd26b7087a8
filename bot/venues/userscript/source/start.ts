// Decides what this page needs. Most need nothing, and load nothing.

import { currentIndex, forgetIndex, listsForArticle, showInArticle } from './article';
import { offerToAsk, withdrawOffer } from './ask';
import { isTrusted, warnOfUnsavedWork } from './edits';
import { showOnList } from './list';
import { ignoreSecondTaps } from './taps';
import { BOT, INDEX, STYLE, say, wordsOf } from './texts';
import { mayHoldLinks, remembering } from './wiki';

const [USERS, ADDED_NAMESPACES] = [2, 100];

const prepare = remembering<void, void>(async () => {
  await mw.loader.using(['mediawiki.api', 'mediawiki.language', 'mediawiki.Title', 'mediawiki.util']);
  mw.util.addCSS(STYLE.join('\n'));
  window.addEventListener('beforeunload', warnOfUnsavedWork);
  ignoreSecondTaps();
});

async function start(content: Element): Promise<void> {
  const spans = content.querySelectorAll<HTMLElement>('.desirelines-worklist .desirelines-row, li .desirelines-row');
  if (spans.length || content.querySelector('.desirelines-install')) {
    await prepare();
    await mw.loader.using('mediawiki.storage');
    forgetIndex(); // the list may be newer
    await showOnList([...spans]);
  } else if (INDEX && isArticleOrDraft() && !content.querySelector('.desirelines-words')) {
    await mw.loader.using('mediawiki.storage');
    const index = await currentIndex();
    const [lists, requests] = [listsForArticle(index), isTrusted() && index.requests];
    if (lists.length || requests) {
      await prepare();
      withdrawOffer();
      if (!(lists.length && (await showInArticle(content, lists))) && requests) {
        offerToAsk(requests);
      }
    }
  }
}

/** Drafts are users' subpages, and the pages of namespaces that a wiki has added. */
function isArticleOrDraft(): boolean {
  const { wgNamespaceNumber: ns, wgTitle: title, ...page } = mw.config.get();
  const isDraft = ns === USERS ? title.includes('/') && !title.startsWith(`${BOT}/`) : ns >= ADDED_NAMESPACES;
  const isText = page.wgArticleId > 0 && !page.wgIsRedirect && mayHoldLinks(ns, page.wgPageContentModel);
  return isText && (isDraft || page.wgContentNamespaces.includes(ns));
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
