// Build elements from text, never from markup, so that sensor names stay text.

/** @type {(tag: string, properties: object, ...children: (string | Node)[]) => HTMLElement} */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Add a script or a style sheet. @type {(tag: string, properties: object) => Promise<unknown>} */
export const load = (tag, properties) =>
  new Promise((onload, onerror) =>
    document.head.append(element(tag, { ...properties, onload, onerror })),
  );

export const buttonsOf = (/** @type {HTMLElement} */ group) => group.querySelectorAll("button");

/** @type {(group: HTMLElement, value: string | null) => void} */
export function press(group, value) {
  for (const button of buttonsOf(group)) button.ariaPressed = String(button.value === value);
}

/** @type {WeakMap<Element, unknown[]>} */
const inputs = new WeakMap();

// Whether `values` differ from the last call for this element, so that it needs drawing.
/** @type {(target: Element, ...values: unknown[]) => boolean} */
export function changed(target, ...values) {
  const before = inputs.get(target);
  inputs.set(target, values);
  return (
    !before || before.length !== values.length || values.some((each, at) => each !== before[at])
  );
}

export const count = (/** @type {number} */ number) => number.toLocaleString("en");

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
