"use strict";
// Nodes are numbered breadth first, as in cctree/tree.py. Text reaches the page only as text nodes.

const PAGE = 15; // rules shown at first
const MOST_OPENED = 5000; // "Expand all" stops here, so that the page stays quick

const byId = (id) => document.getElementById(id);
const { names, values, marks, wholeTable, verdicts, counts } = JSON.parse(byId("data").text);
const sizes = counts[0]?.byNode; // the joint sizes if they were revealed, or else this party's own
const number = new Intl.NumberFormat("en").format;

// The tree

const count = verdicts.length;
const isLeaf = (node) => verdicts[node] < 0;
const firstChild = new Int32Array(count + 1).fill(1);
const parents = new Int32Array(count);
const depths = new Int32Array(count);
for (let node = 0; node < count; node++) {
  firstChild[node + 1] = firstChild[node] + (isLeaf(node) ? 0 : values[verdicts[node]].length);
  parents.fill(node, firstChild[node], firstChild[node + 1]);
  depths.fill(depths[node] + 1, firstChild[node], firstChild[node + 1]);
}
const attributeOf = (node) => verdicts[parents[node]];
const valueOf = (node) => node - firstChild[parents[node]];

/** The nodes from `top` down, depth first, looking inside only those that `enter` accepts. */
function walk(top, enter) {
  const order = [];
  for (const stack = [top]; stack.length; ) {
    const node = stack.pop();
    order.push(node);
    if (!enter(node)) continue;
    for (let child = firstChild[node + 1] - 1; child >= firstChild[node]; child--) stack.push(child);
  }
  return order;
}

function pathTo(node) {
  const path = [];
  for (; node; node = parents[node]) path.push(node);
  return path.reverse();
}

const leaves = walk(0, () => true).filter(isLeaf); // by cluster
const clusters = new Int32Array(count);
leaves.forEach((leaf, cluster) => (clusters[leaf] = cluster));
const ranked = sizes ? leaves.slice().sort((a, b) => sizes[b] - sizes[a]) : leaves;

// Pieces of both views

const hideEmpty = byId("hide-empty");
const isShown = (node) => !hideEmpty.checked || sizes[node] > 0;

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function condition(node) {
  if (!node) return element("span", "", wholeTable);
  const name = element("bdi", "", names[attributeOf(node)]);
  const value = element("bdi", "value", values[attributeOf(node)][valueOf(node)]);
  return element("span", "", name, " = ", value);
}

function mark(leaf) {
  return element("span", `mark ${marks[verdicts[leaf]]}`, marks[verdicts[leaf]]);
}

const sizeCell = (tag, own, text) => element(tag, own ? "size own" : "size", text);
const sizeHeadings = (tag) => counts.map(({ heading, own }) => sizeCell(tag, own, heading));

/** A cell for each kind of size, with a bar on which node `whole` would fill it. */
function sizeCells(tag, node, whole) {
  return counts.map(({ own, byNode }) => {
    const cell = sizeCell(tag, own, number(byNode[node]));
    cell.style.setProperty("--share", `${(100 * byNode[node]) / (sizes[whole] || 1)}%`);
    return cell;
  });
}

function fragment(nodes, build) {
  const made = document.createDocumentFragment();
  for (const node of nodes) made.append(build(node));
  return made;
}

// The list of rules

let matches = [];

/** Whether each node's rule has a condition that is `term`, or failing any such, contains it. */
function meeting(term) {
  const squeeze = (text) => text.toLowerCase().replace(/\s*=\s*/g, "=");
  const wanted = squeeze(term);
  const texts = values.map((listed, j) => listed.map((value) => squeeze(`${names[j]}=${value}`)));
  const exact = texts.some((listed) => listed.includes(wanted));
  const hits = texts.map((listed) => listed.map((t) => (exact ? t === wanted : t.includes(wanted))));
  const met = new Uint8Array(count);
  for (let node = 1; node < count; node++) {
    met[node] = met[parents[node]] || hits[attributeOf(node)][valueOf(node)];
  }
  return met;
}

function search() {
  const query = byId("search").value.trim();
  const terms = query.split(/,| and /).map((term) => term.trim()).filter(Boolean).map(meeting);
  const numbered = /^\d+$/.test(query) ? leaves[Number(query)] : undefined;
  matches = ranked.filter((n) => n !== numbered && isShown(n) && terms.every((met) => met[n]));
  if (numbered !== undefined) matches.unshift(numbered);
  byId("rules").replaceChildren();
  showMore();
}

function ruleRow(leaf) {
  const link = element("button", "link", String(clusters[leaf]));
  link.title = "Show in the tree";
  link.onclick = () => reveal(leaf);
  const rule = element("td", "");
  for (const node of leaf ? pathTo(leaf) : [0]) {
    rule.append(rule.firstChild ? element("span", "joiner", " and ") : "", condition(node));
  }
  const cells = [element("td", "", link), element("td", "", mark(leaf))];
  return element("tr", "", ...cells, ...sizeCells("td", leaf, ranked[0]), rule);
}

function showMore() {
  const rules = byId("rules");
  const before = rules.rows.length;
  rules.append(fragment(matches.slice(before, before + (before ? 10 * PAGE : PAGE)), ruleRow));
  byId("more").hidden = rules.rows.length === matches.length;
  byId("found").textContent =
    `Showing ${number(rules.rows.length)} of ${number(matches.length)}` +
    (sizes ? ", largest first" : "");
}

// The collapsible tree: a flat list of rows, since browsers cannot nest as deeply as trees do

let open = new Set([0]);
let chosen = null;

function nodeRow(node) {
  const outcome = isLeaf(node)
    ? [element("span", "outcome", `cluster ${clusters[node]}`), mark(node)]
    : [element("span", "outcome", "split on ", element("bdi", "", names[verdicts[node]]))];
  const start = [...sizeCells("span", node, 0), element("span", "twist"), condition(node)];
  const row = element(isLeaf(node) ? "div" : "button", "node", ...start, ...outcome);
  row.dataset.node = node;
  row.style.setProperty("--depth", depths[node]);
  row.classList.toggle("chosen", node === chosen);
  if (!isLeaf(node)) {
    row.setAttribute("aria-expanded", open.has(node));
    row.onclick = () => toggle(row, node);
  }
  return row;
}

function rowsBelow(top) {
  const kept = new Set(chosen === null ? [] : pathTo(chosen));
  const nodes = walk(top, (node) => open.has(node)).slice(1);
  return fragment(nodes.filter((node) => isShown(node) || kept.has(node)), nodeRow);
}

function toggle(row, node) {
  if (open.delete(node)) {
    while (depths[row.nextSibling?.dataset.node] > depths[node]) row.nextSibling.remove();
  } else {
    open.add(node);
    row.after(rowsBelow(node));
  }
  row.setAttribute("aria-expanded", open.has(node));
}

function drawTree(status = "") {
  byId("nodes").replaceChildren(nodeRow(0), rowsBelow(0));
  byId("opened").textContent = status;
}

function expandAll() {
  let rows = 1;
  for (let node = 0; node < count; node++) {
    if (isLeaf(node) || !isShown(node)) continue;
    if (rows > MOST_OPENED) return drawTree(`Opened the top ${number(rows)} nodes; click for more.`);
    open.add(node);
    for (let child = firstChild[node]; child < firstChild[node + 1]; child++) rows += isShown(child);
  }
  drawTree();
}

function collapseAll() {
  open = new Set([0]);
  drawTree();
}

function reveal(leaf) {
  chosen = leaf;
  for (const node of pathTo(leaf)) open.add(parents[node]);
  drawTree();
  const row = byId("nodes").querySelector(".chosen");
  row.querySelector(".twist").scrollIntoView({ block: "center", inline: "center" });
}

// Start

function drawBoth() {
  search();
  drawTree();
}

byId("rule-heading").before(...sizeHeadings("th"));
byId("legend").append(...sizeHeadings("span"));
byId("legend").hidden = byId("empty-choice").hidden = !sizes;
if (sizes) {
  hideEmpty.nextElementSibling.append(`Hide clusters with no ${counts[0].heading.toLowerCase()}`);
  hideEmpty.checked = !counts[0].own; // a cluster without own rows may hold others' rows
}
hideEmpty.onchange = drawBoth;
byId("search").oninput = search;
byId("more").onclick = showMore;
byId("expand").onclick = expandAll;
byId("collapse").onclick = collapseAll;
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault(); // in a notebook's frame, the link would load the notebook itself
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  };
}
drawBoth();
