// What a selected sensor lights up: its neighbours, who leads it and whom it leads.

import { element } from "./dom.js";
import { edgesAt, marksOn, strongestFirst } from "./network.js";

const MOST_LIT = 12;
const MOST_NAMED = 3;

export function highlight(view, graph, directed) {
  const { stage, selected } = view;
  const [outgoing, incoming] = ["source", "target"].map((end) => edgesAt(graph, end, selected));
  const { neighbour, leader } = stage.colours;
  const groups = directed
    ? [
        { words: "Led by", edges: incoming, colour: leader, square: true, sign: "□" },
        { words: "Leads", edges: outgoing, colour: neighbour, sign: "○" },
      ]
    : [
        {
          words: "Moves with",
          edges: strongestFirst(graph, [...outgoing, ...incoming]),
          colour: neighbour,
          sign: "○",
        },
      ];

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
export function sourceMarks(stage, shares) {
  const nodes = [...shares.keys()].filter((node) => shares[node] > 0.03);
  return marksOn(nodes, stage, (node) => ({
    colour: stage.colours.selected,
    opacity: 0.45,
    size: stage.size + 20 * Math.sqrt(shares[node]),
  }));
}
