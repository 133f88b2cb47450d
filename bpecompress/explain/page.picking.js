// Picking a pair in a pane, by pointer or by keyboard. A symbol stands for the pair that it begins.
let picking = null;
const choiceAt = (index) => document.querySelector(`[data-index="${index}"]`);
const choiceOf = (event) => event.target.closest?.("[data-index]");
// The last symbol begins no pair, so it stands for the one that it ends.
const pairAt = (node) => Math.min(Number(node.dataset.index), picking.symbols.length - 2);

// `offer`, if there is one, has the `symbols` on show and what to do `onPick` of an index in them.
function offerPairs(offer) {
  picking = offer;
  document.querySelector("[data-index]")?.setAttribute("tabindex", 0);
}

function outlinePair(className, node) {
  for (const old of document.querySelectorAll(`.${className}`)) old.classList.remove(className);
  if (node) for (const half of [0, 1]) choiceAt(pairAt(node) + half)?.classList.add(className);
}

function pick(node) {
  outlinePair("picked", node);
  picking.onPick(pairAt(node));
}

// Only one symbol is a stop for the Tab key. The arrows reach the others.
function focusChoice(node) {
  if (!node) return;
  document.querySelector("[data-index][tabindex='0']").tabIndex = -1;
  node.tabIndex = 0;
  node.ariaLabel = picking.symbols.slice(pairAt(node), pairAt(node) + 2).map(visible).join(" then ");
  node.focus();
}

function choiceInNextLine(pane, node, direction) {
  const lines = [...pane.querySelectorAll(".line")];
  const line = lines[lines.indexOf(node.closest(".line")) + direction];
  const choices = [...(line?.querySelectorAll("[data-index]") ?? [])];
  const { left } = node.getBoundingClientRect();
  return choices.find((choice) => choice.getBoundingClientRect().right > left + 1) ?? choices.at(-1);
}

for (const pane of panes) {
  pane.onclick = (event) => choiceOf(event) && pick(choiceOf(event));
  pane.onpointerover = (event) => outlinePair("pointed", choiceOf(event));
  pane.onpointerleave = () => outlinePair("pointed", null);
  pane.addEventListener("focusin", pane.onpointerover);
  pane.addEventListener("focusout", pane.onpointerleave);
  pane.onkeydown = (event) => {
    const node = choiceOf(event);
    if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
    const choices = [...pane.querySelectorAll("[data-index]")];
    const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (along) focusChoice(choices[choices.indexOf(node) + along]);
    else if (across) focusChoice(choiceInNextLine(pane, node, across));
    else if (event.key === "Enter" || event.key === " ") pick(node);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
