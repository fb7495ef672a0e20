// Errors, the model's warnings, and the loading indicator.

import { createElement, formatMessage, getElement } from "./dom.js";
import { subscribe, subscribeToStatus } from "./store.js";

export function initStatus() {
  subscribeToStatus(({ isLoading, isWaiting, messages }) => {
    for (const id of ["translation", "attention"]) getElement(id).ariaBusy = isLoading || null;
    getElement("waiting").textContent = isWaiting ? "Waiting for the server…" : "";
    const error = getElement("error");
    const text = [...new Set(messages)].map(formatMessage).join(" ");
    if (text === error.textContent) return;
    error.textContent = text;
    if (text) error.scrollIntoView({ block: "nearest" });
  });
  subscribe(({ state, model }) => {
    const warnings = model?.name === state.model ? model.warnings : [];
    const items = warnings.map((warning) => createElement("li", {}, warning));
    getElement("warnings").replaceChildren(...items);
  });
}
