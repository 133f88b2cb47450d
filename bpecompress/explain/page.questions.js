// "Your turn": the slides that ask before they show. Counts and answers are looked up in the trace.
// `onAnswer` is given whether the answer was right, and why.

// A step lists only the counts that have changed since the step before.
function countsOf(left, right, step) {
  const key = `${left}\n${right}`;
  return steps.findLast(({ number, counts }) => number <= step.number && key in counts).counts[key];
}

function judgePair(step, index) {
  const [left, right] = states[step.number - 1].slice(index, index + 2);
  const [count, places] = countsOf(left, right, step);
  const pair = visible(left) + visible(right);
  const overlap = places > count ? ` It stands in ${places} places, but they overlap, and a symbol can be replaced only once.` : "";
  const fact = `${pair} has a count of ${count}.${overlap}`;
  const most = step.top_pairs[0][1];
  if (count < most) return [false, `${fact} Another pair has ${most}.`];
  const tie = step.tied_count ? `It is one of ${step.tied_count} pairs that tie for the most.` : "No other pair has as many.";
  const isTaken = left === step.left && right === step.right;
  return [true, `${fact} ${tie}${isTaken ? "" : ` This step takes ${step.pair} instead.`}`];
}

function pairQuestion(step, onAnswer) {
  const symbols = states[step.number - 1];
  const question = "Which pair is the most frequent? Pick its left symbol.";
  return {
    title: `Step ${step.number} of ${steps.length}`,
    spoken: question,
    question,
    panes: [choicesOf(symbols), []],
    offer: { symbols, onPick: (index) => onAnswer(...judgePair(step, index)) },
    notes: ["Your turn", "Count the pairs of neighbours, without overlaps.", "Forward shows the answer, and Escape ends the questions."],
    merges: step.number - 1,
  };
}

function codeQuestion(step, onAnswer) {
  const question = `What text does ${step.code} stand for?`;
  const answers = step.answers.map(({ text, is_right, why }) => {
    const button = element("button", "", ...inOrder(text));
    button.onclick = () => onAnswer(is_right, why);
    return button;
  });
  return {
    title: `Read the code of step ${step.number}`,
    spoken: question,
    question,
    panes: [sidesOf(step)[1], []],
    answers,
    notes: ["Your turn", `The rule is ${step.code} = ${step.pair}. Replace codes by their rules until none is left.`],
    merges: step.number,
    hidesTree: true,
  };
}
