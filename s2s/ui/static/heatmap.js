// The heatmap: a table with a column for each source word and a row for each target word.

import { createElement } from "./dom.js";

const MAX_LABEL_LENGTH = 24;
const MAX_CELL_SIZE = 68;
const MIN_CELL_SIZE = { width: matchMedia("(pointer: coarse)").matches ? 22 : 13, height: 9 };
const AXIS_TITLE_SIZE = 20;

const measureContext = document.createElement("canvas").getContext("2d");

/** The weights and their labels. A label has the index of its word, even if it is a piece. */
export function buildGrid(sentence, subwords) {
  const buildLabels = ({ pieces, words, word_of_piece }, blocked) =>
    (subwords ? pieces : words).map((text, index) => {
      const word = subwords ? word_of_piece[index] : index;
      return { text, word, isBlocked: blocked.includes(word) };
    });
  return {
    source: buildLabels(sentence.source, sentence.blocked),
    target: buildLabels(sentence.target, []),
    weights: subwords ? sentence.piece_attention : sentence.attention,
  };
}

/** Fits `grid` to `availableSize`, in pixels. An interactive heatmap takes the keyboard focus. */
export function createHeatmap(grid, model, availableSize, { isInteractive = false } = {}) {
  const tabindex = isInteractive ? -1 : null;
  const createLabel = (side, index) => {
    const { text, word, isBlocked } = grid[side][index];
    const attributes = {
      scope: side === "source" ? "col" : "row",
      class: isBlocked ? "blocked" : null,
      title: text,
      tabindex,
      "data-side": side,
      "data-word": word,
      "data-index": index,
    };
    return createElement("th", attributes, createElement("span", {}, truncateLabel(text)));
  };
  const createCell = (weight) =>
    createElement(
      "td",
      { style: `--weight:${weight}`, class: weight < 0.1 ? "low-weight" : null, tabindex },
      weight.toFixed(2),
    );
  const headers = grid.source.map((_, column) => createLabel("source", column));
  const rows = grid.weights.map((weights, row) =>
    createElement("tr", {}, createLabel("target", row), ...weights.map(createCell)),
  );
  const table = createElement(
    "table",
    {
      role: isInteractive ? "grid" : null,
      "aria-label": `Attention of each ${model.target_language} word on the ${model.source_language}`,
    },
    createElement("thead", {}, createElement("tr", {}, createElement("td"), ...headers)),
    createElement("tbody", {}, ...rows),
  );
  const { className, sizes, overflows } = computeLayout(grid, availableSize);
  const style = Object.entries(sizes).map(([name, pixels]) => `--${name}:${pixels}px`);
  const sourceTitle = model.source_language + (overflows ? " (scroll →)" : "");
  const scrollerTabindex = overflows && !isInteractive ? 0 : null;
  return createElement(
    "div",
    { class: `heatmap ${className}`, style: style.join(";") },
    createElement("div", { class: "axis source" }, sourceTitle),
    createElement("div", { class: "axis target" }, model.target_language),
    createElement("div", { class: "scroller", tabindex: scrollerTabindex }, table),
  );
}

function truncateLabel(text) {
  const characters = [...text];
  if (characters.length <= MAX_LABEL_LENGTH) return text;
  return `${characters.slice(0, MAX_LABEL_LENGTH - 1).join("")}…`;
}

/** The largest cell and font sizes that fit, and the orientation of the column labels. */
function computeLayout(grid, availableSize) {
  measureContext.font = "100px system-ui, sans-serif";
  const getMaxEms = (labels) =>
    Math.max(...labels.map(({ text }) => measureContext.measureText(truncateLabel(text)).width)) /
    100;
  const [sourceEms, targetEms] = [getMaxEms(grid.source), getMaxEms(grid.target)];
  const [columnCount, rowCount] = [grid.source.length, grid.target.length];

  const buildLayout = (size) => {
    const fontSize = Math.min(17, size, Math.max(10, Math.round(6 + size / 3.4)));
    const minWidth = Math.max(size, MIN_CELL_SIZE.width);
    const labelWidth = Math.ceil(targetEms * fontSize) + 14;
    const headerLength = sourceEms * fontSize + 8;
    let [orientation, headerHeight, overhang] = ["vertical", headerLength + 4, 0];
    if (headerLength <= minWidth) {
      [orientation, headerHeight] = ["horizontal", 2 * fontSize];
    } else if (size >= 26) {
      [orientation, headerHeight] = ["diagonal", (headerLength + fontSize) * Math.SQRT1_2 + 6];
      const lastEms = getMaxEms(grid.source.slice(-4)) + 2;
      overhang = Math.max(0, lastEms * fontSize * Math.SQRT1_2 - size / 2);
    }
    const gridWidth = availableSize.width - AXIS_TITLE_SIZE - labelWidth - overhang;
    const gridHeight = availableSize.height - AXIS_TITLE_SIZE - headerHeight;
    // Small cells may be wider than they are tall, which keeps a long sentence legible.
    const cellWidth = Math.max(minWidth, Math.min(Math.floor(gridWidth / columnCount), 22));
    // Excess columns scroll horizontally, so they never shrink the rows further.
    const fitsWidth = columnCount * size <= gridWidth || size <= MIN_CELL_SIZE.width;
    return {
      fits: fitsWidth && rowCount * size <= gridHeight,
      overflows: columnCount * cellWidth > gridWidth,
      className: size >= 30 ? `${orientation} numbered` : orientation,
      sizes: {
        "cell-width": cellWidth,
        "cell-height": size,
        "font-size": fontSize,
        "label-width": labelWidth,
        "header-height": headerHeight,
        "grid-width": columnCount * cellWidth,
        overhang,
      },
    };
  };
  let size = MAX_CELL_SIZE;
  while (size > MIN_CELL_SIZE.height && !buildLayout(size).fits) size--;
  return buildLayout(size);
}
