// The table of scores and the two charts.

import { createElement, createErrorMessage } from "./dom.js";
import { registerPanel } from "./panel.js";
import { callEndpoint } from "./server.js";

const formatDecimal = (value, unit = "") => (value == null ? "–" : value.toFixed(1) + unit);
const COLUMNS = {
  Model: (score) => score.model,
  "Trained on": (score) => score.trained_on,
  "Test set": (score) => score.test_set,
  Sentences: (score) => score.sentences.toLocaleString("en"),
  BLEU: (score) => formatDecimal(score.bleu),
  chrF: (score) => formatDecimal(score.chrf),
  "Alignment error": (score) => formatDecimal(score.alignment_error, "%"),
  Diagonal: (score) => formatDecimal(score.diagonal_error, "%"),
};

export function initReport() {
  const getInputs = ({ state, model }) => ({ name: state.model, version: model?.version });
  registerPanel("scores", getInputs, renderReport);
}

async function renderReport(container, { name }) {
  if (name === null) return;
  const report = await callEndpoint("get_report", { model: name });
  const charts = [
    [report.loss_curve, `The training of the model “${name}”.`],
    [report.length_chart, `BLEU by sentence length, on ${report.length_test_set}.`],
  ];
  container.append(
    createElement("div", { class: "charts" }, ...charts.filter(([svg]) => svg).map(createChart)),
    report.scores.length
      ? createTable(report.scores)
      : createElement("p", {}, "No model has scores."),
    ...report.errors.map(createErrorMessage),
  );
}

function createTable(scores) {
  const headers = Object.keys(COLUMNS).map((name) => createElement("th", { scope: "col" }, name));
  const createRow = (score) => {
    const cells = Object.values(COLUMNS).map((format) => createElement("td", {}, format(score)));
    return createElement("tr", {}, ...cells);
  };
  return createElement(
    "div",
    { class: "scroller", tabindex: 0, role: "region", "aria-label": "Scores" },
    createElement(
      "table",
      {},
      createElement("thead", {}, createElement("tr", {}, ...headers)),
      createElement("tbody", {}, ...scores.map(createRow)),
    ),
  );
}

function createChart([svg, caption]) {
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const image = createElement("img", { src, alt: `Line chart. ${caption}` });
  return createElement(
    "figure",
    {},
    image,
    createElement("figcaption", { class: "muted" }, caption),
  );
}
