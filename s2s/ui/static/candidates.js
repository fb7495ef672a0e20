// The beam's other translations, the user's own, and each word's probability.

import { createChoiceButton, createElement, formatPercent, getElement } from "./dom.js";
import { registerPanel } from "./panel.js";
import { callEndpoint } from "./server.js";
import { buildSentenceRequest } from "./snapshot.js";
import { forceTarget } from "./state.js";
import { getSnapshot, subscribe, updateEdits } from "./store.js";

let renderedKey = null;

export function initCandidates() {
  registerPanel("steer", buildRequest, renderCandidates);
  getElement("force").addEventListener("submit", (event) => {
    event.preventDefault();
    forceText(getElement("own-text").value);
  });
  subscribe(({ openSentence }) => {
    getElement("steer").hidden = !openSentence;
    if (!openSentence) return;
    renderOwnText(openSentence);
    renderProbabilities(openSentence);
    markCurrentCandidate();
  });
}

function buildRequest({ model, openSentence }) {
  if (!openSentence) return null;
  // A forced text has no search, so list what the model finds under the same blocks.
  const { requestedEdits } = openSentence;
  const isForced = requestedEdits.some(({ kind }) => kind === "force");
  const edits = requestedEdits.filter(({ kind }) => !isForced || kind === "block");
  return { ...buildSentenceRequest(model, openSentence), edits };
}

async function renderCandidates(container, request) {
  if (!request) return;
  const { candidates } = await callEndpoint("list_candidates", request);
  // Absolute probabilities shrink with length, until every one reads "<1%".
  const total = candidates.reduce((sum, { probability }) => sum + probability, 0);
  const createButton = ({ text, probability }) =>
    createChoiceButton(text, probability / total || 0, false, () => forceText(text));
  const note =
    candidates.length > 1
      ? "Percentages are shares of the probability of those listed. The order also rewards length."
      : "The search found no other plausible translation.";
  container.append(
    createElement("div", { id: "candidates", class: "choices" }, ...candidates.map(createButton)),
    createElement("p", { class: "muted" }, note),
  );
  markCurrentCandidate();
}

function markCurrentCandidate() {
  for (const button of getElement("candidates")?.children ?? []) {
    button.ariaCurrent = button.firstChild.textContent === getSnapshot().openSentence?.target.text;
  }
}

function forceText(text) {
  updateEdits(getSnapshot().openSentence, (edits) => forceTarget(edits, text));
}

function renderOwnText({ key, edits }) {
  if (key === renderedKey) return; // keeps a draft
  renderedKey = key;
  getElement("own-text").value = edits.findLast(({ kind }) => kind === "force")?.text ?? "";
}

function renderProbabilities({ target, confidence }) {
  const createItem = (word, index) =>
    createElement(
      "li",
      {},
      createElement("span", {}, word),
      createElement("small", {}, formatPercent(confidence[index])),
    );
  getElement("probabilities").replaceChildren(...target.words.map(createItem));
}
