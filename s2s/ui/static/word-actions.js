// Clicking a word blocks or changes it. A tap only inspects it, and offers that action in a tooltip.

import { initAlternatives, openAlternatives } from "./alternatives.js";
import { createElement, getElement } from "./dom.js";
import { highlightElement, INSPECTABLE_SELECTOR, WORD_CONTAINER_IDS } from "./highlight.js";
import { toggleBlock } from "./state.js";
import { getSnapshot, subscribe, updateEdits } from "./store.js";

const TOOLTIP_MARGIN = 6;

export function initWordActions() {
  const tooltip = getElement("tooltip");
  const hideTooltip = () => (tooltip.hidden = true);
  let isTouch = false; // Safari's click events have no pointerType
  addEventListener("pointerdown", ({ pointerType, target }) => {
    isTouch = pointerType === "touch";
    if (!tooltip.contains(target)) hideTooltip();
  });
  for (const id of WORD_CONTAINER_IDS) {
    getElement(id).addEventListener("click", ({ target, isTrusted }) => {
      const element = target.closest(INSPECTABLE_SELECTOR);
      // keyboard.js dispatches untrusted clicks.
      if (element && isTouch && isTrusted) showTooltip(element);
      else if (element) getWordAction(element)?.run();
    });
  }
  tooltip.addEventListener("click", hideTooltip);
  subscribe(hideTooltip);
  initAlternatives();
}

function getWordAction(element) {
  const { openSentence } = getSnapshot();
  const index = Number(element.dataset.word);
  switch (element.dataset.side) {
    case "target":
      return { label: "Change", run: () => openAlternatives(index, element) };
    case "source":
      return {
        label: openSentence.blocked.includes(index) ? "Unblock" : "Block",
        run: () => updateEdits(openSentence, (edits) => toggleBlock(edits, index)),
      };
  }
}

function showTooltip(element) {
  const tooltip = getElement("tooltip");
  const action = getWordAction(element);
  element.focus({ preventScroll: true });
  tooltip.replaceChildren(createElement("span", {}, highlightElement(element)));
  if (action) tooltip.append(createElement("button", { click: action.run }, action.label));
  Object.assign(tooltip.style, { left: 0, top: 0 });
  tooltip.hidden = false;

  // It opens away from the words that the tap highlights: below the source, above the rest.
  const [origin, anchor] = [tooltip, element].map((node) => node.getBoundingClientRect());
  const maxLeft = tooltip.offsetParent.clientWidth - origin.width;
  const centeredLeft = anchor.left + (anchor.width - origin.width) / 2 - origin.left;
  const top = getElement("source").contains(element)
    ? anchor.bottom + TOOLTIP_MARGIN
    : anchor.top - origin.height - TOOLTIP_MARGIN;
  tooltip.style.left = `${Math.max(0, Math.min(centeredLeft, maxLeft))}px`;
  tooltip.style.top = `${top - origin.top}px`;
}
