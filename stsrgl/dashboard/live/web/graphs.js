// The two large panels, in whichever view is chosen.

import { paint, wiped } from "./canvas.js";
import { changed, count, counted, element } from "./dom.js";
import { fieldAt } from "./field.js";
import { highlight, sourceMarks } from "./highlight.js";
import { edgesInView, marksOn } from "./network.js";
import { notice, plot, rangeOf, touch } from "./plots.js";
import { pulseAt } from "./pulse.js";

const GRAPH_TITLES = [
  ["Moving together", "undirected graph L, within a time step"],
  ["Who leads whom", "directed graph A, from one step to the next"],
];
/** @type {Record<string, string[][]>} */
const TITLES = {
  true: [
    ["True edges", "the L that made the data"],
    ["True arrows", "the A that made the data"],
  ],
  field: [
    ["With gaps", "what the method was given"],
    ["Recovered", "the same moment, filled"],
  ],
};

/** @param {View} view */
export function drawGraphs(view) {
  const { picture, frame, dom, stage } = view;
  const isField = picture.view === "field";
  const { graphs } = frame;
  if (graphs === undefined) return;
  const { selected, perNode, zoom, muted, size, wishes } = view;
  const looks = [stage, selected, perNode, zoom, muted, size, wishes.sensors.join()];
  [dom.left, dom.right].forEach((target, side) => {
    const title = dom.pair.querySelectorAll("h3")[side];
    const caption = dom.pair.querySelectorAll("figcaption")[side];
    const canvas = dom.pair.querySelectorAll("canvas")[side];
    const graph = isField ? picture.field : graphs[side];
    const moment = isField ? view.time.at : side && view.pulse.playing && view.pulse.at;
    const waiting = !graph && view.running;
    if (!changed(canvas, graph, moment, waiting, picture.view, picture.sources, ...looks)) return;

    const range = view.zoom ?? { x: stage.plane.xaxis.range, y: stage.plane.yaxis.range };
    const drawing = panel(view, graph, side);
    const onPlane = !drawing.layout;
    if (changed(target, drawing.traces, stage, view.zoom, view.size)) {
      plot(target, stage, drawing.traces, drawing.layout ?? plane(stage, range, side), events(view));
    }
    const wider = stage.size * (isField ? 1.9 : 1) + 9;
    const ring = () => ({ colour: stage.colours.selected, size: wider, outline: 2.5 });
    if (onPlane) {
      const marks = [...(drawing.marks ?? []), ...marksOn(view.wishes.sensors, stage, ring)];
      paint(canvas, stage, range, { ...drawing, marks });
    } else wiped(canvas);
    const [name, subtitle] = (TITLES[picture.view] ?? GRAPH_TITLES)[side];
    title.replaceChildren(name, element("small", {}, subtitle));
    caption.replaceChildren(...drawing.caption);
  });
}

// Traces for Plotly, strokes and marks for the canvas, a caption, and a layout unless it is the plane.
/** @type {(view: View, graph: Graph | Matrix | Field | null | undefined, side: number) => Drawing} */
function panel(view, graph, side) {
  const kind = view.picture.view;
  if (!graph) {
    const lacking =
      kind === "field"
        ? "The field appears once a run has filled the gaps."
        : `No ${side ? "" : "un"}directed graph ${view.running ? "yet" : "from this run"}.`;
    return { traces: [], layout: notice(lacking), caption: [] };
  }
  if ("levels" in graph) return matrix(graph, side);
  if ("cells" in graph) return fieldAt(view.time.at, graph, view.stage, side === 1);
  return network(view, graph, side === 1);
}

/** @type {(stage: Stage, range: Box, side: number) => Spec} */
function plane(stage, range, side) {
  return {
    ...stage.plane,
    xaxis: { ...stage.plane.xaxis, range: [...range.x] },
    yaxis: { ...stage.plane.yaxis, range: [...range.y] },
    margin: { ...stage.plane.margin, autoexpand: false },
    dragmode: touch ? false : "zoom",
    showlegend: side === 0 && stage.dots.length > 1,
  };
}

/** @type {(view: View, graph: Graph, directed: boolean) => Drawing} */
function network(view, graph, directed) {
  const { stage, picture } = view;
  const shown = edgesInView(graph, stage, view);
  let lit = view.selected === null ? null : highlight(view.selected, graph, stage, directed);
  if (directed && view.pulse.playing && picture.pulse)
    lit = pulseAt(view.pulse.at, picture.pulse, graph, stage);
  const dots =
    directed && graph.self && stage.dots.length === 1 ? selfDependence(graph.self, stage) : [];
  const coloured = dots.length > 0;
  const sources =
    !directed && picture.sources?.shares ? sourceMarks(stage, picture.sources.shares) : [];
  return {
    traces: coloured ? stage.hollowDots : stage.dots,
    strokes: [
      { graph, edges: shown, directed, fade: lit ? 0.3 : 1 },
      { graph, edges: lit?.edges ?? [], directed, bold: true },
    ],
    marks: [...sources, ...dots, ...(lit?.marks ?? [])],
    caption: lit?.caption ?? legend(view, graph, shown, directed, coloured),
  };
}

/** @type {(weights: Float32Array, stage: Stage) => Mark[]} */
function selfDependence(weights, stage) {
  const [[, negative], [, none], [, positive]] = stage.selfDependence.colorscale;
  const nodes = [...weights.keys()];
  const tint = (/** @type {number} */ node) => ({
    colour: weights[node] < 0 ? negative : positive,
    opacity: Math.min(1, Math.abs(weights[node])),
    size: stage.size,
  });
  return [
    ...marksOn(nodes, stage, () => ({ colour: none, size: stage.size })),
    ...marksOn(nodes, stage, tint),
  ];
}

/** @type {(view: View, graph: Graph, shown: number[], directed: boolean, coloured: boolean) => Caption} */
function legend(view, graph, shown, directed, coloured) {
  const { strokes } = view.stage;
  const swatch = (/** @type {Stroke} */ { colour, dash }) =>
    element("span", {
      className: "swatch",
      style: `border-color: ${colour}; border-top-style: ${dash === "solid" ? dash : "dotted"}`,
    });
  const total = counted(graph.total, directed ? "arrow" : "edge");
  const hidden = graph.total - shown.length;
  const share = hidden ? `${count(shown.length)} of ` : graph.total > 1 ? "All " : "";
  const drawn = `${share}${total} drawn. `;
  if (graph.marks) {
    const toggles = graph.marks.map(({ stroke, text }) => {
      const [ariaPressed, onclick] = [!view.muted.has(stroke), () => view.mute(stroke)];
      const properties = { title: "Show or hide", ariaPressed, onclick };
      return element("button", properties, swatch(strokes[stroke]), text);
    });
    return [...toggles, hidden ? drawn : ""];
  }
  const negative = shown.find((at) => graph.weight[at] < 0);
  const key = negative === undefined ? [] : [swatch(strokes[graph.stroke[negative]]), "negative. "];
  const hint = touch ? "Tap a sensor." : "Click a sensor; drag to zoom.";
  return [drawn, ...key, coloured ? "Greener sensors follow their own past more." : hint];
}

/** @type {(matrix: Matrix, side: number) => Drawing} */
function matrix({ trace, layout, levels, unit, block }, side) {
  const size = trace.x.length;
  const z = Array.from(trace.y, (_, row) =>
    Array.from(levels.subarray(row * size, (row + 1) * size), (level) => level * unit),
  );
  const meaning = side ? "Each column's effect on each row." : "The weight of each pair.";
  const pooled = block > 1 ? ` A cell is the largest of ${block} × ${block}.` : "";
  const zoomable = {
    ...structuredClone(layout),
    uirevision: "matrix",
    dragmode: touch ? false : "zoom",
  };
  return { traces: [{ ...trace, z }], layout: zoomable, caption: [meaning + pooled] };
}

/** @param {View} view */
function events(view) {
  return {
    click: (/** @type {Click} */ { points: [point], event }) =>
      point.customdata !== undefined && view.select(Number(point.customdata), event.shiftKey),
    doubleclick: () => view.zoomTo(null),
    relayout(/** @type {Spec} */ change) {
      const [x, y] = [rangeOf(change, "xaxis"), rangeOf(change, "yaxis")];
      if (x && y && view.picture.view !== "matrix") view.zoomTo({ x, y });
    },
  };
}
