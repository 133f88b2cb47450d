// The slides and their controls. The slides are: the start, each merge, the result, and each merge undone.
const resultSlide = steps.length + 1;
const lastSlide = resultSlide + steps.length;
const PLAY_INTERVAL_MS = 1500;
const ADDRESS_DELAY_MS = 100; // Browsers limit how often a page may change its address.
let slide = 0;
let playTimer = null;
let addressTimer = null;

// Each kind of slide says what to show. `spoken` is all that a screen reader announces.
function startSlide() {
  const code = trace.characters ? "a new symbol" : "a byte value that the text does not use";
  const method = `Count the pairs of neighbours, without overlaps. Give the most frequent pair ${code}. Repeat.`;
  const counting = trace.characters ? ["Sizes count symbols: a character or a code is one, and a rule is three."] : [];
  return {
    title: "The text",
    spoken: `The text has ${counted(trace.sizes[0], trace.unit)}.`,
    panes: [cellsOf(states[0]), []],
    notes: ["The method", method, ...counting],
    merges: 0,
  };
}

function endSlide() {
  return {
    title: "The result",
    spoken: `The result: ${counted(trace.sizes[0], trace.unit)} became ${trace.total_size}.`,
    panes: [cellsOf(states[0]), cellsOf(states.at(-1))],
    rule: ["↓  all rules"],
    notes: ["What it came to", ...trace.summary],
    merges: steps.length,
  };
}

function mergeSlide(step) {
  const title = `Step ${step.number} of ${steps.length}`;
  const codes = step.matches.map((start, earlier) => start - earlier);
  const verdict = step.is_most_frequent ? "" : ", but it is not a most frequent pair";
  const expansion = element("bdi", "", step.expansion);
  return {
    title,
    spoken: `${title}: ${step.code} replaces ${step.pair} in ${counted(step.count, "place")}${verdict}.`,
    panes: [cellsOf(states[step.number - 1], step.matches, 2), cellsOf(states[step.number], codes)],
    rule: [`↓  ${step.code} = ${step.pair}  (stands for `, expansion, `) × ${step.count}`],
    reason: step.reason,
    notes: ["Top pairs"],
    choice: step,
    merges: step.number,
  };
}

function undoSlide(step) {
  const { panes, rule } = mergeSlide(step);
  const title = `Decompress: undo step ${step.number}`;
  const note = step.number > 1 ? "Undo the newest rule first: it may bring back older codes." : "The text is back, exactly.";
  return {
    title,
    spoken: `${title}, so that ${step.code} becomes ${step.pair} in ${counted(step.count, "place")}.`,
    panes: panes.reverse(),
    rule,
    notes: ["Decompression", note],
    merges: step.number - 1,
    ruleCount: step.number,
  };
}

function currentSlide() {
  if (slide === 0) return startSlide();
  if (slide === resultSlide) return endSlide();
  return slide < resultSlide ? mergeSlide(steps[slide - 1]) : undoSlide(steps[lastSlide - slide]);
}

function show(wanted) {
  slide = Math.max(0, Math.min(wanted, lastSlide));
  const { title, spoken, panes, rule = [], reason = "", notes, choice, merges, ruleCount = merges } = currentSlide();
  byId("title").textContent = title;
  byId("spoken").textContent = spoken;
  byId("rule").replaceChildren(...rule);
  byId("reason").textContent = reason;
  byId("notes-title").textContent = notes[0];
  byId("notes").replaceChildren(...notes.slice(1).map((sentence) => element("p", "", sentence)));
  byId("position").value = slide;
  byId("back").setAttribute("aria-disabled", slide === 0);
  byId("forward").setAttribute("aria-disabled", slide === lastSlide);
  showPairs(choice);
  showSize(merges);
  showRules(ruleCount);
  showPanes(...panes);
  if (slide === lastSlide) setPlaying(false);
  // The address names the slide, for a reload or a link. A notebook's frame has no address of its own.
  clearTimeout(addressTimer);
  if (window === top) addressTimer = setTimeout(() => history.replaceState(null, "", `#${slide}`), ADDRESS_DELAY_MS);
}

function setPlaying(playing) {
  clearInterval(playTimer);
  if (playing && slide === lastSlide) show(0);
  playTimer = playing ? setInterval(() => show(slide + 1), PLAY_INTERVAL_MS) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function go(wanted) {
  setPlaying(false);
  show(wanted);
}

byId("back").onclick = () => go(slide - 1);
byId("forward").onclick = () => go(slide + 1);
byId("play").onclick = () => setPlaying(!playTimer);
byId("position").max = lastSlide;
byId("position").oninput = (event) => go(Number(event.target.value));
byId("all-lines").onchange = () => showPanes(...currentSlide().panes);

// Space plays wherever the focus is, so it must not also press a button. It still ticks the checkbox.
const isPlayKey = (event) => event.key === " " && event.target.type !== "checkbox";
document.onkeyup = (event) => {
  if (isPlayKey(event)) event.preventDefault();
};
document.onkeydown = (event) => {
  // Page Up and Page Down are what a presenter's remote sends.
  const targets = { ArrowLeft: slide - 1, PageUp: slide - 1, ArrowRight: slide + 1, PageDown: slide + 1, Home: 0, End: lastSlide };
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in targets) go(targets[event.key]);
  else if (isPlayKey(event)) setPlaying(!playTimer);
  else return;
  event.preventDefault();
};

// A notebook's frame may get its size only after this script has run, and then no `resize` event tells of it.
// A phone changes the height as it scrolls, which must not send the panes back to their first match.
function fitPanes() {
  if (panes[0].offsetWidth === brokenAtWidth) follow(panes[0]);
  else showPanes(...currentSlide().panes);
}
// Fitting may change a pane's size, which an observer must not do until the next frame.
new ResizeObserver(() => requestAnimationFrame(fitPanes)).observe(panes[0]);
window.onhashchange = () => go(parseInt(location.hash.slice(1), 10) || 0);
drawChart();
window.onhashchange();
