const table = document.getElementById("suggestions");
const filter = document.getElementById("filter");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
// Kept in the history, so that the page is as it was left when Back returns from an article.
const view = history.state ?? { words: "", column: 0, descending: false };

const isNumeric = (column) => headings[column].classList.contains("number");

function sort() {
  const { column, descending } = view;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, key: isNumeric(column) ? Number(cell.dataset.value) : (cell.dataset.value ?? cell.textContent.trim()) };
  });
  const compare = isNumeric(column) ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key));
  table.tBodies[0].replaceChildren();
  keyed.forEach(({ row }) => table.tBodies[0].append(row));
}

function narrow() {
  const words = view.words.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = words.length ? `${shown} of ${rows.length}` : "";
}

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  // Scores and clicks start with the largest.
  view.descending = column === view.column ? !view.descending : isNumeric(column) && column > 0;
  view.column = column;
  sort();
  history.replaceState(view, "");
}));

filter.addEventListener("input", () => {
  view.words = filter.value;
  narrow();
  history.replaceState(view, "");
});

filter.value = view.words;
sort();
narrow();
