// The explanatory text that depends on the selected model.

import { getElement } from "./dom.js";
import { subscribe } from "./store.js";

export function initGuide() {
  subscribe(({ model }) => {
    if (!model) return;
    const selectAll = (selector) => document.querySelectorAll(`#s2s ${selector}`);
    for (const element of selectAll("[data-needs-attention]"))
      element.hidden = !model.has_attention;
    for (const element of selectAll("[data-target-language]"))
      element.textContent = model.target_language;
    getElement("model-title").textContent = `The model “${model.name}”`;
    getElement("model-description").textContent = model.description;
    getElement("row-description").textContent = model.attention_description;
    getElement("guidance-description").textContent = describeGuidance(model);
  });
}

export function describeGuidance({ has_attention, guidance }) {
  if (!has_attention) return "";
  if (guidance === null)
    return "Its checkpoint does not record whether an aligner guided its attention.";
  return guidance > 0
    ? "A word aligner guided its attention in training, which makes heatmaps tidier."
    : "Its attention was not guided: it emerged from learning to translate.";
}
