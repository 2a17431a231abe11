// Choose among a graph's packed edges, and find where they run.

const MOST_DRAWN = 1500;

// The positions in `graph` of the edges to draw: each node's strongest that reach into the window.
/** @type {(graph: Graph, stage: Stage, view: View) => number[]} */
export function edgesInView(graph, stage, { perNode, zoom, muted }) {
  const inside = (/** @type {number} */ node) => {
    const [x, y] = placeOf(node, stage);
    return !zoom || (x >= zoom.x[0] && x <= zoom.x[1] && y >= zoom.y[0] && y <= zoom.y[1]);
  };
  const shown = [];
  for (const at of graph.rank.keys()) {
    if (graph.rank[at] > perNode || shown.length === MOST_DRAWN) break;
    if (muted.has(graph.stroke[at])) continue;
    if (inside(graph.source[at]) || inside(graph.target[at])) shown.push(at);
  }
  return shown;
}

/** @type {(graph: Graph, edges: number[]) => number[]} */
export function strongestFirst(graph, edges) {
  return edges.sort((a, b) => Math.abs(graph.weight[b]) - Math.abs(graph.weight[a]));
}

/** @type {(node: number, stage: Stage) => Point} */
const placeOf = (node, stage) => [stage.x[node], stage.y[node]];

// The start, control and end point of an edge's curve.
/** @type {(graph: Graph, at: number, stage: Stage, directed: boolean) => Point[]} */
export function bow(graph, at, stage, directed) {
  const [[x0, y0], [x1, y1]] = [placeOf(graph.source[at], stage), placeOf(graph.target[at], stage)];
  const bend = directed ? 2 * stage.bend : 0;
  return [
    [x0, y0],
    [(x0 + x1) / 2 - bend * (y1 - y0), (y0 + y1) / 2 + bend * (x1 - x0)],
    [x1, y1],
  ];
}

/** @type {(graph: Graph, at: number, stage: Stage, share: number, directed: boolean) => Point} */
export function alongLink(graph, at, stage, share, directed) {
  const [start, control, end] = bow(graph, at, stage, directed);
  const [a, b, c] = [(1 - share) ** 2, 2 * share * (1 - share), share ** 2];
  return [a * start[0] + b * control[0] + c * end[0], a * start[1] + b * control[1] + c * end[1]];
}

/** @type {(nodes: number[], stage: Stage, look: (node: number) => Look) => Mark[]} */
export function marksOn(nodes, stage, look) {
  return nodes.map((node) => ({ at: placeOf(node, stage), ...look(node) }));
}
