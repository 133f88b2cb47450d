// The text before and after a step. Line n of both panes holds the same stretch. A pane is as tall
// as its lines: a short text is shown whole, and a long one says which lines it leaves out.
const panes = [byId("before"), byId("after")];
const isLong = trace.symbols.length > 256;
// The panes aim at this share of the window's height, which leaves the figures in view.
const PANES_SHARE = 0.42;
const SIZES_REM = isLong ? [1] : [4, 3.4, 2.8, 2.4, 2, 1.7, 1.5, 1.3, 1.15, 1];
const FINGER_SIZE_REM = 1.3;
const FEWEST_LINES = 3;
// These three repeat what the style sheet says.
const LINE_EM = characterAt.size ? 2.7 : 1.7;
const MATCH_MARGINS_EM = 0.2;
const CHOICE_PADDING_EM = 0.6;

function cellWidth(cell) {
  if (!cell) return 0;
  const padding = cell.isChoice ? CHOICE_PADDING_EM : 0;
  return cell.glyphs.reduce((sum, { width }) => sum + width + padding, cell.isMatch ? MATCH_MARGINS_EM : 0);
}

// `sides` has the cells of each pane. A line ends, in both, where either would pass `width` em.
function breakLines(sides, width) {
  const cellsAt = trace.symbols.map(() => [null, null]);
  sides.forEach((cells, side) => cells.forEach((cell) => (cellsAt[cell.offset][side] = cell)));
  const lines = [];
  let used = [Infinity, Infinity];
  for (const cells of cellsAt) {
    if (cells.some((cell, side) => cell && used[side] + cellWidth(cell) > width)) {
      lines.push({ number: lines.length, sides: [[], []], matches: 0 });
      used = [0, 0];
    }
    const line = lines.at(-1);
    if (cells.some((cell) => cell?.isMatch)) line.matches++;
    cells.forEach((cell, side) => {
      if (cell) line.sides[side].push(cell);
      used[side] += cellWidth(cell);
    });
  }
  return lines;
}

// The space that the panes have, in rem.
function paneRoom() {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  return { width: panes[0].clientWidth / rem, height: (PANES_SHARE * document.documentElement.clientHeight) / rem };
}

const linesThatFit = (sides, size, room) => Math.floor(room.height / (size * LINE_EM * (sides[1].length ? 2 : 1)));

// The largest size, up to `most`, at which all lines fit. Failing that, the window scrolls.
function fittingSize(sides, room, most) {
  const fits = (size) =>
    sides.flat().every((cell) => cellWidth(cell) * size <= room.width) &&
    breakLines(sides, room.width / size).length <= linesThatFit(sides, size, room);
  return SIZES_REM.find((size) => size <= most && (size === 1 || fits(size)));
}

// One size suits every step, so that the text does not jump from slide to slide.
let usual = {};

function usualSize(room) {
  if (usual.width !== room.width || usual.height !== room.height) {
    const shrink = (size, step) => (size > 1 ? fittingSize(sidesOf(step), room, size) : size);
    usual = { ...room, size: steps.reduce(shrink, SIZES_REM[0]) };
  }
  return usual.size;
}

function cellNode(cell) {
  const nodes = cell.glyphs.map(({ node }) => node.cloneNode(true));
  if (cell.isChoice) Object.assign(nodes[0], { role: "button", tabIndex: -1 }).dataset.index = cell.index;
  return cell.isMatch ? element("mark", "", ...nodes) : nodes[0];
}

function gapNodes(lines) {
  if (!lines.length) return [];
  const matches = lines.reduce((sum, line) => sum + line.matches, 0);
  const within = matches ? `, with ${matches} ${matches === 1 ? "match" : "matches"}` : "";
  return [element("div", "gap", `${counted(lines.length, "line")} left out${within}`)];
}

// Lines with a match come first. Each may bring the mark of a gap, so fewer of them fit.
function excerpt(lines, most) {
  if (lines.length <= most) return lines;
  const matched = lines.filter((line) => line.matches);
  return matched.length ? matched.slice(0, Math.max(FEWEST_LINES, Math.floor(most * 0.6))) : lines.slice(0, most);
}

function showPanes(sides) {
  const room = paneRoom();
  const hasChoices = sides.some((cells) => cells[0]?.isChoice);
  const size = Math.max(fittingSize(sides, room, usualSize(room)), hasChoices ? FINGER_SIZE_REM : 1);
  const lines = breakLines(sides, room.width / size);
  const few = isLong ? excerpt(lines, Math.max(FEWEST_LINES, linesThatFit(sides, size, room))) : lines;
  const shown = byId("all-lines").checked ? lines : few;
  panes.forEach((pane, side) => {
    const after = (line) => (line ? line.number + 1 : 0);
    const nodes = shown.flatMap((line, at) => [
      ...gapNodes(lines.slice(after(shown[at - 1]), line.number)),
      element("div", "line", ...line.sides[side].map(cellNode)),
    ]);
    pane.style.fontSize = `${size}rem`;
    pane.classList.toggle("whole", shown !== few);
    pane.replaceChildren(...nodes, ...gapNodes(lines.slice(after(shown.at(-1)))));
  });
  panes[1].hidden = sides[1].length === 0;
  byId("fold").hidden = few.length === lines.length;
}

document.body.classList.toggle("noted", characterAt.size > 0);
