// Makes elements. Text only ever becomes a text node, so no name is read as markup.

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/**
 * @param {string} tag a tag's name, followed by classes as in "td.number.faint"
 * @param {Object<string, any>} [attributes] those that are undefined are left out
 * @param {...(Node|string)} children
 * @returns {HTMLElement}
 */
function make(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

/** @type {(colour: string) => HTMLElement} */
const swatch = (colour) => make(`span.swatch.${colour}`);

/**
 * Leaves keys with modifiers to the browser.
 * @param {EventTarget} target
 * @param {Object<string, (event: KeyboardEvent) => void>} actions by the key's name
 * @param {(event: KeyboardEvent) => boolean} [applies]
 */
function onKeys(target, actions, applies = () => true) {
  target.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || !applies(event)) return;
    event.preventDefault();
    action(event);
  });
}

/** Scrolls just enough to show from `top` to `bottom`, in pixels of the element's contents. */
function scrollToShow(/** @type {Element} */ element, /** @type {number} */ top, /** @type {number} */ bottom) {
  element.scrollTop = Math.min(top, Math.max(element.scrollTop, bottom - element.clientHeight));
}

