// Choose among a graph's packed edges, and find where they run.

const MOST_DRAWN = 1500;

// The positions in `graph` of the edges to draw: each node's strongest that reach into the window.
export function edgesInView(graph, stage, { perNode, zoom, muted }) {
  const inside = (node) =>
    stage.x[node] >= zoom.x[0] &&
    stage.x[node] <= zoom.x[1] &&
    stage.y[node] >= zoom.y[0] &&
    stage.y[node] <= zoom.y[1];
  const shown = [];
  for (
    let at = 0;
    at < graph.rank.length && graph.rank[at] <= perNode && shown.length < MOST_DRAWN;
    at++
  ) {
    if (muted.has(graph.stroke[at])) continue;
    if (!zoom || inside(graph.source[at]) || inside(graph.target[at])) shown.push(at);
  }
  return shown;
}

// The edges whose `end` ("source" or "target") is `node`, strongest first.
export function edgesAt(graph, end, node) {
  const found = [];
  graph[end].forEach((each, at) => each === node && found.push(at));
  return strongestFirst(graph, found);
}

export function strongestFirst(graph, edges) {
  return edges.sort((a, b) => Math.abs(graph.weight[b]) - Math.abs(graph.weight[a]));
}

export const placeOf = (node, stage) => [stage.x[node], stage.y[node]];

// The start, control and end point of an edge's curve.
export function bow(graph, at, stage, directed) {
  const [[x0, y0], [x1, y1]] = [placeOf(graph.source[at], stage), placeOf(graph.target[at], stage)];
  const bend = directed ? 2 * stage.bend : 0;
  return [
    [x0, y0],
    [(x0 + x1) / 2 - bend * (y1 - y0), (y0 + y1) / 2 + bend * (x1 - x0)],
    [x1, y1],
  ];
}

export function alongArrow(graph, at, stage, share) {
  const [start, control, end] = bow(graph, at, stage, true);
  return [0, 1].map(
    (axis) =>
      (1 - share) ** 2 * start[axis] +
      2 * share * (1 - share) * control[axis] +
      share ** 2 * end[axis],
  );
}

export function marksOn(nodes, stage, look) {
  return nodes.map((node) => ({ at: placeOf(node, stage), ...look(node) }));
}
