// What a selected sensor lights up: its neighbours, who leads it and whom it leads.

import { element } from "./dom.js";
import { marksOn, strongestFirst } from "./network.js";

const MOST_LIT = 12;
const MOST_NAMED = 3;

/** @type {(selected: number, graph: Graph, stage: Stage, directed: boolean) => Lit} */
export function highlight(selected, graph, stage, directed) {
  const [outgoing, incoming] = [graph.source, graph.target].map((ends) =>
    strongestFirst(graph, [...ends.keys()].filter((at) => ends[at] === selected)),
  );
  const either = strongestFirst(graph, [...outgoing, ...incoming]);
  const { neighbour, leader } = stage.colours;
  const groups = directed
    ? [
        { words: "Led by", edges: incoming, colour: leader, square: true, sign: "□" },
        { words: "Leads", edges: outgoing, colour: neighbour, sign: "○" },
      ]
    : [{ words: "Moves with", edges: either, colour: neighbour, sign: "○" }];

  /** @type {Lit} */
  const lit = { edges: [], marks: [], caption: [] };
  for (const { words, edges, colour, square, sign } of groups) {
    const strongest = edges.slice(0, MOST_LIT);
    const others = strongest.map((at) => graph.source[at] + graph.target[at] - selected);
    const named = others.slice(0, directed ? 1 : MOST_NAMED).map((node) => stage.names[node]);
    const more = edges.length > named.length ? ` and ${edges.length - named.length} more` : "";
    lit.edges.push(...strongest);
    lit.marks.push(
      ...marksOn(others, stage, () => ({ colour, square, size: stage.size + 5, outline: 1.8 })),
    );
    lit.caption.push(
      element("b", { style: `color: ${colour}` }, `${sign} ${words} `),
      `${named.join(", ") || "none"}${more}. `,
    );
  }
  return lit;
}

// Each sensor's share in the fill that was clicked.
/** @type {(stage: Stage, shares: Float32Array) => Mark[]} */
export function sourceMarks(stage, shares) {
  const nodes = [...shares.keys()].filter((node) => shares[node] > 0.03);
  return marksOn(nodes, stage, (node) => ({
    colour: stage.colours.selected,
    opacity: 0.45,
    size: stage.size + 20 * Math.sqrt(shares[node]),
  }));
}
