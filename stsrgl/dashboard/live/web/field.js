// One time step of the whole network: the readings with their gaps, or the recovered field.

import { count, counted } from "./dom.js";
import { marksOn } from "./network.js";

const GAP = 128;

/** @type {(step: number, field: Field, stage: Stage, recovered: boolean) => Drawing} */
export function fieldAt(step, field, stage, recovered) {
  const sensors = stage.x.length;
  const cells = field.cells.subarray(step * sensors, (step + 1) * sensors);
  const gaps = [...cells.keys()].filter((node) => cells[node] >= GAP);
  const nodes = [...cells.keys()].filter((node) => recovered || cells[node] < GAP);
  const values = nodes.map((node) => field.low + (cells[node] % GAP) * field.unit);
  const size = 1.9 * stage.size;
  const dots = {
    x: nodes.map((node) => stage.x[node]),
    y: nodes.map((node) => stage.y[node]),
    mode: "markers",
    marker: { ...field.scale, color: values, size, colorbar: field.colorbar },
    customdata: nodes,
    text: nodes.map((node) => stage.hoverLabels[node]),
    hovertemplate: "%{text}<br>about %{marker.color:.2~g}<extra></extra>",
  };
  const ring = { colour: stage.colours.quiet, size: size + 3, outline: 1.2 };
  const caption = recovered
    ? "Ringed values are fills."
    : `No reading at ${count(gaps.length)} of ${counted(sensors, "sensor")}. Press play.`;
  return { traces: [dots], marks: marksOn(gaps, stage, () => ring), caption: [caption] };
}
