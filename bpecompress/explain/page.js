// The slides and their controls. The slides are: the start, each merge, the result, and each merge undone.
const resultSlide = steps.length + 1;
const lastSlide = resultSlide + steps.length;
const PLAY_INTERVAL_MS = 1500;
const ADDRESS_DELAY_MS = 100; // Browsers limit how often a page may change its address.
let slide = 0;
let mode = hasOwnPairs ? "choose" : "watch"; // Each of the other two, "ask" and "choose", has a button.
let question = null; // While a slide is held back, this makes the question that stands in for it.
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
    rule: "↓  all rules",
    notes: ["What it came to", ...trace.summary],
    merges: steps.length,
  };
}

function mergeSlide(step) {
  const title = `Step ${step.number} of ${steps.length}`;
  const late = step.count > 1 ? "" : ", which is past the stop";
  const verdict = step.is_most_frequent ? late : ", but it is not a most frequent pair";
  return {
    title,
    spoken: `${title}: ${step.code} replaces ${step.pair} in ${counted(step.count, "place")}${verdict}.`,
    panes: sidesOf(step),
    rule: `↓  ${ruleOf(step)}`,
    reason: step.reason,
    notes: ["Top pairs"],
    choice: step,
    merges: step.number,
  };
}

function undoSlide(step) {
  const { panes, rule } = mergeSlide(step);
  const title = `Decompress: undo step ${step.number}`;
  const isRestored = step.number === 1;
  const note = isRestored ? "The text is back, exactly." : "Undo the newest rule first: it may bring back older codes.";
  return {
    title,
    spoken: `${title}, so that ${step.code} becomes ${step.pair} in ${counted(step.count, "place")}.`,
    // Marks would cut characters into their bytes, so the restored text has none.
    panes: [panes[1], isRestored && characterAt.size ? cellsOf(states[0]) : panes[0]],
    restored: isRestored && characterAt.size ? [asRead(trace.restored)] : [],
    rule,
    notes: ["Decompression", note],
    merges: step.number - 1,
    ruleCount: step.number,
  };
}

const stepAt = (at) => steps[at <= resultSlide ? at - 1 : lastSlide - at];

function currentSlide() {
  if (question) return question(stepAt(slide), answer);
  if (slide === resultSlide) return endSlide();
  if (slide > resultSlide) return undoSlide(stepAt(slide));
  const shown = slide ? mergeSlide(stepAt(slide)) : startSlide();
  return mode === "choose" ? withFreeChoice(shown) : shown;
}

function answer(isRight, why) {
  const verdict = `${isRight ? "✓ Right." : "✗ Not quite."} ${why}`;
  if (isRight) reveal();
  byId("verdict").className = isRight ? "" : "wrong";
  byId("verdict").replaceChildren(...inOrder(verdict));
  byId("spoken").textContent = isRight ? `${verdict} ${byId("spoken").textContent}` : verdict;
}

function reveal() {
  question = null;
  showSlide();
  byId("forward").focus();
}

const focusQuestion = () => (picking ? focusChoice(document.querySelector("[data-index]")) : byId("answers").firstChild?.focus());

function show(wanted) {
  const isBackward = wanted < slide;
  slide = Math.max(0, Math.min(wanted, lastSlide));
  const isAsked = mode === "ask" && stepAt(slide);
  question = !isAsked ? null : isBackward || slide > resultSlide ? codeQuestion : pairQuestion;
  showSlide();
}

function showSlide() {
  const shown = currentSlide();
  const { rule = "", reason = "", restored = [], answers = [], notes, merges, ruleCount = merges } = shown;
  byId("title").textContent = shown.title;
  byId("spoken").textContent = shown.spoken;
  byId("question").textContent = shown.question ?? "";
  byId("answers").replaceChildren(...answers);
  byId("verdict").replaceChildren();
  byId("rule").replaceChildren(...inOrder(rule));
  byId("reason").replaceChildren(...(reason ? inOrder(reason) : restored));
  byId("notes-title").textContent = notes[0];
  byId("notes").replaceChildren(...notes.slice(1).map((sentence) => element("p", "", ...inOrder(sentence))));
  for (const name of ["ask", "choose"]) byId(name).setAttribute("aria-pressed", mode === name);
  byId("standing").hidden = mode !== "choose" || slide > resultSlide;
  if (mode === "choose") showScore(merges);
  byId("position").value = slide;
  byId("back").setAttribute("aria-disabled", slide === 0);
  byId("forward").setAttribute("aria-disabled", slide === lastSlide && !question);
  showPairs(shown.choice);
  showSize(merges);
  showPanes(shown.panes);
  offerPairs(shown.offer);
  showRules(ruleCount, shown.hidesTree);
  if (slide === lastSlide) setPlaying(false);
  // The address names the slide, for a reload or a link. A notebook's frame has no address of its own.
  clearTimeout(addressTimer);
  if (window === top) addressTimer = setTimeout(() => history.replaceState(null, "", `#${slide}`), ADDRESS_DELAY_MS);
}

function setPlaying(playing) {
  clearInterval(playTimer);
  if (playing && mode === "ask") setMode("watch");
  if (playing && slide === lastSlide) show(0);
  playTimer = playing ? setInterval(() => show(slide + 1), PLAY_INTERVAL_MS) : null;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function go(wanted) {
  setPlaying(false);
  show(wanted);
}

// Forward from a question gives its answer.
function move(by) {
  if (question && by > 0) return reveal();
  if (slide + by > lastSlide) return;
  go(slide + by);
  if (question) focusQuestion();
}

function setMode(wanted) {
  const hadFocus = byId("work").contains(document.activeElement);
  const button = byId(mode);
  mode = wanted;
  // A merge that is on show has given its answer away, so questions begin with the next one.
  if (mode === "ask") go(slide < steps.length ? slide + 1 : Math.max(slide, resultSlide + 1));
  else go(mode === "choose" ? Math.min(slide, steps.length) : slide);
  if (mode !== "watch") focusQuestion();
  else if (hadFocus) button.focus();
}

for (const name of ["ask", "choose"]) byId(name).onclick = () => setMode(mode === name ? "watch" : name);
byId("ask").hidden = steps.length === 0;
byId("back").onclick = () => move(-1);
byId("forward").onclick = () => move(1);
byId("play").onclick = () => setPlaying(!playTimer);
byId("position").max = lastSlide;
byId("position").oninput = (event) => go(Number(event.target.value));
byId("all-lines").onchange = showSlide;

// Space plays wherever the focus is, so it must not also press a button. It still works in a form,
// on the checkbox, and while the student has something to answer.
const isInForm = (event) => event.target.closest("form");
const isPlayKey = (event) => event.key === " " && mode === "watch" && event.target.type !== "checkbox" && !isInForm(event);
document.onkeyup = (event) => {
  if (isPlayKey(event)) event.preventDefault();
};
document.onkeydown = (event) => {
  // Page Up and Page Down are what a presenter's remote sends.
  const moves = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };
  const jumps = { Home: 0, End: lastSlide };
  if (event.altKey || event.ctrlKey || event.metaKey || isInForm(event)) return;
  if (event.key in moves) move(moves[event.key]);
  else if (event.key in jumps) go(jumps[event.key]);
  else if (event.key === "Escape" && mode !== "watch") setMode("watch");
  else if (isPlayKey(event)) setPlaying(!playTimer);
  else return;
  event.preventDefault();
};

// A notebook's frame may get its size only after this script has run, and then no `resize` event tells of it.
let fittedRoom = JSON.stringify(paneRoom());
function refit() {
  const room = JSON.stringify(paneRoom());
  if (room !== fittedRoom) showSlide();
  fittedRoom = room;
}
// Fitting may change a pane's size, which an observer must not do until the next frame.
new ResizeObserver(() => requestAnimationFrame(refit)).observe(panes[0]);
window.onresize = refit;
window.onhashchange = () => go(parseInt(location.hash.slice(1), 10) || 0);
drawChart();
if (hasOwnPairs && !location.hash) {
  go(steps.length);
  // A choice loads a new page, on which the keyboard goes on from the new code.
  if (!served.error) focusChoice(document.querySelector("mark [data-index]") ?? choiceAt(0));
} else window.onhashchange();
