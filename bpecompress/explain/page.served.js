// The served page's forms. The server works out every step, so a choice asks it for a new page.
const served = trace.served;
const hasOwnPairs = Boolean(served?.pairs);

// Sends the text that is on show, whatever has since been typed in the field.
function submitPairs(merges, ...positions) {
  const kept = steps.slice(0, merges).map((step, at) => served.pairs?.[at] ?? [step.matches[0]]);
  const form = byId("choices");
  form.elements.pairs.value = JSON.stringify([...kept, ...positions.map((position) => [position])]);
  form.submit();
}

// Lets the student go on, with any pair, from the text that a slide ends with.
function withFreeChoice(shown) {
  const { merges } = shown;
  const symbols = states[merges];
  if (symbols.length < 2) return { ...shown, question: "No pair is left." };
  const step = steps[merges - 1];
  return {
    ...shown,
    question: `Pick the left symbol of any pair, for step ${merges + 1}.`,
    panes: [choicesOf(symbols, step && codesOf(step)), []],
    rule: step && ruleOf(step),
    offer: { symbols, onPick: (index) => submitPairs(merges, index) },
  };
}

function showScore(merges) {
  const total = trace.sizes[merges];
  const lead = served.greedy_size - total;
  const standing = lead > 0 ? `You beat it by ${lead}!` : lead < 0 ? `You are ${-lead} above it.` : "You match it.";
  byId("score").textContent = `Your total: ${counted(total, trace.unit)}. The best greedy total: ${served.greedy_size}. ${standing}`;
  byId("undo").setAttribute("aria-disabled", merges === 0);
  byId("undo").onclick = () => merges && submitPairs(merges - 1);
}

if (served) {
  for (const { elements } of document.forms) {
    elements.text.value = served.text;
    elements.characters.checked = served.characters;
  }
  byId("most-text").textContent = `Your text, up to ${served.most_text.toLocaleString("en")} bytes`;
  byId("error").replaceChildren(...inOrder(served.error));
  // Any pair may be chosen, and a choice loads a page that has forgotten this box.
  byId("all-lines").checked = hasOwnPairs;
  byId("own-text").hidden = byId("choose").hidden = false;
}
