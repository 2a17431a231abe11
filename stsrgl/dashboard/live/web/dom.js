// Build elements from text, never from markup, so that sensor names stay text.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function press(group, value) {
  for (const button of group.children) button.ariaPressed = button.value === value;
}

const inputs = new WeakMap();

// Whether `values` differ from the last call for this element, so that it needs drawing.
export function changed(target, ...values) {
  const before = inputs.get(target);
  inputs.set(target, values);
  return (
    !before || before.length !== values.length || values.some((each, at) => each !== before[at])
  );
}

export const count = (number) => number.toLocaleString("en");
