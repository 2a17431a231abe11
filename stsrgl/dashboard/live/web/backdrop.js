// The series' dots and areas, on a canvas under the plot. Plotly is slow over each trace and dot.

import { repaint } from "./canvas.js";

// What Plotly still needs: legend entries, and an unseen line through the dots to hover and click.
/** @type {(trace: Spec, onAxis: (x: number) => number | string) => Spec[]} */
export function leftToPlotly(trace, onAxis) {
  if (trace.mode === "lines") return [{ ...trace, x: Array.from(trace.x, onAxis) }];
  const entry = trace.showlegend ? [{ ...trace, x: [null], y: [null], meta: {} }] : [];
  if (!trace.marker) return entry;
  const line = { width: 0, color: trace.marker.color };
  return [{ ...trace, x: Array.from(trace.x, onAxis), mode: "lines", line, showlegend: false }, ...entry];
}

/** @type {(canvas: HTMLCanvasElement, plot: Plot, traces: Spec[]) => void} */
export function paintBackdrop(canvas, plot, traces) {
  repaint(canvas, (pen) => paintTraces(pen, plot, traces));
}

/** @type {(pen: Pen, plot: Plot, traces: Spec[]) => void} */
function paintTraces(pen, plot, traces) {
  // Plotly has no public way to tell where its automatic margins put the axes. These private
  // fields are why pyproject.toml caps its version.
  const { data, _fullLayout: axes } = /** @type {{data: Spec[], _fullLayout?: any}} */ (plot);
  const muted = data.filter((each) => each.visible === "legendonly").map(({ name }) => name);
  for (const trace of traces) {
    if (trace.mode === "lines" || muted.includes(trace.name)) continue;
    const { xaxis: across, [trace.yaxis.replace("y", "yaxis")]: up } = axes;
    /** @type {Point[]} */
    const points = Array.from(trace.x, (time, at) => [
      across._offset + across.l2p(time),
      up._offset + up.l2p(trace.y[at]),
    ]);
    pen.save();
    pen.beginPath();
    pen.rect(across._offset, up._offset, across._length, up._length);
    pen.clip();
    pen.beginPath();
    if (trace.marker) paintDots(pen, points, trace.marker);
    else paintArea(pen, points, trace.fillcolor);
    pen.restore();
  }
}

/** @type {(pen: Pen, points: Point[], colour: string) => void} */
function paintArea(pen, points, colour) {
  for (const point of points) pen.lineTo(...point);
  pen.fillStyle = colour;
  pen.fill();
}

/** @type {(pen: Pen, points: Point[], marker: Spec) => void} */
function paintDots(pen, points, { size, symbol, color, line }) {
  for (const point of points) (symbol === "x" ? cross : circle)(pen, point, size / 2);
  pen.strokeStyle = pen.fillStyle = color;
  pen.lineWidth = line?.width ?? 1.8;
  if (symbol) pen.stroke();
  else pen.fill();
}

/** @type {(pen: Pen, at: Point, radius: number) => void} */
function circle(pen, [x, y], radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @type {(pen: Pen, at: Point, radius: number) => void} */
function cross(pen, [x, y], radius) {
  for (const side of [-radius, radius]) {
    pen.moveTo(x - side, y - radius);
    pen.lineTo(x + side, y + radius);
  }
}
