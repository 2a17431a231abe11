// The two large panels, in whichever view is chosen.

import { paint, wiped } from "./canvas.js";
import { changed, count, element } from "./dom.js";
import { fieldAt } from "./field.js";
import { highlight, sourceMarks } from "./highlight.js";
import { edgesInView, marksOn } from "./network.js";
import { notice, plot, rangeOf, touch } from "./plots.js";
import { pulseAt } from "./pulse.js";

const GRAPH_TITLES = [
  ["Moving together", "undirected graph L, within a time step"],
  ["Who leads whom", "directed graph A, from one step to the next"],
];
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

export function drawGraphs(view) {
  const { picture, frame, dom, stage } = view;
  const isField = picture.view === "field";
  if (frame.graphs === undefined) return;
  [dom.left, dom.right].forEach((target, side) => {
    const [title, canvas, caption] = ["h3", "canvas", "figcaption"].map((tag) =>
      target.closest("figure").querySelector(tag),
    );
    const graph = isField ? picture.field : frame.graphs[side];
    const moment = isField ? view.time.at : side && view.pulse.playing && view.pulse.at;
    const looks = [
      view.selected,
      view.perNode,
      view.zoom,
      view.muted,
      view.wishes.sensors.join(),
      picture.sources,
      !graph && view.running,
    ];
    if (!changed(canvas, graph, moment, picture.view, stage, view.size, ...looks)) return;

    const range = view.zoom ?? { x: stage.plane.xaxis.range, y: stage.plane.yaxis.range };
    const drawing = panel(view, graph, side);
    const onPlane = !drawing.layout;
    if (changed(target, drawing.traces, stage, view.zoom, view.size)) {
      plot(target, stage, drawing.traces, drawing.layout ?? plane(stage, range, side), events(view));
    }
    const ring = () => ({
      colour: stage.colours.selected,
      size: stage.size * (isField ? 1.9 : 1) + 9,
      outline: 2.5,
    });
    if (onPlane) {
      const marks = [...drawing.marks, ...marksOn(view.wishes.sensors, stage, ring)];
      paint(canvas, stage, range, { ...drawing, marks });
    } else wiped(canvas);
    const [name, subtitle] = (TITLES[picture.view] ?? GRAPH_TITLES)[side];
    title.replaceChildren(name, element("small", {}, subtitle));
    caption.replaceChildren(...drawing.caption);
  });
}

// Traces for Plotly, strokes and marks for the canvas, a caption, and a layout unless it is the plane.
function panel(view, graph, side) {
  const kind = view.picture.view;
  if (!graph) {
    const lacking =
      kind === "field"
        ? "The field appears once a run has filled the gaps."
        : `No ${side ? "" : "un"}directed graph ${view.running ? "yet" : "from this run"}.`;
    return { traces: [], layout: notice(lacking), caption: [] };
  }
  if (kind === "matrix") return matrix(graph, side);
  return kind === "field"
    ? fieldAt(view.time.at, graph, view.stage, side === 1)
    : network(view, graph, side === 1);
}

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

function network(view, graph, directed) {
  const { stage, picture } = view;
  const shown = edgesInView(graph, stage, view);
  let lit = view.selected === null ? null : highlight(view, graph, directed);
  if (directed && view.pulse.playing && picture.pulse)
    lit = pulseAt(view.pulse.at, picture.pulse, graph, stage);
  const coloured = directed && graph.self && stage.dots.length === 1;
  const sources =
    !directed && picture.sources?.shares ? sourceMarks(stage, picture.sources.shares) : [];
  const dots = coloured ? selfDependence(graph.self, stage) : [];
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

function selfDependence(weights, stage) {
  const [[, negative], [, none], [, positive]] = stage.selfDependence.colorscale;
  const nodes = [...weights.keys()];
  const tint = (node) => ({
    colour: weights[node] < 0 ? negative : positive,
    opacity: Math.min(1, Math.abs(weights[node])),
    size: stage.size,
  });
  return [
    ...marksOn(nodes, stage, () => ({ colour: none, size: stage.size })),
    ...marksOn(nodes, stage, tint),
  ];
}

function legend(view, graph, shown, directed, coloured) {
  const { strokes } = view.stage;
  const swatch = ({ colour, dash }) =>
    element("span", {
      className: "swatch",
      style: `border-color: ${colour}; border-top-style: ${dash === "solid" ? dash : "dotted"}`,
    });
  const noun = directed ? "arrows" : "edges";
  const hidden = graph.total - shown.length;
  const words = [
    hidden
      ? `${count(shown.length)} of ${count(graph.total)} ${noun} drawn. `
      : `All ${count(graph.total)} ${noun} drawn. `,
  ];
  if (graph.marks) {
    const toggle = ({ stroke, text }) =>
      element(
        "button",
        {
          ariaPressed: !view.muted.has(stroke),
          title: "Show or hide",
          onclick: () => view.mute(stroke),
        },
        swatch(strokes[stroke]),
        text,
      );
    return [...graph.marks.map(toggle), hidden ? words[0] : ""];
  }
  const negative = shown.find((at) => graph.weight[at] < 0);
  if (negative !== undefined) words.push(swatch(strokes[graph.stroke[negative]]), "negative. ");
  return [
    ...words,
    coloured
      ? "Greener sensors follow their own past more."
      : touch
        ? "Tap a sensor."
        : "Click a sensor; drag to zoom.",
  ];
}

function matrix({ trace, layout, levels, unit, block }, side) {
  const size = trace.x.length;
  const z = trace.y.map((_, row) =>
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

function events(view) {
  return {
    click: ({ points: [point], event }) =>
      point.customdata !== undefined && view.select(point.customdata, event.shiftKey),
    doubleclick: () => view.zoomTo(null),
    relayout(change) {
      const [x, y] = [rangeOf(change, "xaxis"), rangeOf(change, "yaxis")];
      if (x && y && view.picture.view !== "matrix") view.zoomTo({ x, y });
    },
  };
}
