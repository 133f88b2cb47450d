"use strict";
const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
const steps = trace.steps;
const stepOf = new Map(steps.map((step) => [step.code, step]));
const visible = (text) => text.replaceAll(" ", "␣");

// states[k] is the text after k merges. The slides are: the start, each merge, the result, and each
// merge undone.
const states = [trace.symbols];
for (const step of steps) {
  const matches = new Set(step.matches);
  states.push(states.at(-1).flatMap((s, i) => (matches.has(i) ? [step.code] : matches.has(i - 1) ? [] : [s])));
}
const resultSlide = steps.length + 1;
const lastSlide = resultSlide + steps.length;
let slide = 0;
let timer = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function symbolNode(symbol) {
  return element("span", stepOf.has(symbol) ? "code" : symbol.length > 1 ? "escape" : "", visible(symbol));
}

// Marks `width` symbols at each of `starts`.
function showSymbols(id, symbols, starts = [], width = 1) {
  const marked = new Set(starts);
  const nodes = [];
  for (let i = 0; i < symbols.length; ) {
    const size = marked.has(i) ? width : 1;
    nodes.push(element(marked.has(i) ? "mark" : "span", "", ...symbols.slice(i, i + size).map(symbolNode)));
    i += size;
  }
  byId(id).replaceChildren(...nodes);
}

function showReasons(title, sentences, step) {
  byId("why-title").textContent = title;
  byId("why").replaceChildren(...sentences.map((sentence) => element("p", "", sentence)));
  const rows = (step ? step.top_pairs : []).map(([pair, count]) => {
    const bar = element("span", "bar");
    bar.style.width = `${(55 * count) / step.top_pairs[0][1]}%`;
    const chosen = pair === step.pair;
    const cells = [element("th", "", visible(pair)), element("td", "", bar, `${count}${chosen ? " ✓" : ""}`)];
    return element("tr", chosen ? "chosen" : "", ...cells);
  });
  byId("pairs").replaceChildren(...rows);
}

function showSize(merges) {
  const data = states.map((state) => state.length);
  const entropy = (trace.entropy * data[0]) / 8;
  const table = trace.sizes[merges] - data[merges];
  byId("size").textContent = `${data[merges]} of data + ${table} of table = ${trace.sizes[merges]} bytes`;
  const top = Math.max(...trace.sizes, 1);
  const x = (k) => 45 + (275 * k) / Math.max(steps.length, 1);
  const y = (size) => 185 - (165 * size) / top;
  const points = (sizes) => sizes.map((size, k) => `${x(k)},${y(size)}`).join(" ");
  const curve = byId("curve");
  const draw = (tag, attributes, text = "") => {
    const node = curve.appendChild(document.createElementNS(curve.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
  };
  curve.replaceChildren();
  draw("path", { class: "axis", d: "M45 15V185H320" });
  draw("path", { class: "entropy", d: `M45 ${y(entropy)}H320` });
  draw("polyline", { class: "data", points: points(data) });
  draw("polyline", { points: points(trace.sizes) });
  draw("circle", { cx: x(merges), cy: y(trace.sizes[merges]), r: 6 });
  draw("text", { x: x(trace.best_step), y: y(trace.sizes[trace.best_step]) + 21, "text-anchor": "middle" }, "▲");
  let floor = 0; // Keeps the labels apart.
  const labels = [["total", trace.total_size], ["data", data.at(-1)], ["entropy", entropy]];
  for (const [name, size] of labels.sort((a, b) => b[1] - a[1])) {
    floor = Math.max(y(size) + 5, floor + 16);
    draw("text", { x: 330, y: floor }, name);
  }
  for (const size of [0, top]) draw("text", { x: 38, y: y(size) + 5, "text-anchor": "end" }, size);
  for (const k of new Set([0, steps.length])) draw("text", { x: x(k), y: 203, "text-anchor": "middle" }, k);
  draw("text", { x: 182, y: 222, "text-anchor": "middle" }, "merges (▲ smallest total)");
}

function treeNode(symbol) {
  const step = stepOf.get(symbol);
  const halves = step ? [element("div", "halves", treeNode(step.left), treeNode(step.right))] : [];
  return element("div", "node", symbolNode(symbol), ...halves);
}

function showTree(step) {
  for (const button of byId("rules").children) button.setAttribute("aria-pressed", button.value === step?.code);
  byId("tree").replaceChildren(step ? treeNode(step.code) : "No rules yet.");
}

function showRules(count) {
  const buttons = steps.slice(0, count).map((step) => {
    const button = element("button", "", `${step.code} = ${visible(step.pair)}`);
    button.value = step.code;
    button.onclick = () => showTree(step);
    return button;
  });
  byId("rules").replaceChildren(...buttons);
  showTree(steps[count - 1]);
}

function show(wanted) {
  slide = Math.max(0, Math.min(wanted, lastSlide));
  const undoing = slide > resultSlide;
  const number = undoing ? lastSlide - slide + 1 : Math.min(slide, steps.length);
  const step = slide === resultSlide ? undefined : steps[number - 1];
  let title = slide ? "The result" : "The text";
  if (step) {
    const codes = step.matches.map((start, earlier) => start - earlier);
    title = undoing ? `Decompress: undo step ${number}` : `Step ${number} of ${steps.length}`;
    showSymbols(undoing ? "after" : "before", states[number - 1], step.matches, 2);
    showSymbols(undoing ? "before" : "after", states[number], codes);
    byId("rule").textContent = `↓  ${step.code} = ${visible(step.pair)}  (stands for ${visible(step.expansion)})`;
    const undone = number > 1 ? "Undo the newest rule first: it may bring back older codes." : "The text is back, exactly.";
    showReasons(undoing ? "Decompression" : "Top pairs", [undoing ? undone : step.reason], undoing ? null : step);
  } else {
    showSymbols("before", states[0]);
    showSymbols("after", slide ? states.at(-1) : []);
    byId("rule").textContent = slide ? "↓  all rules" : "";
    const method = "Count the pairs of neighbours, without overlaps. Give the most frequent pair a byte value that the text does not use. Repeat.";
    showReasons(slide ? "What it came to" : "The method", slide ? trace.summary : [method]);
  }
  byId("title").textContent = title;
  showSize(undoing ? number - 1 : number);
  showRules(number);
  byId("position").value = slide;
  byId("back").setAttribute("aria-disabled", slide === 0);
  byId("forward").setAttribute("aria-disabled", slide === lastSlide);
  if (slide === lastSlide) setPlaying(false);
}

function setPlaying(playing) {
  clearInterval(timer);
  if (playing && slide === lastSlide) show(0);
  timer = playing ? setInterval(() => show(slide + 1), 1500) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function go(wanted) {
  setPlaying(false);
  show(wanted);
}

byId("back").onclick = () => go(slide - 1);
byId("forward").onclick = () => go(slide + 1);
byId("play").onclick = () => setPlaying(!timer);
byId("position").max = lastSlide;
byId("position").oninput = (event) => go(Number(event.target.value));
document.onkeydown = (event) => {
  // Page Up and Page Down are what a presenter's remote sends.
  const targets = { ArrowLeft: slide - 1, PageUp: slide - 1, ArrowRight: slide + 1, PageDown: slide + 1, Home: 0, End: lastSlide };
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in targets) go(targets[event.key]);
  else if (event.key === " " && event.target.tagName !== "BUTTON") setPlaying(!timer);
  else return;
  event.preventDefault();
};
document.body.classList.toggle("long", trace.symbols.length > 120);
show(0);
