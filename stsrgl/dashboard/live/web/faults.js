// The planted faults: a line that says which were caught, and their stretches on the series.

import { changed, element } from "./dom.js";

const MOST_LISTED = 20;

/** @param {View} view */
export function drawFaults(view) {
  const { dom, stage } = view;
  const { faults } = view.picture;
  dom.faults.hidden = !faults;
  if (!faults || !changed(dom.faults, faults)) return;
  const missedFirst = faults.planted.toSorted((a, b) => Number(a.caught) - Number(b.caught));
  const chip = (/** @type {Fault} */ { node, kind, caught }) =>
    element(
      "button",
      {
        className: caught ? "better" : "worse",
        title: `${caught ? "Caught" : "Missed"} at ${stage.labels[node]}. Open its series.`,
        onclick: () => view.selected === node || view.select(node, false),
      },
      `${caught ? "✓" : "✗"} ${kind} at ${stage.names[node]}`,
    );
  dom.faults.replaceChildren(
    element("b", {}, faults.text),
    ...missedFirst.slice(0, MOST_LISTED).map(chip),
  );
}

// A frame round what was planted, and a bar under what the search flagged.
/** @type {(view: View, onAxis: (x: number) => number | string) => Spec[]} */
export function faultShapes({ picture: { faults, sensors }, stage: { colours } }, onAxis) {
  const over = (/** @type {Fault} */ { node, span }) => ({
    x0: onAxis(span[0]),
    x1: onAxis(span[1]),
    yref: `y${sensors.indexOf(node) ? sensors.indexOf(node) + 1 : ""} domain`,
    type: "rect",
  });
  const open = (/** @type {Fault} */ { node }) => sensors.includes(node);
  const planted = (faults?.planted ?? []).filter(open).map((fault) => ({
    ...over(fault),
    ...{ y0: 0, y1: 1, line: { color: colours.negative, width: 1.2, dash: "dash" } },
    label: {
      text: `planted ${fault.kind}, ${fault.caught ? "caught" : "missed"}`,
      textposition: "top center",
      font: { size: 12, color: colours.negative },
    },
  }));
  const flagged = (faults?.flagged ?? []).filter(open).map((fault) => ({
    ...over(fault),
    ...{ y0: 0, y1: 0.04, fillcolor: colours.leader, line: { color: colours.leader, width: 3 } },
    label: { text: "flagged", yanchor: "bottom", font: { size: 12, color: colours.leader } },
  }));
  return [...planted, ...flagged];
}
