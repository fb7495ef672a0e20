// Roving tabindex: a line of words or a grid is one tab stop, and the arrow keys move inside it.

const ITEM_SELECTOR = "[tabindex]";

/** `rowSelector` makes `container` a grid. Without it, all the items form one row. */
export function enableArrowKeys(container, rowSelector) {
  container.addEventListener("focusin", ({ target }) => {
    if (!target.matches(ITEM_SELECTOR)) return;
    container.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    target.tabIndex = 0;
  });
  container.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!target.matches(ITEM_SELECTOR) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Enter" || key === " ") {
      event.preventDefault();
      target.click();
      return;
    }
    const row = rowSelector ? target.closest(rowSelector) : container;
    const items = [...row.querySelectorAll(ITEM_SELECTOR)];
    const index = items.indexOf(target);
    const rows = rowSelector ? [...container.querySelectorAll(rowSelector)] : [];
    // Indexed from the right, because the header row has no row label.
    const getItemInRow = (offset) => {
      const rowItems = rows[rows.indexOf(row) + offset]?.querySelectorAll(ITEM_SELECTOR) ?? [];
      return [...rowItems].at(index - items.length);
    };
    const destinations = {
      ArrowLeft: items[index - 1],
      ArrowRight: items[index + 1],
      ArrowUp: rowSelector ? getItemInRow(-1) : items[index - 1],
      ArrowDown: rowSelector ? getItemInRow(1) : items[index + 1],
      Home: items[0],
      End: items.at(-1),
    };
    if (!(key in destinations)) return;
    event.preventDefault();
    destinations[key]?.focus();
  });
}

/** If the focus was inside `container`, the new item at the same index receives it. */
export function replaceChildrenKeepingFocus(container, children, defaultIndex = 0) {
  const getItems = () => [...container.querySelectorAll(`${ITEM_SELECTOR}, button`)];
  const focusedIndex = getItems().indexOf(document.activeElement);
  container.replaceChildren(...children);
  const items = getItems();
  const item = items[Math.min(focusedIndex < 0 ? defaultIndex : focusedIndex, items.length - 1)];
  item?.setAttribute("tabindex", 0);
  if (focusedIndex >= 0) item?.focus({ preventScroll: true });
}
