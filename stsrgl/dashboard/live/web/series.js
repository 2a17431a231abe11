// The recovered series, and what a click or a drag on them means.

import { leftToPlotly, paintBackdrop } from "./backdrop.js";
import { changed, element, press } from "./dom.js";
import { faultShapes } from "./faults.js";
import { cursor, notice, plot, rangeOf, stretch } from "./plots.js";

/** @type {Record<string, string>} */
const DRAGGING = {
  select: "Drag to knock out a stretch and watch it come back.",
  zoom: "Drag to zoom in.",
};

/** @param {View} view */
export function drawSeries(view) {
  const { picture, stage, dom } = view;
  const { fills } = view.frame;
  drawControls(view);
  if (!picture.series || fills === undefined) return;
  const moment = picture.field?.positions[view.time.at];
  const { window, cell } = view.wishes;
  const period = picture.periods?.[view.periods.at];
  const other = picture.periods?.[picture.against ?? -1];
  const looks = [moment, period, other, picture.faults, view.drag, view.size, window, cell, !fills && view.running];
  if (!changed(dom.series, picture.series, fills, ...looks)) return;
  dom.series.parentElement?.style.setProperty("--more-series", String(picture.sensors.length - 1));
  view.seriesTraces = [];
  const lacking = view.running ? "No fills yet." : "No fills from this run.";
  if (!fills) return plot(dom.series, stage, [], notice(lacking), events(view));

  // The band and the draws lie around the corrected fills.
  const belongs = (/** @type {Spec} */ { meta }) => !view.uncorrected || !/band|draw/.test(meta.role);
  view.seriesTraces = picture.series.traces.filter(belongs).map((trace) => ({
    ...trace,
    y: fills[trace.meta.panel][trace.meta.role] ?? trace.y,
  }));
  const layout = structuredClone(picture.series.layout);
  // Plotly would move a date given in milliseconds into the visitor's time zone.
  const onAxis = (/** @type {number} */ x) =>
    layout.xaxis.type === "date" ? new Date(x).toISOString() : x;
  layout.xaxis.range = window ? [...window] : picture.series.extent.map(onAxis);
  const marked = [moment, cell && view.cellPosition].filter((x) => x !== undefined && x !== null);
  const narrow = dom.series.clientWidth < 640;
  if (narrow) layout.legend = { ...layout.legend, x: 0, xanchor: "left", y: -0.2, yanchor: "top" };
  Object.assign(layout, {
    margin: { l: 36, r: 6, t: 24, b: 22 },
    dragmode: view.drag ?? false,
    selectdirection: "h",
    selections: [],
    shapes: [
      ...marked.map((x) => cursor(onAxis(x), stage)),
      ...[period, other].flatMap((each) => (each ? stretch(each.span.map(onAxis), stage) : [])),
      ...faultShapes(view, onAxis),
    ],
  });
  const traces = view.seriesTraces.flatMap((trace) => leftToPlotly(trace, onAxis));
  plot(dom.series, stage, traces, layout, events(view));
}

/** @param {View} view */
function drawControls(view) {
  const { picture, stage, dom, wishes } = view;
  if (changed(dom.addSensor, stage)) {
    dom.addSensor.replaceChildren(
      new Option("Add a sensor", ""),
      ...stage.labels.map((label, node) => new Option(label, String(node))),
    );
  }
  if (changed(dom.chips, picture.sensors.join(), stage)) {
    const chip = (/** @type {number} */ node) =>
      element(
        "button",
        { title: `Close ${stage.labels[node]}`, onclick: () => view.closeSeries(node) },
        `× ${stage.names[node]}`,
      );
    dom.chips.replaceChildren(...(picture.sensors.length > 1 ? picture.sensors.map(chip) : []));
  }
  press(dom.drag, view.drag);
  dom.restore.hidden = !picture.knockedOut;
  dom.wholeSeries.hidden = !wishes.window;
  dom.draw.hidden = !picture.uncertain;
  dom.draw.disabled = view.status.state !== "done" || Boolean(view.uncorrected);
  dom.correction.hidden = !picture.uncorrected || Boolean(picture.field);
  dom.correction.ariaPressed = String(view.correcting);

  const dragging = view.drag ? DRAGGING[view.drag] : "";
  const clicking =
    picture.uncertain && !view.isSaved ? " Click a blue fill to see what it leaned on." : "";
  let note = `${view.isSaved ? "" : (picture.series?.thinned ?? "")} ${dragging}${clicking}`;
  if (view.uncorrected) note = "These are the linear model's fills, without the learned correction.";
  if (wishes.cell) {
    note = picture.uncertain
      ? (picture.sources?.text ?? "Tracing that fill…")
      : "This method cannot say what a fill leaned on. The default method can.";
  }
  dom.seriesNote.textContent = note;
}

/** @param {View} view */
function events(view) {
  const sensorOf = (/** @type {number} */ panel) => view.picture.sensors[panel];
  return {
    afterplot: () => paintBackdrop(view.dom.backdrop, view.dom.series, view.seriesTraces),
    click(/** @type {{points: Spec[]}} */ { points: [point] }) {
      if (view.isSaved) return;
      // A fill often lies under its hidden truth, so take the fill at the same time.
      const { panel } = point.data.meta;
      const fills = view.picture.series?.traces.find(
        ({ meta }) => meta.panel === panel && meta.role === "fill",
      );
      const x = point.data.x[point.pointIndex];
      view.cellPosition = typeof x === "string" ? Date.parse(x) : x;
      const row = fills?.customdata[fills.x.indexOf(view.cellPosition)];
      view.wish({ cell: row === undefined ? null : [row, sensorOf(panel)] });
    },
    selected(/** @type {{range?: Record<string, unknown[]>} | undefined} */ selection) {
      if (!selection?.range) return;
      const axis = Object.keys(selection.range).find((name) => name.startsWith("y"));
      view.link.command("knock out", {
        stage: view.picture.stageKey,
        sensor: sensorOf(Number(axis?.slice(1) || 1) - 1),
        window: selection.range.x,
      });
      view.redrawAll();
    },
    doubleclick: () => view.wish({ window: null }),
    relayout(/** @type {Spec} */ change) {
      const window = rangeOf(change, "xaxis");
      if (window) view.wish({ window });
    },
  };
}
