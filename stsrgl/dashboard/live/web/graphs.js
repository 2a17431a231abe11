// The two large panels, in whichever view is chosen.

import { changed, count, element } from "./dom.js";
import { fieldAt } from "./field.js";
import { highlight, sourceMarks } from "./highlight.js";
import { edgeShapes, edgesInView, marksOn } from "./network.js";
import { notice, plot, rangeOf, touch } from "./plots.js";
import { pulseAt } from "./pulse.js";

const GRAPH_TITLES = [
  ["Moving together", "undirected graph L, within a time step"],
  ["Who leads whom", "directed graph A, from one step to the next"],
];
const TITLES = {
  true: [["True edges", "the L that made the data"], ["True arrows", "the A that made the data"]],
  field: [["With gaps", "what the method was given"], ["Recovered", "the same moment, filled"]],
};

export function drawGraphs(view) {
  const { picture, frame, dom } = view;
  const isField = picture.view === "field";
  if (frame.graphs === undefined) return;
  [dom.left, dom.right].forEach((target, side) => {
    const graph = isField ? picture.field : frame.graphs[side];
    const moment = isField ? view.time.at : side && view.pulse.playing && view.pulse.at;
    const looks = [view.selected, view.perNode, view.zoom, view.muted, picture.sensors.join(), picture.sources];
    if (!changed(target, graph, moment, picture.view, view.stage, view.size, ...looks)) return;

    const { traces, layout, caption } = panel(view, target, graph, side);
    plot(target, view.stage, traces, layout, events(view));
    const [title, subtitle] = (TITLES[picture.view] ?? GRAPH_TITLES)[side];
    target.previousElementSibling.replaceChildren(title, element("small", {}, subtitle));
    target.nextElementSibling.replaceChildren(...caption);
  });
}

function panel(view, target, graph, side) {
  const { stage, picture } = view;
  if (!graph) {
    const lacking = side ? "No directed graph from this run." : "No undirected graph from this run.";
    return { traces: [], layout: notice(picture.view === "field" ? "The field appears once a run has filled the gaps." : lacking), caption: [] };
  }
  if (picture.view === "matrix") return matrix(graph, side);
  const zoom = view.zoom ?? { x: stage.plane.xaxis.range, y: stage.plane.yaxis.range };
  const pixel = Math.max((zoom.x[1] - zoom.x[0]) / target.clientWidth, (zoom.y[1] - zoom.y[0]) / target.clientHeight);
  const { traces, shapes = [], caption } = picture.view === "field" ? fieldAt(view.time.at, graph, stage, side === 1) : network(view, graph, side === 1, pixel);
  const open = marksOn(picture.sensors, stage, { symbol: "circle-open", color: stage.colours.selected, size: stage.size + 9, line: { width: 2.5 } });
  const layout = {
    ...stage.plane,
    xaxis: { ...stage.plane.xaxis, range: [...zoom.x] },
    yaxis: { ...stage.plane.yaxis, range: [...zoom.y] },
    dragmode: touch ? false : "zoom",
    showlegend: side === 0 && stage.dots.length > 1,
    shapes,
  };
  return { traces: [...stage.map, ...traces, open], layout, caption };
}

function network(view, graph, directed, pixel) {
  const { stage, picture } = view;
  const shown = edgesInView(graph, stage, view);
  let lit = view.selected === null ? null : highlight(view, graph, directed);
  if (directed && view.pulse.playing && picture.pulse) lit = pulseAt(view.pulse.at, picture.pulse, graph, stage);
  const coloured = directed && graph.self && stage.dots.length === 1;
  const dots = coloured ? [{ ...stage.dots[0], marker: { ...stage.dots[0].marker, ...stage.selfDependence, color: graph.self } }] : stage.dots;
  const sources = !directed && picture.sources?.shares ? [sourceMarks(stage, picture.sources.shares)] : [];
  return {
    traces: [...sources, ...dots, ...(lit?.traces ?? [])],
    shapes: [
      ...edgeShapes(graph, shown, stage, { directed, pixel, faded: lit !== null }),
      ...edgeShapes(graph, lit?.edges ?? [], stage, { directed, pixel, bold: true }),
    ],
    caption: lit?.caption ?? legend(view, graph, shown, directed, coloured),
  };
}

function legend(view, graph, shown, directed, coloured) {
  const { strokes } = view.stage;
  const swatch = ({ colour, dash }) => element("span", { className: "swatch", style: `border-color: ${colour}; border-top-style: ${dash === "solid" ? dash : "dotted"}` });
  const noun = directed ? "arrows" : "edges";
  const hidden = graph.total - shown.length;
  const words = [hidden ? `${count(shown.length)} of ${count(graph.total)} ${noun} drawn. ` : `All ${count(graph.total)} ${noun} drawn. `];
  if (graph.marks) {
    const toggle = ({ stroke, text }) =>
      element("button", { ariaPressed: !view.muted.has(stroke), title: "Show or hide", onclick: () => view.mute(stroke) }, swatch(strokes[stroke]), text);
    return [...graph.marks.map(toggle), hidden ? words[0] : ""];
  }
  const negative = shown.find((at) => graph.weight[at] < 0);
  if (negative !== undefined) words.push(swatch(strokes[graph.stroke[negative]]), "negative. ");
  return [...words, coloured ? "Greener sensors follow their own past more." : "Click a sensor; drag to zoom."];
}

function matrix({ trace, layout, levels, unit, block }, side) {
  const size = trace.x.length;
  const z = trace.y.map((_, row) => Array.from(levels.subarray(row * size, (row + 1) * size), (level) => level * unit));
  const meaning = side ? "Each column's effect on each row." : "The weight of each pair.";
  const pooled = block > 1 ? ` A cell is the largest of ${block} × ${block}.` : "";
  const zoomable = { ...structuredClone(layout), uirevision: "matrix", dragmode: touch ? false : "zoom" };
  return { traces: [{ ...trace, z }], layout: zoomable, caption: [meaning + pooled] };
}

function events(view) {
  return {
    click: ({ points: [point], event }) => point.customdata !== undefined && view.select(point.customdata, event.shiftKey),
    doubleclick: () => view.zoomTo(null),
    relayout(change) {
      const [x, y] = [rangeOf(change, "xaxis"), rangeOf(change, "yaxis")];
      if (x && y && view.picture.view !== "matrix") view.zoomTo({ x, y });
    },
  };
}
