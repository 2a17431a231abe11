// Paint the map, edges and marks under a Plotly plot, which would take many times longer over them.

import { bow } from "./network.js";

/** @typedef {(point: Point) => Point} ToScreen */
const USUAL_PIXELS_PER_NODE = 950;

/** @type {WeakMap<HTMLCanvasElement, (pen: Pen) => void>} */
const painters = new WeakMap();

// `range` is the part of the plane that the plot shows, centred and at one scale for both axes.
/** @type {(canvas: HTMLCanvasElement, range: Box) => ToScreen} */
export function screenOf({ clientWidth: width, clientHeight: height }, range) {
  const scale = Math.min(width / (range.x[1] - range.x[0]), height / (range.y[1] - range.y[0]));
  return ([x, y]) => [
    width / 2 + scale * (x - (range.x[0] + range.x[1]) / 2),
    height / 2 - scale * (y - (range.y[0] + range.y[1]) / 2),
  ];
}

/** @type {(canvas: HTMLCanvasElement, stage: Stage, range: Box, drawing: Drawing) => void} */
export function paint(canvas, stage, range, { strokes = [], marks = [] }) {
  const toScreen = screenOf(canvas, range);
  // Lines thicken on a projector and thin out in a crowd.
  const room = (canvas.clientWidth * canvas.clientHeight) / stage.x.length;
  const thickness = Math.min(Math.max(Math.sqrt(room / USUAL_PIXELS_PER_NODE), 0.4), 1.3);
  repaint(canvas, (pen) => {
    for (const layer of stage.map) paintOutlines(pen, toScreen, layer);
    for (const batch of strokes) paintEdges(pen, stage, toScreen, thickness, batch);
    pen.setLineDash([]);
    for (const mark of marks) paintMark(pen, toScreen(mark.at), mark);
  });
}

// Empty the canvas and paint in CSS pixels. The painter is kept, to paint a saved figure as well.
/** @type {(canvas: HTMLCanvasElement, painter?: (pen: Pen) => void) => void} */
export function repaint(canvas, painter = () => {}) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  painters.set(canvas, painter);
  painter(pen);
}

export const painterOf = (/** @type {HTMLCanvasElement} */ canvas) => painters.get(canvas);

// From a Plotly line trace, in which NaN lifts the pen.
/** @type {(pen: Pen, toScreen: ToScreen, trace: Spec) => void} */
function paintOutlines(pen, toScreen, { x, y, line, fill, fillcolor }) {
  pen.beginPath();
  for (const at of x.keys()) {
    const point = toScreen([x[at], y[at]]);
    if (Number.isFinite(x[at - 1])) pen.lineTo(...point);
    else pen.moveTo(...point);
  }
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [fillcolor, line.color, line.width];
  if (fill === "toself") pen.fill();
  pen.stroke();
}

/** @type {(pen: Pen, stage: Stage, toScreen: ToScreen, thickness: number, batch: Batch) => void} */
function paintEdges(pen, stage, toScreen, thickness, batch) {
  const { graph, edges, directed, fade = 1, bold = false } = batch;
  for (const at of edges.toReversed()) {
    const { colour, width, opacity, dash } = stage.strokes[graph.stroke[at]];
    const [start, control, end] = bow(graph, at, stage, directed).map(toScreen);
    const reach = Math.hypot(end[0] - control[0], end[1] - control[1]);
    const [dx, dy] = [(end[0] - control[0]) / reach, (end[1] - control[1]) / reach];
    /** @type {(back: number, aside: number) => Point} */
    const beforeEnd = (back, aside) => [
      end[0] - back * dx - aside * dy,
      end[1] - back * dy + aside * dx,
    ];
    const [head, rim] = [thickness * (4 + 1.5 * width) + (bold ? 2 : 0), stage.size / 2];
    const pointed = directed && reach > 0.6 * (rim + head);

    pen.strokeStyle = pen.fillStyle = colour;
    pen.globalAlpha = bold ? 1 : fade * opacity;
    pen.lineWidth = thickness * width + (bold ? 0.8 : 0);
    pen.setLineDash(dash === "solid" ? [] : dash.split(",").map(parseFloat));
    pen.beginPath();
    pen.moveTo(...start);
    if (directed)
      pen.quadraticCurveTo(...control, ...(pointed ? beforeEnd(rim + 0.8 * head, 0) : end));
    else pen.lineTo(...end);
    pen.stroke();
    if (!pointed) continue;
    pen.beginPath();
    pen.moveTo(...beforeEnd(rim, 0));
    pen.lineTo(...beforeEnd(rim + head, 0.4 * head));
    pen.lineTo(...beforeEnd(rim + head, -0.4 * head));
    pen.fill();
  }
}

// A disc or a square, filled unless it has an `outline` width.
/** @type {(pen: Pen, at: Point, look: Look) => void} */
function paintMark(pen, [x, y], { size, colour, opacity = 1, outline = 0, square = false }) {
  pen.strokeStyle = pen.fillStyle = colour;
  pen.globalAlpha = opacity;
  pen.lineWidth = outline;
  pen.beginPath();
  if (square) pen.rect(x - size / 2, y - size / 2, size, size);
  else pen.arc(x, y, size / 2, 0, 2 * Math.PI);
  if (outline) pen.stroke();
  else pen.fill();
}
