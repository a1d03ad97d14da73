// The table's state lives in the address, after the #. So Back, reloading and a copied link all
// give the same rows, and the filter's box is always set from there.
const { rows, texts, judged, findings } = JSON.parse(document.getElementById("data").textContent);
const [filter, more, count, chosen, table] =
  ["filter", "more", "count", "chosen", "cells"].map(id => document.getElementById(id));
const heads = [...table.querySelectorAll("th[data-column]")];
const FIRST_ROWS = 200, MORE_ROWS = 1000;
const sources = rows.map(row => row[0].toLowerCase());
const byName = new Intl.Collator("en", { numeric: true }).compare;
let limit = FIRST_ROWS, sorted = { by: null, places: [] };

const state = () => new URLSearchParams(location.hash.slice(1));
const grouped = number => number.toLocaleString("en");

function change(changes) {
  const next = state();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  history.replaceState(null, "", `#${next}`);
  show();
}

// A range sorts by its lower end.
function number(text) {
  if (text === "vacuous") return Number.MAX_VALUE;
  const [top, bottom = 1] = text.replace("about ", "").split(" ")[0].split("/");
  return top / bottom;
}

// The places of the rows, by a column's name, after a minus if descending. Blanks come last.
function order(by) {
  if (sorted.by !== by) {
    const way = by.startsWith("-") ? -1 : 1, places = [...rows.keys()];
    const at = heads.findIndex(head => head.dataset.column === by.replace(/^-/, ""));
    if (at === 0) places.sort((a, b) => way * byName(rows[a][0], rows[b][0]));
    else if (by.endsWith("rules")) places.sort((a, b) => way * byName(texts[rows[a][at]], texts[rows[b][at]]));
    else if (at > 0) {
      const keys = texts.map(text => text ? way * number(text) : Infinity);
      places.sort((a, b) => keys[rows[a][at]] - keys[rows[b][at]] || 0);
    }
    heads.forEach((head, place) => {
      head.ariaSort = place !== at ? null : way > 0 ? "ascending" : "descending";
    });
    sorted = { by, places };
  }
  return sorted.places;
}

function tableRow(row, finding) {
  const line = document.createElement("tr");
  const source = line.insertCell().appendChild(document.createElement("div"));
  for (const part of row[0].split(/(?<=[,:/])/)) source.append(part, document.createElement("wbr"));
  for (const text of [...(finding?.slice(2) ?? []), ...row.slice(1, -1).map(at => texts[at])]) {
    const cell = line.insertCell();
    cell.textContent = text;
    cell.classList.toggle("range", / to | or more/.test(text));
  }
  return line;
}

// The link that counts the cells with the chosen claim and verdict, if any is chosen.
function chosenCount(now) {
  return [...document.querySelectorAll("a[data-count]")].find(
    ({ dataset }) => dataset.claim === now.get("claim") && dataset.verdict === now.get("verdict"));
}

function show() {
  const now = state(), link = chosenCount(now), wanted = now.get("filter") ?? "";
  const { claim, verdict, count: counted } = link?.dataset ?? {};
  const isChosen = ([name, said]) => name === claim && said === verdict;
  const found = link ? judged.map(places => places.map(at => findings[at]).find(isChosen)) : [];
  const among = order(now.get("sort") ?? "").filter(at => !link || found[rows[at].at(-1)]);
  const words = wanted.toLowerCase().split(/\s+/);
  const matching = among.filter(at => words.every(word => sources[at].includes(word)));

  if (filter.value !== wanted) filter.value = wanted;
  table.tBodies[0].replaceChildren(
    ...matching.slice(0, limit).map(at => tableRow(rows[at], found[rows[at].at(-1)])));
  for (const head of table.querySelectorAll("th.finding")) head.hidden = !link;
  chosen.hidden = !link;
  if (link) {
    const some = ` This page holds ${grouped(among.length)} of those ${grouped(+counted)}.`;
    chosen.firstElementChild.textContent =
      `Only where the verdict on ${claim} is “${verdict}”.${among.length < counted ? some : ""}`;
  }
  count.textContent = `${grouped(Math.min(limit, matching.length))} of ${grouped(matching.length)} shown`;
  more.hidden = limit >= matching.length;
}

// Each menu shows the elements that are marked with its choice, and hides the rest.
function showPlots() {
  for (const menu of document.querySelectorAll("select")) {
    for (const one of menu.closest("section").querySelectorAll(`[data-${menu.name}]`)) {
      one.hidden = one.dataset[menu.name] !== menu.value;
    }
  }
}

for (const head of heads) {
  const name = head.dataset.column;
  head.addEventListener("click", () => change({ sort: state().get("sort") === name ? `-${name}` : name }));
}
for (const link of document.querySelectorAll("a[data-count]")) {
  link.addEventListener("click", () => setTimeout(() => document.getElementById("results").scrollIntoView()));
}
filter.addEventListener("input", () => { limit = FIRST_ROWS; change({ filter: filter.value }); });
more.addEventListener("click", () => { limit += MORE_ROWS; show(); });
document.getElementById("all").addEventListener("click", () => change({ claim: "", verdict: "" }));
addEventListener("change", showPlots);
addEventListener("hashchange", () => { limit = FIRST_ROWS; show(); });
addEventListener("pageshow", showPlots);
showPlots();
show();
