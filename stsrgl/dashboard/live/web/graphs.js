// The two large panels, in whichever view is chosen.

import { paint, repaint } from "./canvas.js";
import { changed, count, counted, element } from "./dom.js";
import { fieldAt } from "./field.js";
import { highlight, sourceMarks } from "./highlight.js";
import { positionIn, REACH } from "./inspect.js";
import { alongLink, edgesInView, marksOn } from "./network.js";
import { periodOn } from "./periods.js";
import { notice, plot, rangeOf, touch } from "./plots.js";
import { pulseAt } from "./pulse.js";
import { rankingOf } from "./ranking.js";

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
  ranking: [
    ["Which sensors matter", "how badly the others rebuild each one"],
    ["Hardest to rebuild", "checked on hidden readings"],
  ],
};

/** @param {View} view */
export function drawGraphs(view) {
  const { picture, frame, dom, stage } = view;
  const isField = picture.view === "field";
  if (frame.graphs === undefined) return;
  const { selected, picked, perNode, zoom, muted, size, wishes } = view;
  const looks = [stage, selected, picked, perNode, zoom, muted, size, wishes.sensors.join()];
  [dom.left, dom.right].forEach((target, side) => {
    const title = dom.pair.querySelectorAll("h3")[side];
    const caption = dom.pair.querySelectorAll("figcaption")[side];
    const canvas = dom.pair.querySelectorAll("canvas")[side];
    const subject = subjectOn(view, side);
    const { graph, differing } = subject;
    const moment = isField ? view.time.at : side && view.pulse.playing && view.pulse.at;
    const waiting = !graph && (picture.awaited ?? view.running);
    const shown = [graph, differing, moment, waiting, picture.view, picture.sources, picture.rules];
    if (!changed(canvas, ...shown, ...looks)) return;

    const range = view.zoom ?? { x: stage.plane.xaxis.range, y: stage.plane.yaxis.range };
    const drawing = panel(view, subject, side);
    const onPlane = !drawing.layout;
    if (changed(target, drawing.traces, stage, view.zoom, view.size)) {
      plot(target, stage, drawing.traces, drawing.layout ?? plane(view, range, side), events(view, side));
    }
    const wider = stage.size * (isField ? 1.9 : 1) + 9;
    const ring = () => ({ colour: stage.colours.selected, size: wider, outline: 2.5 });
    if (onPlane) {
      const marks = [...(drawing.marks ?? []), ...marksOn(view.wishes.sensors, stage, ring)];
      paint(canvas, stage, range, { ...drawing, marks });
    } else repaint(canvas);
    view.drawn[side] = drawing.strokes ? { canvas, range, batches: drawing.strokes } : null;
    const [name, subtitle] = subject.title;
    title.replaceChildren(name, element("small", {}, subtitle));
    caption.replaceChildren(...drawing.caption);
  });
}

/** @type {(view: View, side: number) => Subject} */
function subjectOn(view, side) {
  const { picture, frame } = view;
  if (picture.view === "periods") return periodOn(view, side, GRAPH_TITLES);
  const whole = picture.view === "field" || picture.view === "ranking";
  return {
    graph: whole ? (picture.field ?? picture.ranking) : frame.graphs?.[side],
    directed: side === 1,
    title: (TITLES[picture.view] ?? GRAPH_TITLES)[side],
  };
}

// Traces for Plotly, strokes and marks for the canvas, a caption, and a layout unless it is the plane.
/** @type {(view: View, subject: Subject, side: number) => Drawing} */
function panel(view, { graph, directed, differing }, side) {
  if (!graph) {
    const lacking = ["field", "periods", "ranking"].includes(view.picture.view)
      ? "This appears once a run has finished."
      : `No ${side ? "" : "un"}directed graph ${view.running ? "yet" : "from this run"}.`;
    return { traces: [], layout: notice(view.picture.awaited ?? lacking), caption: [] };
  }
  if ("missed" in graph) return rankingOf(graph, view.stage, side === 1);
  if ("levels" in graph) return matrix(graph, side);
  if ("cells" in graph) return fieldAt(view.time.at, graph, view.stage, side === 1);
  return differing ? comparison(view, graph, differing, directed) : network(view, graph, directed);
}

// One period's graph, faint, under the links that differ from the other period's.
/** @type {(view: View, graph: Graph, differing: Graph, directed: boolean) => Drawing} */
function comparison(view, graph, differing, directed) {
  const marked = [...differing.stroke.keys()].filter((at) => !view.muted.has(differing.stroke[at]));
  const fade = differing.total ? 0.35 : 1;
  return {
    traces: view.stage.dots,
    strokes: [
      { graph, edges: edgesInView(graph, view.stage, view), directed, fade },
      { graph: differing, edges: marked, directed, bold: true },
    ],
    caption: differing.total
      ? legend(view, differing, [...differing.stroke.keys()], directed, false)
      : ["Short periods draw different links by chance alone."],
  };
}

/** @type {(view: View, range: Box, side: number) => Spec} */
function plane({ stage, picture }, range, side) {
  return {
    ...stage.plane,
    hoverdistance: REACH,
    xaxis: { ...stage.plane.xaxis, range: [...range.x] },
    yaxis: { ...stage.plane.yaxis, range: [...range.y] },
    margin: { ...stage.plane.margin, autoexpand: false },
    dragmode: touch ? false : "zoom",
    showlegend: side === 0 && stage.dots.length > 1 && picture.view !== "ranking",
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
  const rules = picture.rules?.[Number(directed)];
  const ruled = [...(rules?.weight.keys() ?? [])];
  const picked = view.picked?.directed === directed ? positionIn(graph, view.picked) : -1;
  return {
    traces: coloured ? stage.hollowDots : stage.dots,
    strokes: [
      { graph, edges: shown, directed, fade: lit || picked >= 0 ? 0.3 : 1 },
      { graph, edges: picked < 0 ? (lit?.edges ?? []) : [picked], directed, bold: true },
      ...(rules ? [{ graph: rules, edges: ruled, directed }] : []),
    ],
    marks: [...sources, ...dots, ...(rules ? ruleMarks(rules, stage, directed) : []), ...(lit?.marks ?? [])],
    caption: lit?.caption ?? legend(view, graph, shown, directed, coloured),
  };
}

// A green square on a required link, and a red one, hollow, where one is forbidden.
/** @type {(rules: Graph, stage: Stage, directed: boolean) => Mark[]} */
function ruleMarks(rules, stage, directed) {
  return Array.from(rules.weight, (rule, at) => ({
    at: alongLink(rules, at, stage, 0.5, directed),
    ...{ size: 7, square: true, outline: rule > 0 ? 0 : 1.6 },
    colour: stage.colours[rule > 0 ? "leader" : "negative"],
  }));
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
  const hint = touch ? "Tap a sensor." : "Click a sensor or a link; drag to zoom.";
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

/** @param {View} view @param {number} side */
function events(view, side) {
  return {
    click(/** @type {Click} */ { points: [point], event }) {
      if (point.customdata === undefined) return;
      const [source, target] = [view.selected, Number(point.customdata)];
      view.select(target, event.shiftKey);
      // Two sensors name a link, even one that is not drawn.
      if (event.shiftKey && source !== null && source !== target)
        view.pick({ source, target, directed: side === 1 });
    },
    doubleclick: () => view.zoomTo(null),
    relayout(/** @type {Spec} */ change) {
      const [x, y] = [rangeOf(change, "xaxis"), rangeOf(change, "yaxis")];
      if (x && y && view.picture.view !== "matrix") view.zoomTo({ x, y });
    },
  };
}
