// The series' dots and areas, on a canvas under the plot. Plotly is slow over each trace and dot.

import { wiped } from "./canvas.js";

// What Plotly still needs: legend entries, and an unseen line through the dots to hover and click.
export function leftToPlotly(trace) {
  if (trace.mode === "lines") return [trace];
  const entry = trace.showlegend ? [{ ...trace, x: [null], y: [null], meta: {} }] : [];
  if (!trace.marker) return entry;
  const line = { width: 0, color: trace.marker.color };
  return [{ ...trace, mode: "lines", line, showlegend: false }, ...entry];
}

export function paintBackdrop(canvas, plot, traces) {
  const pen = wiped(canvas);
  const muted = plot.data.filter((each) => each.visible === "legendonly").map(({ name }) => name);
  for (const trace of traces) {
    if (trace.mode === "lines" || muted.includes(trace.name)) continue;
    const { xaxis: across, [trace.yaxis.replace("y", "yaxis")]: up } = plot._fullLayout;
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

function paintArea(pen, points, colour) {
  for (const point of points) pen.lineTo(...point);
  pen.fillStyle = colour;
  pen.fill();
}

function paintDots(pen, points, { size, symbol, color, line }) {
  for (const point of points) (symbol === "x" ? cross : circle)(pen, ...point, size / 2);
  pen.strokeStyle = pen.fillStyle = color;
  pen.lineWidth = line?.width ?? 1.8;
  if (symbol) pen.stroke();
  else pen.fill();
}

function circle(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function cross(pen, x, y, radius) {
  for (const side of [-radius, radius]) {
    pen.moveTo(x - side, y - radius);
    pen.lineTo(x + side, y + radius);
  }
}
