// DOM helpers. Text is inserted only as text nodes, so a user's input is never parsed as markup.

export const getElement = (id) => document.querySelector(`#s2s #${id}`);

/** A function among `attributes` becomes an event listener; null and undefined are omitted. */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** A button for a word or a sentence, with a bar for its probability. */
export function createChoiceButton(text, probability, isCurrent, click) {
  return createElement(
    "button",
    { style: `--probability:${probability}`, "aria-current": isCurrent, click },
    createElement("span", {}, text),
    createElement("small", {}, formatPercent(probability)),
  );
}

export const createErrorMessage = (message) =>
  createElement("p", { class: "error" }, formatMessage(message));

export function formatPercent(probability) {
  return probability < 0.005 ? "<1%" : `${Math.round(100 * probability)}%`;
}

/** Capitalizes and punctuates a server message, which is written for a terminal. */
export function formatMessage(message) {
  return message[0].toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
}
