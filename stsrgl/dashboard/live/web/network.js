// Turn packed edges into a few SVG paths, one per stroke.

const MOST_DRAWN = 1500;

// The positions in `graph` of the edges to draw: each node's strongest that reach into the window.
export function edgesInView(graph, stage, { perNode, zoom, muted }) {
  const inside = (node) =>
    stage.x[node] >= zoom.x[0] && stage.x[node] <= zoom.x[1] && stage.y[node] >= zoom.y[0] && stage.y[node] <= zoom.y[1];
  const shown = [];
  for (let at = 0; at < graph.rank.length && graph.rank[at] <= perNode && shown.length < MOST_DRAWN; at++) {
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

// The start, control and end point of an edge's curve.
function curve(graph, at, stage, bend) {
  const [x0, y0] = [stage.x[graph.source[at]], stage.y[graph.source[at]]];
  const [x1, y1] = [stage.x[graph.target[at]], stage.y[graph.target[at]]];
  return [x0, y0, (x0 + x1) / 2 - 2 * bend * (y1 - y0), (y0 + y1) / 2 + 2 * bend * (x1 - x0), x1, y1];
}

export function alongArrow(graph, at, stage, share) {
  const [x0, y0, cx, cy, x1, y1] = curve(graph, at, stage, stage.bend);
  const mix = (a, b, c) => (1 - share) ** 2 * a + 2 * share * (1 - share) * b + share ** 2 * c;
  return [mix(x0, cx, x1), mix(y0, cy, y1)];
}

// `pixel` is a pixel's length in the plane, which keeps arrowheads one size at any zoom.
export function edgeShapes(graph, edges, stage, { directed, pixel, faded = false, bold = false }) {
  const lines = stage.strokes.map(() => "");
  const heads = stage.strokes.map(() => "");
  for (const at of edges) {
    const stroke = graph.stroke[at];
    const [x0, y0, cx, cy, x1, y1] = curve(graph, at, stage, directed ? stage.bend : 0);
    const reach = Math.hypot(x1 - cx, y1 - cy);
    const [head, rim] = [4 + 1.5 * stage.strokes[stroke].width + 2 * bold, stage.size / 2];
    if (!directed || reach < 0.6 * (rim + head) * pixel) {
      lines[stroke] += `M${x0},${y0}Q${cx},${cy} ${x1},${y1}`;
      continue;
    }
    const [dx, dy] = [((x1 - cx) / reach) * pixel, ((y1 - cy) / reach) * pixel];
    const point = (back, aside) => `${x1 - back * dx - aside * dy},${y1 - back * dy + aside * dx}`;
    lines[stroke] += `M${x0},${y0}Q${cx},${cy} ${point(rim + 0.8 * head, 0)}`;
    heads[stroke] += `M${point(rim, 0)}L${point(rim + head, 0.4 * head)}L${point(rim + head, -0.4 * head)}Z`;
  }
  return stage.strokes.flatMap(({ colour, width, opacity, dash }, stroke) => {
    const common = { type: "path", layer: "below", opacity: bold ? 1 : faded ? 0.22 * opacity : opacity };
    return [
      { ...common, path: lines[stroke], line: { color: colour, width: width + 0.8 * bold, dash } },
      { ...common, path: heads[stroke], line: { width: 0 }, fillcolor: colour, fillrule: "nonzero" },
    ].filter((shape) => shape.path);
  });
}

// A trace of dots on some nodes, on top of the others.
export function marksOn(nodes, stage, marker) {
  const [x, y] = [stage.x, stage.y].map((axis) => nodes.map((node) => axis[node]));
  return { x, y, mode: "markers", marker: { opacity: 1, line: { width: 0 }, ...marker }, hoverinfo: "skip", showlegend: false };
}
