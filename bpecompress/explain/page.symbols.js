// The trace, and how each of its symbols is drawn. The page's scripts run as one, in the order
// that page.py lists. Users' text goes only into text nodes and attribute values.
"use strict";
const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
const steps = trace.steps;
const stepOf = new Map(steps.map((step) => [step.code, step]));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isWide = (text) => /[^ -~␣…]/.test(text);

// An offset counts the symbols that the text starts from. These are its characters beyond ASCII.
const characterAt = new Map(trace.wide_characters.map((character) => [character.offset, character]));
const wholeLiterals = trace.characters ? trace.wide_characters : [];
const literalText = new Map([[" ", "␣"], ...wholeLiterals.map(({ offset, text }) => [trace.symbols[offset], text])]);
const visible = (symbol) => literalText.get(symbol) ?? symbol;
const lengths = new Map();
const lengthOf = (symbol) => lengths.get(symbol) ?? 1;

// states[k] is the text after k merges.
const states = [trace.symbols];
for (const step of steps) {
  const matches = new Set(step.matches);
  states.push(states.at(-1).map((symbol, i) => (matches.has(i) ? step.code : symbol)).filter((_, i) => !matches.has(i - 1)));
  lengths.set(step.code, lengthOf(step.left) + lengthOf(step.right));
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

// A browser would reorder and join the letters of many scripts. So each character beyond ASCII gets a
// box of its own, where a combining mark sits on a carrier. The odd parts are those characters.
const partsOf = (text) => text.replace(/◌?(\p{M})/gu, "◌$1").split(/(◌?[^\0-\x7f␣])/u);
const inOrder = (text) => partsOf(text).map((part, at) => (at % 2 ? element("span", "apart", part) : part));

// The text as its readers know it, joined and in its own direction. Escapes still run from the left.
function asRead(text) {
  const parts = text.split(/((?:\\(?:x..|u.{4}|U.{8}|.))+)/);
  const nodes = parts.map((part, at) => (at % 2 ? element("bdi", "escape", part) : part));
  return Object.assign(element("span", "as-read", ...nodes), { dir: "auto" });
}

function symbolNode(symbol) {
  const step = stepOf.get(symbol);
  const node = element("span", step ? "code" : symbol.startsWith("\\") ? "escape" : "", visible(symbol));
  // A tooltip cannot keep characters apart. Those beyond ASCII stand under the code instead.
  if (step && !isWide(step.expansion)) node.title = step.expansion;
  return node;
}

// UTF-8 gives a character at most three bytes after its first.
const continuesCharacter = (offset) => [1, 2, 3].some((back) => characterAt.get(offset - back)?.length > back);

// The start of the text that begins within a symbol, if any of it is beyond ASCII.
function textWithin(symbol, offset) {
  const MOST_LENGTH = 6;
  const end = offset + lengthOf(symbol);
  let text = "";
  let at = offset;
  while (continuesCharacter(at)) at++;
  while (at < end && text.length < MOST_LENGTH) {
    const character = characterAt.get(at);
    text += character?.text ?? visible(trace.symbols[at]);
    at += character?.length ?? 1;
  }
  return isWide(text) ? text + (at < end ? "…" : "") : "";
}

// A glyph is a symbol over a note in small print. Its width, in em, is set rather than left to the
// browser, so that lines can be broken without laying out thousands of nodes.
const NOTE_SCALE = { bytes: 0.55, text: 0.75 };
const CODE_BOX_EM = 0.5;
const APART_PADDING_EM = 0.2;
const GAP_EM = 0.06;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `100px ${getComputedStyle(byId("before")).fontFamily}`;
const runWidth = (text) => ruler.measureText(text).width / 100;
const partedWidth = (text) => partsOf(text).reduce((sum, part, at) => sum + runWidth(part) + (at % 2) * APART_PADDING_EM, 0);
const glyphs = new Map();

function glyph(symbol, note = "", noteKind = "text") {
  const key = note ? `${symbol}\n${note}` : symbol;
  if (!glyphs.has(key)) {
    const symbolWidth = runWidth(visible(symbol)) + (stepOf.has(symbol) ? CODE_BOX_EM : 0);
    const noteWidth = note ? (partedWidth(note) + 0.8) * NOTE_SCALE[noteKind] : 0;
    const width = Math.max(symbolWidth, noteWidth) + GAP_EM;
    const node = element("span", "glyph", symbolNode(symbol));
    node.style.width = `${width}em`;
    if (note) node.appendChild(element("small", noteKind, ...inOrder(note))).style.fontSize = `${NOTE_SCALE[noteKind]}em`;
    glyphs.set(key, { node, width });
  }
  return glyphs.get(key);
}

// Cuts symbols into cells, which a line never splits: a match of `matchLength` symbols at each of
// `starts`, and a glyph elsewhere. Bytes that make a character are one glyph, unless a match parts them
// or each is to be a choice.
function cellsOf(symbols, starts = [], matchLength = 1, isChoice = false) {
  const cells = [];
  let index = 0;
  let offset = 0;
  const nextGlyph = (end) => {
    const symbol = symbols[index];
    const character = characterAt.get(offset);
    const own = character && !(isChoice && character.length > 1) ? symbols.slice(index, Math.min(index + character.length, end)) : [];
    const isWhole = own.length === character?.length && !own.some((part) => stepOf.has(part));
    const next = isWhole ? glyph(character.text, character.hex, "bytes") : glyph(symbol, textWithin(symbol, offset));
    index += isWhole ? own.length : 1;
    offset += isWhole ? own.length : lengthOf(symbol);
    return next;
  };
  for (const start of [...starts, symbols.length]) {
    while (index < start) cells.push({ offset, index, isChoice, glyphs: [nextGlyph(start)] });
    if (start === symbols.length) break;
    const match = { offset, index, isChoice, glyphs: [], isMatch: true };
    while (index < start + matchLength) match.glyphs.push(nextGlyph(start + matchLength));
    cells.push(match);
  }
  return cells;
}

const choicesOf = (symbols, marked = []) => cellsOf(symbols, marked, 1, true);
const codesOf = (step) => step.matches.map((start, earlier) => start - earlier);
const ruleOf = (step) => `${step.code} = ${step.pair}  (stands for ${step.expansion}) × ${step.count}`;
const sidesOf = (step) => [cellsOf(states[step.number - 1], step.matches, 2), cellsOf(states[step.number], codesOf(step))];
