// The attention card: the open sentence's heatmap, sized to the window.

import { createElement, getElement } from "./dom.js";
import { buildGrid, createHeatmap } from "./heatmap.js";
import { enableArrowKeys, replaceChildrenKeepingFocus } from "./keyboard.js";
import { getSnapshot, subscribe, updateState } from "./store.js";

let renderedKey = null;

export function initAttention() {
  enableArrowKeys(getElement("heatmap"), "tr");
  getElement("subwords").addEventListener("change", ({ target }) => {
    updateState({ subwords: target.checked });
  });
  let windowWidth = innerWidth;
  addEventListener("resize", () => {
    // A phone's window height changes as it scrolls, which must not resize the grid.
    if (innerWidth !== windowWidth || matchMedia("(hover)").matches) renderAttention(getSnapshot());
    windowWidth = innerWidth;
  });
  subscribe(renderAttention);
}

function renderAttention({ state, model, openSentence }) {
  const container = getElement("heatmap");
  getElement("attention").hidden = !openSentence;
  getElement("subwords").checked = state.subwords;
  if (!openSentence) {
    container.replaceChildren();
  } else if (!model.has_attention) {
    container.replaceChildren(createElement("p", { class: "no-attention" }, model.description));
  } else {
    const getScroller = () => container.querySelector(".scroller");
    const scrollLeft = openSentence.key === renderedKey ? (getScroller()?.scrollLeft ?? 0) : 0;
    const grid = buildGrid(openSentence, state.subwords);
    const heatmap = createHeatmap(grid, model, getAvailableSize(container), {
      isInteractive: true,
    });
    replaceChildrenKeepingFocus(container, [heatmap]);
    getScroller().scrollLeft = scrollLeft;
  }
  renderedKey = openSentence?.key;
}

/** In the two-column layout, the heatmap ends at the bottom of the first screen. */
function getAvailableSize(container) {
  const column = getElement("attention-column").getBoundingClientRect();
  const isTwoColumn = column.left > getElement("translation").getBoundingClientRect().left;
  const frameHeight = getElement("attention").offsetHeight - container.offsetHeight;
  const usedHeight = isTwoColumn ? column.top + scrollY + frameHeight + 10 : 0;
  // A Space's iframe grows with its content, so innerHeight alone is no bound.
  const height = Math.min(innerHeight, screen.availHeight) - usedHeight;
  return { width: container.clientWidth, height };
}
