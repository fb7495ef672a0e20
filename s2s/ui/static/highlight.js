// Hovering or focusing a word highlights the other language's words by their attention weights.

import { formatPercent, getElement } from "./dom.js";
import { buildGrid } from "./heatmap.js";
import { getSnapshot, subscribe } from "./store.js";

export const WORD_CONTAINER_IDS = ["target", "source", "heatmap"];
export const INSPECTABLE_SELECTOR = "[data-side], tbody td";

const OPPOSITE_SIDE = { source: "target", target: "source" };
const MIN_VISIBLE_WEIGHT = 0.03;

export function initHighlight() {
  const refreshHighlight = () => highlightElement(document.activeElement);
  for (const container of WORD_CONTAINER_IDS.map(getElement)) {
    container.addEventListener("pointerover", ({ target }) => highlightElement(target));
    container.addEventListener("pointerleave", refreshHighlight);
    // Deferred, because rendering moves the focus before all the views are up to date.
    container.addEventListener("focusin", () => queueMicrotask(refreshHighlight));
    container.addEventListener("focusout", () => highlightElement(null));
  }
  subscribe(refreshHighlight);
}

/** Replaces the highlight with that of `element`, and returns its description. */
export function highlightElement(element) {
  for (const previous of document.querySelectorAll("#s2s :is(.highlighted, .selected)")) {
    previous.classList.remove("highlighted", "selected");
  }
  const { openSentence, state } = getSnapshot();
  const selected = openSentence && element?.closest?.(INSPECTABLE_SELECTOR);
  const isInside = selected && WORD_CONTAINER_IDS.some((id) => getElement(id).contains(selected));
  const description = isInside ? applyHighlight(selected, openSentence, state.subwords) : "";
  getElement("readout").textContent = description;
  return description;
}

function applyHighlight(element, sentence, subwords) {
  const isCell = element.matches("td");
  const { side, word, index } = (isCell ? element.parentElement.cells[0] : element).dataset;
  const confidence = side === "target" ? `, ${formatPercent(sentence.confidence[word])} sure` : "";
  getWordElement(side, word)?.classList.add("selected");
  if (!sentence.attention) return sentence[side].words[word] + confidence;

  const grid = buildGrid(sentence, subwords);
  const otherSide = OPPOSITE_SIDE[side];
  // A label in the grid selects itself; a word in the text selects all of its pieces.
  const selectedIndices = index ? [Number(index)] : getLabelIndices(grid[side], Number(word));
  const getWeight = (indices) =>
    side === "target"
      ? mergeWeights(grid, selectedIndices, indices)
      : mergeWeights(grid, indices, selectedIndices);

  const weights = grid[otherSide].map((_, otherIndex) => getWeight([otherIndex]));
  weights.forEach((weight, otherIndex) =>
    showWeight(getLabelElement(otherSide, otherIndex), weight),
  );
  sentence[otherSide].words.forEach((_, otherWord) => {
    const weight = getWeight(getLabelIndices(grid[otherSide], otherWord));
    showWeight(getWordElement(otherSide, otherWord), weight);
  });
  const labels = selectedIndices.map((labelIndex) => getLabelElement(side, labelIndex));
  for (const node of [...labels, ...getCells(side, selectedIndices)])
    node.classList.add("selected");

  const pairedIndex = isCell ? element.cellIndex - 1 : weights.indexOf(Math.max(...weights));
  const text = index ? grid[side][index].text : sentence[side].words[word];
  if (side === "source" && sentence.blocked.includes(Number(word))) return `${text} is blocked`;
  const pair = [text, grid[otherSide][pairedIndex].text];
  if (side === "source") pair.reverse();
  return `${pair.join(" → ")} ${weights[pairedIndex].toFixed(2)}${confidence}`;
}

/** Sums the columns and averages the rows, as `Sentence.attention` does. */
function mergeWeights(grid, rows, columns) {
  const weights = rows.flatMap((row) => columns.map((column) => grid.weights[row][column]));
  return weights.reduce((total, weight) => total + weight, 0) / rows.length;
}

function getLabelIndices(labels, word) {
  return labels.flatMap((label, index) => (label.word === word ? [index] : []));
}

function getCells(side, indices) {
  const rows = [...getElement("heatmap").querySelectorAll("tbody tr")];
  if (side === "target") return indices.flatMap((row) => [...rows[row].cells].slice(1));
  return indices.flatMap((column) => rows.map((row) => row.cells[column + 1]));
}

function showWeight(element, weight) {
  if (!element || !(weight >= MIN_VISIBLE_WEIGHT)) return;
  element.style.setProperty("--weight", weight);
  element.classList.add("highlighted");
}

const getWordElement = (side, word) => getElement(side).querySelector(`[data-word="${word}"]`);

const getLabelElement = (side, index) =>
  getElement("heatmap").querySelector(`[data-side="${side}"][data-index="${index}"]`);
