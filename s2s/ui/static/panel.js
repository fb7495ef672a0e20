// A collapsible view that loads its content from the server only while it is open.

import { createElement, createErrorMessage, getElement } from "./dom.js";
import { getSnapshot, reloadSnapshot, subscribe } from "./store.js";

/** `id` names a <details> element that contains a `.panel-content`.
 *  `getInputs(snapshot)` returns JSON. When that changes, `render(container, inputs)` runs with a
 *  new container, so a late response fills an element that is no longer on the page. */
export function registerPanel(id, getInputs, render) {
  const panel = getElement(id);
  const content = panel.querySelector(".panel-content");
  let renderedKey = null;

  const refreshPanel = async () => {
    const inputs = getInputs(getSnapshot());
    const key = panel.open ? JSON.stringify(inputs) : null;
    if (key === renderedKey) return;
    renderedKey = key;
    if (content.contains(document.activeElement)) panel.querySelector("summary").focus();
    const container = createElement("div", { "aria-busy": true });
    content.replaceChildren(container);
    try {
      if (panel.open) await render(container, inputs);
    } catch (error) {
      if (!container.isConnected) return;
      container.replaceChildren(createErrorMessage(error.message));
      renderedKey = undefined; // the next snapshot retries
      if (error.type === "ModelChangedError") reloadSnapshot();
    }
    container.removeAttribute("aria-busy");
  };
  panel.addEventListener("toggle", refreshPanel);
  subscribe(refreshPanel);
}
