// The text before and after a step. Line n of both panes holds the same stretch, so they scroll together.
const panes = [byId("before"), byId("after")];
const MATCH_MARGINS_EM = 0.2;
const isLong = trace.symbols.length > 120;

function cellWidth(cell) {
  return cell ? cell.glyphs.reduce((sum, { width }) => sum + width, cell.isMatch ? MATCH_MARGINS_EM : 0) : 0;
}

// `sides` has the cells of each pane. A line ends, in both, where either would pass `width` em.
function breakLines(sides, width) {
  const cellsAt = trace.symbols.map(() => [null, null]);
  sides.forEach((cells, side) => cells.forEach((cell) => (cellsAt[cell.offset][side] = cell)));
  const lines = [];
  let used = [Infinity, Infinity];
  for (const cells of cellsAt) {
    if (cells.some((cell, side) => used[side] + cellWidth(cell) > width)) {
      lines.push({ number: lines.length, sides: [[], []], hasMatch: false });
      used = [0, 0];
    }
    const line = lines.at(-1);
    cells.forEach((cell, side) => {
      if (!cell) return;
      line.sides[side].push(cell);
      line.hasMatch ||= cell.isMatch;
      used[side] += cellWidth(cell);
    });
  }
  return lines;
}

function cellNode(cell) {
  const nodes = cell.glyphs.map(({ node }) => node.cloneNode(true));
  return cell.isMatch ? element("mark", "", ...nodes) : nodes[0];
}

// In a long text a line gets its nodes just before it comes into view, so that a step costs little.
let shownLines = [];

function fillLines({ scrollTop, clientHeight, scrollHeight }) {
  const linesAbove = (y) => (y * shownLines.length) / Math.max(scrollHeight, 1);
  const first = isLong ? Math.floor(linesAbove(scrollTop)) : 0;
  const end = isLong ? Math.ceil(linesAbove(scrollTop + clientHeight)) + 1 : Infinity;
  panes.forEach((pane, side) => {
    for (let at = first; at < Math.min(end, shownLines.length); at++) {
      const node = pane.children[at];
      if (!node.hasChildNodes()) node.append(...shownLines[at].sides[side].map(cellNode));
    }
  });
}

let brokenAtWidth = 0;

function showPanes(before, after) {
  brokenAtWidth = panes[0].offsetWidth;
  const em = parseFloat(getComputedStyle(panes[0]).fontSize);
  const lines = breakLines([before, after], panes[0].clientWidth / em);
  const hasMatches = lines.some((line) => line.hasMatch);
  const isFolded = isLong && hasMatches && !byId("all-lines").checked;
  shownLines = isFolded ? lines.filter((line) => line.hasMatch) : lines;
  const followsGap = (line, at) => line.number !== (shownLines[at - 1]?.number ?? -1) + 1;
  for (const pane of panes) {
    pane.replaceChildren(...shownLines.map((line, at) => element("div", followsGap(line, at) ? "line gap" : "line")));
  }
  panes[1].hidden = after.length === 0;
  byId("fold").hidden = !(isLong && hasMatches);
  const firstMatch = Math.max(shownLines.findIndex((line) => line.hasMatch), 0);
  for (const pane of panes) pane.scrollTop = firstMatch && pane.children[firstMatch].offsetTop;
  follow(panes[0]);
}

function follow(leader) {
  for (const pane of panes) if (pane.scrollTop !== leader.scrollTop) pane.scrollTop = leader.scrollTop;
  fillLines(leader);
}

for (const pane of panes) pane.onscroll = () => pane.hidden || follow(pane);
document.body.classList.toggle("long", isLong);
document.body.classList.toggle("noted", characterAt.size > 0);
