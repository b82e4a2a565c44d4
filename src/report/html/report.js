"use strict";

// The page is complete without this. It adds filters, keys, and one panel at a time.

const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll("tbody tr")];
const linksIn = (element) => [...element.querySelectorAll("a")];
const shownRows = () => rows.filter((row) => !row.hidden);
const panelOf = (link) => byId(link.hash.slice(1));
const linkTo = (hash) => linksIn(byId("matrix")).find((link) => link.hash === hash);
const nameOf = (row) => [...row.querySelectorAll("th")].map((head) => head.textContent).join(" ");
let current = null;

// The matrix is one stop for Tab, however many cells it has.
function open(link) {
  if (current) {
    current.removeAttribute("aria-current");
    current.tabIndex = -1;
    panelOf(current).classList.remove("open");
  }
  current = link;
  if (!link) return;
  link.setAttribute("aria-current", "true");
  link.tabIndex = panelOf(link).tabIndex = 0;
  panelOf(link).classList.add("open");
}

// The first failure among the rows that are shown, or else their first cell.
function openFirst() {
  const links = shownRows().flatMap(linksIn);
  open(links.find((link) => link.querySelector(".bad")) ?? links[0]);
}

function openNamed() {
  const named = linkTo(location.hash);
  if (named) open(named);
  current?.scrollIntoView({ block: "nearest" });
}

function filter() {
  const wanted = document.querySelector("[name=show]:checked")?.value ?? "all";
  const words = byId("search").value.toLowerCase();
  for (const row of rows) {
    const isWanted = wanted === "all" || row.classList.contains(wanted);
    row.hidden = !isWanted || !nameOf(row).toLowerCase().includes(words);
  }
  const shown = shownRows().length;
  byId("shown").textContent = shown === rows.length ? "" : `${shown} of ${rows.length} rows`;
  if (!current || current.closest("tr").hidden) openFirst();
}

function onCauseChosen(event) {
  filter();
  const example = linkTo(`#${event.target.dataset.example}`);
  if (example && !example.closest("tr").hidden) open(example);
  current?.scrollIntoView({ block: "nearest" });
}

function neighbour(link, key) {
  const cell = link.closest("td");
  const across = linksIn(cell.parentElement);
  const down = () => shownRows().flatMap((row) => linksIn(row.cells[cell.cellIndex]));
  const step = (line, by) => line[line.indexOf(link) + by] ?? link;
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
  const inSearch = event.target === byId("search");
  const next = event.target.matches("td a") && neighbour(event.target, event.key);
  if (next) {
    open(next);
    next.focus();
  } else if (inSearch ? ["Enter", "ArrowDown"].includes(event.key) : event.key === "Escape") {
    current?.focus();
  } else if (event.key === "/" && !inSearch) {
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
  panelOf(link).focus();
}

function addCopyButton(box) {
  const command = box.firstElementChild;
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () => {
    // Where the clipboard is out of reach, the command is at least selected.
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).catch(() => {});
  });
  box.append(button);
}

if (byId("filters")) {
  byId("filters").hidden = false;
  byId("filters").addEventListener("input", filter);
  addEventListener("keydown", onKey);
}
if (byId("matrix")) {
  document.body.classList.add("scripted");
  document.querySelector("footer").hidden = false;
  for (const link of linksIn(byId("matrix"))) link.tabIndex = -1;
  document.querySelectorAll(".repeat").forEach(addCopyButton);
  byId("matrix").addEventListener("click", onCellClick);
  addEventListener("hashchange", openNamed);
  byId("causes")?.addEventListener("input", onCauseChosen);
  filter();
  const example = document.querySelector("[data-example]")?.dataset.example;
  open(linkTo(`#${example}`) ?? current);
  openNamed();
}
