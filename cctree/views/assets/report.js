"use strict";
// The searchable list and the tree, from the data of views/browsing.py. Only the rows on show are
// built, and text reaches the page only as text nodes.

const PAGE = 15; // clusters listed at first
const MOST_OPENED = 5000; // "Expand all" stops here, so that the page stays quick
const SHORT_TREE = 45; // nodes; such a tree starts fully open

const byId = (id) => document.getElementById(id);
const { conditions, splits, verdicts, clusters, marks, rules, columns, orders, minSize } =
  JSON.parse(byId("data").text);
const number = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// The tree. Nodes are numbered breadth first, as in cctree/tree/tree.py.

const count = verdicts.length;
const isLeaf = (node) => verdicts[node] < 0;
const firstChild = new Int32Array(count + 1).fill(1);
const parents = new Int32Array(count);
const depths = new Int32Array(count);
const leavesOf = orders[0].clusters.map(() => []);
const clusterOf = new Int32Array(count).fill(-1);
for (let node = 0, leaf = 0; node < count; node++) {
  firstChild[node + 1] = firstChild[node] + (isLeaf(node) ? 0 : splits[verdicts[node]].length);
  parents.fill(node, firstChild[node], firstChild[node + 1]);
  depths.fill(depths[node] + 1, firstChild[node], firstChild[node + 1]);
  if (isLeaf(node)) leavesOf[(clusterOf[node] = clusters[leaf++])].push(node);
}
const conditionOf = (node) => splits[verdicts[parents[node]]][node - firstChild[parents[node]]];

function pathTo(node) {
  const path = [];
  for (; node; node = parents[node]) path.push(node);
  return path.reverse();
}

/** The nodes below `top`, depth first, looking inside only those that `enter` accepts. */
function below(top, enter) {
  const order = [];
  for (const stack = [top]; stack.length; ) {
    const node = stack.pop();
    order.push(node);
    if (!enter(node)) continue;
    for (let child = firstChild[node + 1] - 1; child >= firstChild[node]; child--) stack.push(child);
  }
  return order.slice(1);
}

/** A cluster's rules, each a list of conditions. Where the data give none, it is the one path. */
const rulesOf = (cluster) => rules?.[cluster] ?? [pathTo(leavesOf[cluster][0]).map(conditionOf)];

// What the reader has chosen. Each history entry holds a copy, so Back and Forward restore it.

const START = { find: "", sort: 0, empty: false, listed: PAGE, chosen: -1, focus: "" };
const hasHistory = location.protocol !== "about:"; // a notebook's frame has none of its own
let view = START;

function change(changes, { entry = false, hash = undefined } = {}) {
  if (entry && hasHistory) history.replaceState({ ...view, focus: document.activeElement.id }, "");
  view = { ...view, ...changes };
  if (hasHistory) history[entry ? "pushState" : "replaceState"](view, "", hash);
}

function restore() {
  view = (hasHistory && history.state) || START;
  byId("find").value = view.find;
  byId("sort").value = view.sort;
  byId("empty").checked = view.empty;
  drawList();
  drawTree();
  if (view.focus) byId(view.focus)?.focus({ preventScroll: true });
}

function jumpTo(target, block) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.scrollIntoView({ block });
  target.focus({ preventScroll: true });
}

// Pieces of both views

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function fragment(items, build) {
  const made = document.createDocumentFragment();
  for (const item of items) made.append(build(item));
  return made;
}

const joined = (items, joiner) => items.flatMap((item, at) => (at ? [joiner(at), item] : [item]));

function condition(index) {
  const { name, relation, values, joiner } = conditions[index];
  const listed = values.map((value) => element("bdi", "value", value));
  const words = joined(listed, (at) => (at === values.length - 1 ? ` ${joiner} ` : ", "));
  return element("span", "condition", element("bdi", "", name), ` ${relation} `, ...words);
}

function mark(leaf) {
  const name = marks[verdicts[leaf]];
  return name ? element("span", `mark ${name}`, name) : "";
}

/** A negative size -n - 1 stands for "at least n", and -1 for a size that is withheld. */
function countCell(tag, { heading, total }, size, single) {
  const least = size < 0 ? -size - 1 : size;
  const share = (100 * least) / (total || 1);
  const percent = share >= 0.1 || !share ? `${share.toFixed(share < 9.95 && share ? 1 : 0)}%` : "<0.1%";
  const cell =
    size === -1
      ? element(tag, "count faint", single ? `under ${number(minSize)}` : "", " ", element("small", ""))
      : element(tag, "count", `${number(least)}${size < 0 ? "+" : ""}`, " ", element("small", "", percent));
  cell.dataset.heading = heading;
  return cell;
}

const clusterSize = ({ byCluster, byNode }, cluster) => (byCluster ? byCluster[cluster] : byNode[leavesOf[cluster][0]]);
const nodeColumns = columns.filter((column) => column.byNode);
const allRows = columns.find((column) => column.whole);
const isEmpty = (cluster) => allRows !== undefined && clusterSize(allRows, cluster) === 0;
const emptyCount = orders[0].clusters.filter(isEmpty).length;

// Search

/** Text as it is compared: whatever its case, quotes and spacing, and however a relation is typed. */
function plain(text) {
  const signs = { "≥": ">=", "≤": "<=", "≠": "!=", "==": "=" };
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/["“”]/g, "")
    .replace(/\s*(≥|≤|≠|[<>!=]?=|[<>])\s*/g, (_, sign) => signs[sign] ?? sign)
    .replace(/\s+/g, " ")
    .trim();
}

const spellings = conditions.map(({ spellings }) => spellings.map(plain));

/** The conditions that are `term`, or failing any such, that contain it. */
function named(term) {
  const those = (fits) => new Set(spellings.flatMap((texts, at) => (texts.some(fits) ? [at] : [])));
  const exact = those((text) => text === term);
  return exact.size ? exact : those((text) => text.includes(term));
}

/** The query as alternatives, each a list of terms, each the set of conditions that meet it.
 *  A comma, "and" or "or" parts two terms only if no condition holds them together. */
function parse(query) {
  const parts = query.split(/( ?[,;]? (?:and|or) | ?[,;] ?)/); // terms and separators, in turn
  const alternatives = [[]];
  for (let start = 0, end; start < parts.length; start = end + 2) {
    const term = (last) => parts.slice(start, last + 1).join("").trim();
    for (end = start; end + 2 < parts.length && named(term(end + 2)).size; ) end += 2;
    if (term(end)) alternatives.at(-1).push(named(term(end)));
    if (parts[end + 1]?.endsWith(" or ")) alternatives.push([]);
  }
  return alternatives.filter((terms) => terms.length);
}

function matching() {
  const query = plain(view.find);
  const alternatives = parse(query);
  const meets = (rule) => alternatives.some((terms) => terms.every((term) => rule.some((at) => term.has(at))));
  const [, word, digits] = query.match(/^(cluster)? ?#?(\d[\d,]*)$/) ?? [];
  const numbered = Number(digits?.replaceAll(",", ""));
  const first = numbered < leavesOf.length ? [numbered] : [];
  if (word && first.length) return first;
  const wanted = (cluster) =>
    cluster !== numbered && (view.empty || !isEmpty(cluster)) && (!alternatives.length || rulesOf(cluster).some(meets));
  return [...first, ...orders[view.sort].clusters.filter(wanted)];
}

// The list of clusters

function listRow(cluster) {
  const link = element("button", "link", String(cluster));
  link.id = `link-${cluster}`;
  link.title = "Show in the tree";
  link.onclick = () => showInTree(cluster, link);
  const lines = rulesOf(cluster).map((rule, at) => {
    const words = joined(rule.map(condition), (next) => element("span", "faint", `${conditions[rule[next - 1]].comma} and `));
    return element("div", "", at ? element("i", "faint", "or ") : "", ...(rule.length ? words : ["all rows"]));
  });
  const counts = columns.map((column) => countCell("td", column, clusterSize(column, cluster), true));
  const first = element("td", "", link, mark(leavesOf[cluster][0]));
  return element("tr", "", first, ...counts, element("td", "rule", ...lines));
}

function drawList() {
  const matches = matching();
  const listed = matches.slice(0, view.listed);
  byId("rules").replaceChildren(fragment(listed, listRow));
  byId("more").hidden = listed.length === matches.length;
  const search = view.find.trim() && ` matching “${view.find.trim()}”, out of ${number(leavesOf.length)}`;
  const order = orders[view.sort].name.toLowerCase();
  byId("found").textContent =
    (matches.length ? `Showing ${number(listed.length)} of ` : "") +
    `${counted(matches.length, "cluster")}${search}; ${order}.` +
    (emptyCount && !view.empty ? ` Left out: ${counted(emptyCount, "empty cluster")}.` : "");
}

function showMore() {
  const before = view.listed;
  change({ listed: before + 10 * PAGE });
  drawList();
  byId("rules").rows[before].querySelector(".link").focus();
}

// The tree: a flat list of rows, since browsers cannot nest as deeply as trees do

let open = new Set(count <= SHORT_TREE ? verdicts.keys() : [0]);
const isShown = (node) => view.empty || !node || allRows?.byNode?.[node] !== 0 || clusterOf[node] === view.chosen;

function nodeRow(node) {
  const outcome = isLeaf(node) ? element("span", "outcome", `cluster ${clusterOf[node]}`, mark(node)) : "";
  const branch = element("span", "branch", node ? condition(conditionOf(node)) : "all rows", " ", outcome);
  const counts = nodeColumns.map((column) => countCell("span", column, column.byNode[node], isLeaf(node)));
  const row = element(isLeaf(node) ? "div" : "button", "node", element("span", "twist"), branch, ...counts);
  row.id = `node-${node}`;
  row.style.setProperty("--depth", depths[node]);
  if (isLeaf(node)) {
    row.tabIndex = -1;
    row.classList.toggle("chosen", clusterOf[node] === view.chosen);
  } else {
    row.setAttribute("aria-expanded", open.has(node));
    row.onclick = () => toggle(row, node);
  }
  return row;
}

const rowsBelow = (top) => fragment(below(top, (node) => open.has(node)).filter(isShown), nodeRow);

function toggle(row, node) {
  if (open.delete(node)) {
    while (depths[row.nextSibling?.id.slice("node-".length)] > depths[node]) row.nextSibling.remove();
  } else {
    open.add(node);
    row.after(rowsBelow(node));
  }
  row.setAttribute("aria-expanded", open.has(node));
  describeTree();
}

function drawTree({ openChosen = true } = {}) {
  for (const leaf of (openChosen && leavesOf[view.chosen]) || []) {
    for (const node of pathTo(leaf)) open.add(parents[node]);
  }
  byId("nodes").replaceChildren(nodeRow(0), rowsBelow(0));
  describeTree();
}

function describeTree() {
  const shown = byId("nodes").childElementCount;
  const closed = byId("nodes").querySelectorAll("[aria-expanded=false]").length;
  const why = [closed && "in closed branches", emptyCount && !view.empty && "empty"].filter(Boolean);
  byId("opened").textContent =
    `Showing ${number(shown)} of ${counted(count, "node")}` + (shown < count ? `; the rest are ${why.join(" or ")}.` : ".");
}

function expandAll() {
  for (let node = 0, rows = 1; node < count && rows <= MOST_OPENED; node++) {
    open.add(node);
    for (let child = firstChild[node]; child < firstChild[node + 1]; child++) rows += isShown(child);
  }
  drawTree();
}

function collapseAll() {
  open = new Set([0]);
  drawTree({ openChosen: false });
}

function showInTree(cluster, link) {
  link.focus(); // a click does not focus a button in every browser, and Back returns to it
  change({ chosen: cluster, focus: `node-${leavesOf[cluster][0]}` }, { entry: true, hash: "#tree" });
  drawTree();
  jumpTo(byId(view.focus), "center");
}

// Start

byId("rule-heading").before(...columns.map(({ heading }) => element("th", "count", heading)));
byId("legend").append(...nodeColumns.map(({ heading }) => element("span", "count", heading)));
byId("sort").append(...orders.map(({ name }, at) => new Option(name, at)));
byId("empty-choice").hidden = !emptyCount;
byId("clusters").hidden = byId("tree").hidden = false;

byId("find").oninput = ({ target }) => {
  // A search is one step of history, however many keys it takes.
  change({ find: target.value, listed: PAGE, focus: "find" }, { entry: !view.find || view.focus !== "find" });
  drawList();
};
byId("sort").onchange = ({ target }) => {
  change({ sort: Number(target.value), listed: PAGE, focus: "sort" }, { entry: true });
  drawList();
};
byId("empty").onchange = ({ target }) => {
  change({ empty: target.checked, focus: "empty" }, { entry: true });
  drawList();
  drawTree();
};
byId("more").onclick = showMore;
byId("expand").onclick = expandAll;
byId("collapse").onclick = collapseAll;
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault(); // in a notebook's frame, the link would load the notebook itself
    const hash = link.getAttribute("href");
    change({ focus: hash.slice(1) }, { entry: true, hash });
    jumpTo(byId(view.focus), "start");
  };
}
addEventListener("popstate", restore);
restore();
