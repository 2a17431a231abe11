// The convergence curves, with a cursor at the iteration on show.

import { changed } from "./dom.js";
import { cursor, notice, plot } from "./plots.js";

/** @param {View} view */
export function drawCurves(view) {
  const { picture, stage, dom } = view;
  const iteration = picture.frames[view.iterations.at]?.iteration;
  if (!picture.curves || !changed(dom.curves, picture.curves, iteration, view.size)) return;
  const [traces, layout] = picture.curves;
  const look = {
    margin: { l: 44, r: 8, t: 16, b: 22 },
    dragmode: false,
    shapes: [cursor(iteration, stage)],
  };
  const click = (/** @type {Click} */ { points: [point] }) => {
    const at = view.picture.frames.findIndex((frame) => frame.iteration >= Number(point.x));
    view.iterations.seek(at < 0 ? null : at);
  };
  const shown = traces.length && { ...structuredClone(layout), ...look };
  plot(dom.curves, stage, traces, shown || notice("Solved in one step."), { click });
}
