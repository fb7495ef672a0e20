// One sentence translated by every model that reads its language.

import { createElement, createErrorMessage, formatMessage } from "./dom.js";
import { describeGuidance } from "./guide.js";
import { buildGrid, createHeatmap } from "./heatmap.js";
import { loadModelNames } from "./model-menu.js";
import { registerPanel } from "./panel.js";
import { callEndpoint } from "./server.js";
import { joinTranslations } from "./snapshot.js";

const HEATMAP_HEIGHT = 380;
const MAX_HEATMAPS_PER_MODEL = 8;

export function initComparison() {
  const getInputs = ({ model, openSentence }) =>
    openSentence && {
      text: openSentence.wholeSource,
      language: model.source_language,
      version: model.version,
    };
  registerPanel("compare", getInputs, renderComparison);
}

async function renderComparison(container, inputs) {
  const title = inputs?.text ?? "There is no translation to compare.";
  container.append(createElement("p", { id: "compared" }, title));
  if (!inputs) return;
  const names = await loadModelNames();
  const cards = names.map((name) =>
    createElement("article", { "data-model": name }, createElement("h3", {}, name)),
  );
  container.append(createElement("div", { id: "comparison" }, ...cards));
  const loadCard = (card, index) =>
    renderCard(card, names[index], inputs).catch((error) => {
      if (error.isTransient) throw error;
      card.append(createErrorMessage(error.message));
    });
  await Promise.all(cards.map(loadCard));
}

async function renderCard(card, name, { text, language }) {
  const model = await callEndpoint("get_model", { model: name });
  const createNote = (note) => createElement("p", { class: "muted" }, note);
  const direction = `${model.source_language} → ${model.target_language}`;
  const size = `${(model.parameter_count / 1e6).toFixed(1)}M parameters`;
  card.firstChild.append(createElement("small", {}, `${direction}, ${size}`));
  if (model.source_language !== language) {
    card.append(createNote(`Not compared: this model does not read ${language}.`));
    return;
  }
  const { sentences, gaps } = await callEndpoint("translate_text", { model: name, text });
  const translation = joinTranslations(
    sentences.map((part, index) => ({ ...part, gap: gaps[index] })),
  );
  const facts = [model.description, describeGuidance(model), model.training];
  const notes = [...new Set(sentences.flatMap((sentence) => sentence.notes))].map(formatMessage);
  const parts = model.has_attention ? sentences : [];
  if (parts.length > MAX_HEATMAPS_PER_MODEL) {
    notes.push(`The first ${MAX_HEATMAPS_PER_MODEL} of ${parts.length} heatmaps are shown.`);
  }
  const availableSize = { width: card.firstChild.clientWidth, height: HEATMAP_HEIGHT };
  card.append(
    createElement("p", { class: "translated" }, translation),
    createNote(facts.filter(Boolean).join(" ")),
    ...notes.map(createNote),
    ...parts
      .slice(0, MAX_HEATMAPS_PER_MODEL)
      .map((part) => createHeatmap(buildGrid(part, false), model, availableSize)),
  );
}
