// Copying and downloads. Each waits for the snapshot of the newest state.

import { createElement, getElement } from "./dom.js";
import { buildGrid } from "./heatmap.js";
import { buildLink } from "./link.js";
import { callEndpoint } from "./server.js";
import { joinTranslations } from "./snapshot.js";
import { runAction } from "./store.js";

const MEDIA_TYPES = { png: "image/png", svg: "image/svg+xml", csv: "text/csv" };

let copiedTimer;

export function initExports() {
  const addClickAction = (button, action) =>
    button.addEventListener("click", () => runAction(action));
  addClickAction(getElement("copy-text"), ({ sentences }) => copyText(joinTranslations(sentences)));
  addClickAction(getElement("copy-link"), ({ state, sentences }) =>
    copyText(
      buildLink(
        state,
        sentences.map(({ key }) => key),
      ).href,
    ),
  );
  for (const button of getElement("heatmap-tools").querySelectorAll("[data-download]")) {
    addClickAction(button, (snapshot) => downloadHeatmap(snapshot, button.dataset.download));
  }
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    getElement("copied").textContent = "Copied";
    clearTimeout(copiedTimer);
    copiedTimer = setTimeout(() => (getElement("copied").textContent = ""), 2000);
  } catch {
    // Browsers deny clipboard access over plain HTTP on a network, and in some iframes.
    const fallback = getElement("copy-fallback");
    Object.assign(fallback, { value: text, hidden: false, onblur: () => (fallback.hidden = true) });
    fallback.focus();
    fallback.select();
  }
}

async function downloadHeatmap({ state, model, openSentence }, format) {
  if (!model.has_attention) return;
  const { source, target, weights } = buildGrid(openSentence, state.subwords);
  const { base64 } = await callEndpoint("export_heatmap", {
    file_format: format,
    source_language: model.source_language,
    target_language: model.target_language,
    columns: source.map(({ text }) => text),
    rows: target.map(({ text }) => text),
    weights,
    blocked_columns: source.flatMap(({ isBlocked }, index) => (isBlocked ? [index] : [])),
  });
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: MEDIA_TYPES[format] }));
  createElement("a", { href, download: `attention.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
