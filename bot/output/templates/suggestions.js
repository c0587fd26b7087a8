const table = document.getElementById("suggestions");
const body = table.tBodies[0];
const rows = [...body.rows];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

headings.forEach((heading, column) => {
  const numeric = heading.classList.contains("number");
  heading.addEventListener("click", () => {
    const current = heading.getAttribute("aria-sort");
    // Scores and clicks start with the largest.
    const descending = current ? current === "ascending" : numeric && column > 0;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = rows.map((row) => {
      const cell = row.cells[column];
      return { row, key: numeric ? Number(cell.dataset.value) : cell.textContent.trim() };
    });
    keyed.sort((a, b) => (descending ? -1 : 1) * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
    body.replaceChildren();
    keyed.forEach(({ row }) => body.append(row));
  });
});

document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = words.length ? `${shown} of ${rows.length}` : "";
});
