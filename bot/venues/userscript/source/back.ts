// Lets the browser's Back close the review, as it does any screen that covers a page.

/** Adds a step to the history. Gives a function that takes it away again, if Back has not. */
export function untilBack(onBack: () => void): () => void {
  const step = Date.now();
  const isAtStep = () => history.state?.desirelines === step;
  const restoration = history.scrollRestoration;
  const onStep = () => {
    if (!isAtStep()) {
      window.removeEventListener('popstate', onStep);
      setTimeout(() => Object.assign(history, { scrollRestoration: restoration }));
      onBack();
    }
  };
  history.scrollRestoration = 'manual'; // The page stays where the review has brought it.
  history.pushState({ desirelines: step }, '');
  history.scrollRestoration = restoration;
  window.addEventListener('popstate', onStep);
  return () => isAtStep() && history.back();
}
