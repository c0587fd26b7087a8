// Decides what this page needs. Most need nothing, and load nothing.

const prepare = remembering(task(function* () {
  yield mw.loader.using(['mediawiki.api', 'mediawiki.language', 'mediawiki.Title', 'mediawiki.util']);
  mw.util.addCSS(STYLE.join('\n'));
  window.addEventListener('beforeunload', warnOfUnsavedWork);
}));

const start = task(function* (content) {
  const spans = content.querySelectorAll('.desirelines-worklist .desirelines-row, li .desirelines-row');
  const isArticle = mw.config.get('wgContentNamespaces').includes(mw.config.get('wgNamespaceNumber'));
  if (spans.length || content.querySelector('.desirelines-install')) {
    yield prepare();
    yield mw.loader.using('mediawiki.storage');
    mw.storage.remove(STORED_INDEX); // the list may be newer
    yield showOnList(spans);
  } else if (INDEX && isArticle && !content.querySelector('.desirelines-words')) {
    yield mw.loader.using('mediawiki.storage');
    const lists = yield listsForArticle();
    if (lists.length) {
      yield prepare();
      yield showInArticle(content, lists);
    }
  }
});

let started = Promise.resolve();

// The hook fires again when a reply or an edit replaces the content, and also for previews.
mw.hook('wikipage.content').add(($content) => {
  const config = mw.config.get();
  const isCurrent = config.wgAction === 'view' && config.wgRevisionId === config.wgCurRevisionId && !config.wgDiffNewId;
  if (isCurrent && config.wgUserName && !config.wgUserIsTemp && $content.is('#mw-content-text')) {
    started = started.then(() => start($content[0])).catch((error) => {
      mw.log.error(error);
      if ($content[0].querySelector('.desirelines-row')) {
        mw.notify(say('not_loaded', { error: error.message }), { type: 'error' });
      }
    });
  }
});
