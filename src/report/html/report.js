"use strict";

// The page is complete without this. It adds filters, keys, and one panel at a time.

const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll("tbody tr")];
const linksIn = (element) => [...element.querySelectorAll("a")];
const shownRows = () => rows.filter((row) => !row.hidden);
let current = null;

// The matrix is one stop for Tab, however many cells it has.
function makeTabStop(link) {
  for (const other of document.querySelectorAll('td a[tabindex="0"]')) other.tabIndex = -1;
  if (link) link.tabIndex = 0;
}

function open(link) {
  current?.removeAttribute("aria-current");
  document.querySelector("section.open")?.classList.remove("open");
  current = link;
  byId("hint").hidden = Boolean(link);
  if (!link) return;
  link.setAttribute("aria-current", "true");
  byId(link.hash.slice(1)).classList.add("open");
  makeTabStop(link);
}

function linkTo(hash) {
  return linksIn(byId("matrix")).find((link) => link.hash === hash);
}

function filter() {
  const wanted = document.querySelector("[name=show]:checked")?.value ?? "all";
  const words = byId("search").value.toLowerCase();
  for (const row of rows) {
    const isWanted = wanted === "all" || row.classList.contains(wanted);
    row.hidden = !isWanted || !row.cells[0].textContent.toLowerCase().includes(words);
  }
  const shown = shownRows();
  byId("shown").textContent = `${shown.length} of ${rows.length}`;
  makeTabStop(current && !current.closest("tr").hidden ? current : shown.flatMap(linksIn)[0]);
}

function neighbour(link, key) {
  const cell = link.closest("td");
  const across = linksIn(cell.parentElement);
  const down = () => shownRows().flatMap((row) => linksIn(row.cells[cell.cellIndex]));
  const step = (line, by) => line[line.indexOf(link) + by];
  switch (key) {
    case "ArrowLeft": return step(across, -1);
    case "ArrowRight": return step(across, 1);
    case "ArrowUp": return step(down(), -1);
    case "ArrowDown": return step(down(), 1);
    case "Home": return down().at(0);
    case "End": return down().at(-1);
    default: return undefined;
  }
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const next = event.target.matches("td a") && neighbour(event.target, event.key);
  if (next) {
    open(next);
    next.focus();
  } else if (event.key === "Escape" && event.target.closest("section")) {
    current.focus();
  } else if (event.key === "/" && event.target !== byId("search")) {
    byId("search").focus();
  } else {
    return;
  }
  event.preventDefault();
}

function onCellClick(event) {
  const link = event.target.closest("td a");
  if (!link) return;
  event.preventDefault();
  open(link);
  history.replaceState(null, "", link.hash);
  byId(link.hash.slice(1)).focus();
}

function addCopyButton(box) {
  const command = box.firstElementChild;
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", async () => {
    // Where the clipboard is out of reach, the command is at least selected.
    getSelection().selectAllChildren(command);
    await navigator.clipboard?.writeText(command.textContent).catch(() => {});
  });
  box.append(button);
}

if (byId("matrix")) {
  document.body.classList.add("scripted");
  for (const link of linksIn(byId("matrix"))) link.tabIndex = -1;
  document.querySelectorAll(".repeat").forEach(addCopyButton);
  byId("matrix").addEventListener("click", onCellClick);
  addEventListener("hashchange", () => open(linkTo(location.hash)));
  open(linkTo(location.hash) ?? document.querySelector("td a:has(.bad)") ??
       (rows.length === 1 ? document.querySelector("td a") : null));
}
if (byId("filters")) {
  byId("filters").hidden = false;
  byId("filters").addEventListener("input", filter);
  addEventListener("keydown", onKey);
  filter();
}
