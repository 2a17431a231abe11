// The convergence curves, with a cursor at the iteration on show.

import { changed } from "./dom.js";
import { cursor, notice, plot } from "./plots.js";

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
  const click = ({ points: [point] }) => {
    const at = view.picture.frames.findIndex((frame) => frame.iteration >= point.x);
    view.iterations.seek(at < 0 ? null : at);
  };
  plot(
    dom.curves,
    stage,
    traces,
    traces.length ? { ...structuredClone(layout), ...look } : notice("Solved in one step."),
    { click },
  );
}
