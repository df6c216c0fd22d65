// {{ mark }}
// Search and arrow keys. Without this script the atlas is still a set of plain links.
"use strict";

const form = document.querySelector("form");
const search = document.querySelector("#search");
const squeezed = (text) => text.toLowerCase().replace(/[\s_]+/g, "");
const rows = [...document.querySelectorAll("tbody tr")].map((row) => ({
  row,
  text: squeezed(row.dataset.text),
  cells: [...row.querySelectorAll("td[data-model]")].map((cell) => cell.dataset),
}));
const models = new Set(rows.flatMap(({ cells }) => cells.map((cell) => squeezed(cell.model))));
const statuses = new Set(["proved", "refuted", "unknown", "derived"]);

// "HRR refuted" asks for a cell. Any other word, or a piece of a claim, must occur in the row.
function filter() {
  const words = search.value.replace(/\s*([-+*=,])\s*/g, "$1").split(/\s+/).map(squeezed);
  const wanted = (known) => words.filter((word) => known.has(word));
  const [inModels, withStatus] = [wanted(models), wanted(statuses)];
  const pieces = words.filter((word) => !models.has(word) && !statuses.has(word));
  const fits = (cell) => withStatus.every((status) => cell.status === status);
  for (const { row, text, cells } of rows) {
    const inEach = inModels.every((m) => cells.some((c) => squeezed(c.model) === m && fits(c)));
    row.hidden = !(inEach && cells.some(fits) && pieces.every((piece) => text.includes(piece)));
  }
  for (const section of document.querySelectorAll("main section")) {
    const first = section.querySelector("tbody tr:not([hidden]) a");
    section.hidden = document.querySelector(`nav a[href="#${section.id}"]`).hidden = !first;
    if (first) makeTabStop(first);
  }
  const shown = rows.filter(({ row }) => !row.hidden).length;
  form.querySelector("output").value = shown ? `${shown} of ${rows.length}` : "Nothing matches";
}

// Each table is one stop for the Tab key, and the arrows move within it.
function makeTabStop(link) {
  for (const other of link.closest("table").querySelectorAll("a")) other.tabIndex = -1;
  link.tabIndex = 0;
}

function neighbour(link, key) {
  const cell = link.closest("td");
  const step = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const links = [...cell.parentElement.querySelectorAll("a")];
    return links[links.indexOf(link) + step];
  }
  const visible = rows.map(({ row }) => row).filter((row) => !row.hidden);
  const next = visible[visible.indexOf(cell.parentElement) + step];
  if (!next) return step < 0 ? search : undefined;
  const distance = (other) => Math.abs(other.closest("td").cellIndex - cell.cellIndex);
  return [...next.querySelectorAll("a")].sort((a, b) => distance(a) - distance(b))[0];
}

function focusFirstCell() {
  document.querySelector("tbody tr:not([hidden]) a")?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target === search) {
    if (event.key !== "ArrowDown") return;
    focusFirstCell();
  } else if (event.key === "/") {
    search.focus();
  } else if (event.key.startsWith("Arrow") && event.target.matches("td a")) {
    neighbour(event.target, event.key)?.focus();
  } else {
    return;
  }
  event.preventDefault();
});
document.addEventListener("focusin", ({ target }) => target.matches("td a") && makeTabStop(target));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  focusFirstCell();
});
search.addEventListener("input", filter);
window.addEventListener("pageshow", () => setTimeout(filter)); // Back restores the search text.
form.hidden = false;
filter();
