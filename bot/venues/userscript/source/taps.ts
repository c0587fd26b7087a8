// A tap on a control replaces it, so the second half of a double tap would land on whatever has come in its place.

const DOUBLE_TAP_MILLISECONDS = 500;
const DOUBLE_TAP_PIXELS = 40;

let first: MouseEvent | undefined;

function filter(event: MouseEvent): void {
  if (!event.detail) {
    return; // made by a key
  }
  const isSoon = first && event.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS;
  if (first && isSoon && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_TAP_PIXELS) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === 'click' && (event.target as Element).closest('.desirelines-button, .desirelines-words')) {
    first = event;
  }
}

/** Also where the second tap hits the page, as it does after Close. */
export function ignoreSecondTaps(): void {
  for (const type of ['mousedown', 'click', 'dblclick'] as const) {
    window.addEventListener(type, filter, { capture: true });
  }
}
