// What stands below the panes: the top pairs, the size chart, and the rules with their trees.
function verdictOn(step) {
  if (!step.is_most_frequent) return ["chosen wrong", " ✗ wrong choice"];
  return ["chosen", step.count > 1 ? " ✓" : " (past the stop)"];
}

function showPairs(step) {
  const pairs = step ? [...step.top_pairs] : [];
  if (step && !pairs.some(([pair]) => pair === step.pair)) pairs.push([step.pair, step.count]);
  const rows = pairs.map(([pair, count]) => {
    const bar = element("span", "bar");
    bar.style.width = `${(40 * count) / pairs[0][1]}%`;
    const [className, verdict] = pair === step.pair ? verdictOn(step) : ["", ""];
    return element("tr", className, element("th", "", ...inOrder(pair)), element("td", "", bar, count + verdict));
  });
  byId("pairs").replaceChildren(...rows);
}

// The plot's edges, in the units of the chart's viewBox.
const PLOT = { left: 50, right: 325, top: 12, bottom: 150 };
const dataSizes = [trace.sizes[0], ...steps.map((step) => step.data_size)];
const largestSize = Math.max(...trace.sizes, 1);
const chartX = (merges) => PLOT.left + ((PLOT.right - PLOT.left) * merges) / Math.max(steps.length, 1);
const chartY = (size) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * size) / largestSize;

function draw(tag, attributes, text = "") {
  const node = byId("curve").appendChild(document.createElementNS(byId("curve").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

function drawChart() {
  const LABEL_HEIGHT = 16;
  const entropy = (trace.entropy * dataSizes[0]) / 8;
  const best = trace.best_step;
  const points = (sizes) => sizes.map((size, merges) => `${chartX(merges)},${chartY(size)}`).join(" ");
  const centred = (x, y, text) => draw("text", { x, y, "text-anchor": "middle" }, text);
  draw("path", { class: "axis", d: `M${PLOT.left} ${PLOT.top}V${PLOT.bottom}H${PLOT.right}` });
  draw("polyline", { class: "data", points: points(dataSizes) });
  draw("polyline", { points: points(trace.sizes) });
  let labelY = 0; // Each label stays clear of the one above it.
  const labels = [["total", trace.total_size], ["data", dataSizes.at(-1)]];
  // The entropy is in bytes, so it has no place on a chart that counts characters.
  if (!trace.characters) {
    draw("path", { class: "entropy", d: `M${PLOT.left} ${chartY(entropy)}H${PLOT.right}` });
    labels.push(["entropy", entropy]);
  }
  for (const [name, size] of labels.sort((a, b) => b[1] - a[1])) {
    labelY = Math.max(chartY(size) + 5, labelY + LABEL_HEIGHT);
    draw("text", { x: PLOT.right + 10, y: labelY }, name);
  }
  for (const size of [0, largestSize]) draw("text", { x: PLOT.left - 8, y: chartY(size) + 5, "text-anchor": "end" }, size);
  for (const merges of new Set([0, steps.length])) centred(chartX(merges), PLOT.bottom + LABEL_HEIGHT, merges);
  centred((PLOT.left + PLOT.right) / 2, PLOT.bottom + LABEL_HEIGHT, "merges");
  const smallest = `smallest ${best ? `after step ${best}` : "at the start"}: ${counted(trace.sizes[best], trace.unit)}`;
  centred(chartX(best), chartY(trace.sizes[best]) + 14, "▲");
  centred(200, PLOT.bottom + 2.4 * LABEL_HEIGHT, `▲ ${smallest}`);
  byId("curve").setAttribute("aria-label", `The size after each merge. It is ${smallest}.`);
  draw("circle", { id: "now", r: 6 });
}

function showSize(merges) {
  const [data, total] = [dataSizes[merges], trace.sizes[merges]];
  byId("size").textContent = `${data} of data + ${total - data} of table = ${counted(total, trace.unit)}`;
  byId("now").setAttribute("cx", chartX(merges));
  byId("now").setAttribute("cy", chartY(total));
}

// Draws `depth` levels under a symbol. A code that has more ends in a button, which opens its own tree.
function treeNode(symbol, depth) {
  const step = stepOf.get(symbol);
  const node = element("div", "node", symbolNode(symbol));
  if (!step) return node;
  if (isWide(step.label)) node.append(element("small", "", ...inOrder(step.label)));
  if (depth) {
    node.append(element("div", "halves", treeNode(step.left, depth - 1), treeNode(step.right, depth - 1)));
  } else {
    const more = node.appendChild(element("button", "more", "…"));
    more.ariaLabel = more.title = `Open the tree of ${step.code}`;
    more.onclick = () => {
      showTree(step);
      byId("tree").focus();
    };
  }
  return node;
}

// The buttons last as long as the page, so that a step does not take the focus from one.
const ruleButtons = steps.map((step) => {
  const button = element("button", "", ...inOrder(`${step.code} = ${step.pair}`));
  button.onclick = () => {
    showTree(step);
    byId("tree").scrollIntoView({ block: "nearest" });
  };
  button.setAttribute("aria-pressed", false);
  return byId("rules").appendChild(button);
});

// The tree grows by levels until it is whole, or would be wider than its column.
function showTree(step) {
  const MOST_LEVELS = 6;
  const tree = byId("tree");
  byId("rules").querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  ruleButtons[step?.number - 1]?.setAttribute("aria-pressed", true);
  tree.replaceChildren(step ? treeNode(step.code, 1) : "");
  for (let depth = 2; depth <= MOST_LEVELS && tree.querySelector(".more"); depth++) {
    const smaller = tree.firstChild;
    tree.replaceChildren(treeNode(step.code, depth));
    if (tree.scrollWidth > tree.clientWidth) return tree.replaceChildren(smaller);
  }
}

function showRules(count, hidesTree) {
  const losesFocus = ruleButtons.indexOf(document.activeElement) >= count;
  ruleButtons.forEach((button, index) => button.toggleAttribute("hidden", index >= count));
  if (losesFocus) (ruleButtons[count - 1] ?? byId("rules")).focus({ preventScroll: true });
  showTree(hidesTree ? null : steps[count - 1]);
  if (!count || hidesTree) byId("tree").append(count ? "For a hint, press a rule." : "No rules yet.");
}
