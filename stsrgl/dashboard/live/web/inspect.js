// A link under the pointer says how sure it is. A click offers to forbid or require it.

import { screenOf } from "./canvas.js";
import { changed, element } from "./dom.js";
import { alongLink } from "./network.js";

export const REACH = 5; // pixels round a sensor or a link
const PIECES = 8;

/** @param {View} view */
export function connectLinks(view) {
  const { dom } = view;
  dom.pair.querySelectorAll("figure").forEach((figure, side) => {
    const layers = /** @type {HTMLElement} */ (figure.querySelector(".layers"));
    layers.onpointerleave = () => (dom.tip.hidden = true);
    layers.onpointermove = (event) => {
      const found = linkAt(view, side, event);
      dom.tip.hidden = !found;
      if (!found) return;
      dom.tip.textContent = described(view, side, found);
      const box = dom.pair.getBoundingClientRect();
      const left = Math.min(event.clientX - box.x + 12, box.width - dom.tip.offsetWidth);
      Object.assign(dom.tip.style, { left: `${left}px`, top: `${event.clientY - box.y + 14}px` });
    };
    layers.onclick = (event) => {
      const found = linkAt(view, side, event);
      if (found) view.pick(found);
    };
  });
}

// What is known of the picked pair, with a button for each rule.
/** @param {View} view */
export function drawPicked(view) {
  const { dom, picked, picture } = view;
  dom.picked.hidden = !picked || !picture.rules;
  if (!picked || !picture.rules) return;
  const side = Number(picked.directed);
  const rules = picture.rules[side];
  const text = described(view, side, picked);
  if (!changed(dom.picked, picked, text)) return;
  const ruled = Math.sign(rules.weight[positionIn(rules, picked)] ?? 0);
  const button = (/** @type {string} */ label, /** @type {string} */ rule) =>
    element("button", { onclick: () => view.rule(picked, rule) }, label);
  dom.picked.dataset.side = String(side);
  dom.picked.replaceChildren(
    element("span", {}, text),
    ruled < 0 ? "" : button("Forbid", "forbid"),
    ruled > 0 ? "" : button("Require", "require"),
    ruled ? button("Lift the rule", "") : "",
    element("button", { ariaLabel: "Close", onclick: () => view.pick(null) }, "×"),
  );
}

/** @type {(graph: Graph, ends: Ends) => number} */
export function positionIn({ source: sources, target: targets }, { source, target, directed }) {
  return sources.findIndex(
    (each, at) =>
      (each === source && targets[at] === target) ||
      (!directed && each === target && targets[at] === source),
  );
}

/** @type {(view: View, side: number, ends: Ends) => string} */
function described({ stage, drawn, picture }, side, ends) {
  const names = `${stage.names[ends.source]} ${ends.directed ? "→" : "—"} ${stage.names[ends.target]}`;
  const rules = picture.rules?.[side];
  const rule = rules?.weight[positionIn(rules, ends)] ?? 0;
  if (rule) return `${names}: ${rule > 0 ? "required" : "forbidden"} by you`;
  const graph = drawn[side]?.batches[0].graph;
  const at = graph ? positionIn(graph, ends) : -1;
  if (!graph || at < 0) return `${names}: no link`;
  if (graph.marks) return names; // these weights are on a scale for drawing
  const brief = (/** @type {number} */ value) => Number(value.toPrecision(2));
  const [lag = 1, chance = NaN, lower = NaN, upper = NaN] = [
    graph.lag,
    graph.chance,
    graph.lower,
    graph.upper,
  ].map((each) => each?.[at]);
  const percent = chance > 0.995 ? "over 99" : Math.round(100 * chance);
  const facts = [
    Number.isFinite(chance) && `${percent}% chance of being real`,
    `weight ${brief(graph.weight[at])}` +
      (Number.isFinite(lower) ? ` (90%: ${brief(lower)} to ${brief(upper)})` : ""),
    lag > 1 && `after ${lag} steps`,
  ];
  return `${names}: ${facts.filter(Boolean).join(", ")}`;
}

// The nearest link that is drawn, unless the pointer is on a sensor.
/** @type {(view: View, side: number, event: MouseEvent) => Ends | null} */
function linkAt({ drawn, stage }, side, event) {
  if (!drawn[side]) return null;
  const { canvas, range, batches } = drawn[side];
  const [toScreen, box] = [screenOf(canvas, range), canvas.getBoundingClientRect()];
  /** @type {(point: Point) => Point} */
  const fromPointer = (point) => {
    const [x, y] = toScreen(point);
    return [x + box.x - event.clientX, y + box.y - event.clientY];
  };
  const rim = stage.size / 2 + REACH;
  if (stage.x.some((x, node) => Math.hypot(...fromPointer([x, stage.y[node]])) < rim)) return null;

  let [nearest, least] = [/** @type {Ends | null} */ (null), REACH];
  for (const { graph, edges, directed } of batches) {
    const pieces = directed ? PIECES : 1;
    for (const at of edges) {
      const path = Array.from({ length: pieces + 1 }, (_, piece) =>
        fromPointer(alongLink(graph, at, stage, piece / pieces, directed)),
      );
      const distance = Math.min(...path.slice(1).map((end, piece) => fromOrigin(path[piece], end)));
      if (distance >= least) continue;
      [nearest, least] = [{ source: graph.source[at], target: graph.target[at], directed }, distance];
    }
  }
  return nearest;
}

/** The distance to a segment. @type {(start: Point, end: Point) => number} */
function fromOrigin([x, y], [endX, endY]) {
  const [dx, dy] = [endX - x, endY - y];
  const share = Math.min(Math.max(-(x * dx + y * dy) / (dx * dx + dy * dy || 1), 0), 1);
  return Math.hypot(x + share * dx, y + share * dy);
}
