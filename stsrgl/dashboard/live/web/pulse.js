// A poke at one sensor, spreading along the arrows.

import { alongLink, marksOn } from "./network.js";

export const TICKS_PER_STEP = 16;
const MOST_SPARKS = 80;

/** @type {(tick: number, pulse: Pulse, graph: Graph, stage: Stage) => Lit} */
export function pulseAt(tick, pulse, graph, stage) {
  const step = Math.min(Math.floor(tick / TICKS_PER_STEP), pulse.steps.length - 2);
  const share = tick / TICKS_PER_STEP - step;
  const [before, after] = pulse.steps.slice(step);
  // Sizes are relative to the largest effect on any other sensor.
  const largestElsewhere = (/** @type {Float32Array} */ row) =>
    row.reduce(
      (top, value, node) => (node === pulse.source ? top : Math.max(top, Math.abs(value))),
      0,
    );
  const peak = Math.max(1e-9, ...pulse.steps.map(largestElsewhere));
  const strength = (/** @type {number} */ value) => Math.sqrt(Math.min(1, Math.abs(value) / peak));
  const colour = (/** @type {number} */ value) => stage.colours[value < 0 ? "negative" : "neighbour"];

  const now = before.map((value, node) => value + share ** 3 * (after[node] - value));
  const nodes = [...now.keys()].filter((node) => strength(now[node]) > 0.1);
  const glow = marksOn(nodes, stage, (node) => ({
    size: stage.size + 20 * strength(now[node]),
    colour: colour(now[node]),
    square: now[node] < 0,
    opacity: 0.6,
  }));

  const flow = graph.weight.map((weight, at) => weight * before[graph.source[at]]);
  const edges = [...flow.keys()]
    .filter((at) => strength(flow[at]) > 0.12)
    .sort((a, b) => Math.abs(flow[b]) - Math.abs(flow[a]))
    .slice(0, MOST_SPARKS);
  const sparks = edges.map((at) => ({
    at: alongLink(graph, at, stage, share, true),
    size: 3 + 6 * strength(flow[at]),
    colour: colour(flow[at]),
  }));
  const largest = (100 * largestElsewhere(after)).toPrecision(2);
  const effect =
    peak > 1e-9 ? `others move by up to ${Number(largest)}% of it` : "it leads no other sensor";
  const caption = `Step ${step + 1} after poking ${stage.names[pulse.source]}: ${effect}.`;
  return { edges, marks: [...glow, ...sparks], caption: [caption] };
}
