// The series' dots, on a canvas over the plot: Plotly would make an SVG element of each one.

import { wiped } from "./canvas.js";

// Plotly keeps an unseen line through the dots, for hovering and clicking, and their legend entry.
export function withoutDots(trace) {
  if (trace.mode !== "markers") return [trace];
  const unseen = { ...trace, mode: "lines", line: { width: 0, color: trace.marker.color } };
  const entry = { ...trace, x: [null], y: [null], meta: {} };
  return [{ ...unseen, showlegend: false }, ...(trace.showlegend ? [entry] : [])];
}

export function paintDots(canvas, plot) {
  const pen = wiped(canvas);
  for (const { x, y, yaxis, marker, meta, visible } of plot.data) {
    if (!marker || !meta.role || visible === "legendonly") continue;
    const [across, up] = [plot._fullLayout.xaxis, plot._fullLayout[yaxis.replace("y", "yaxis")]];
    const radius = marker.size / 2;
    pen.save();
    pen.beginPath();
    pen.rect(across._offset, up._offset, across._length, up._length);
    pen.clip();
    pen.beginPath();
    x.forEach((time, at) => {
      const [left, top] = [across._offset + across.l2p(time), up._offset + up.l2p(y[at])];
      (marker.symbol === "x" ? cross : circle)(pen, left, top, radius);
    });
    pen.strokeStyle = pen.fillStyle = marker.color;
    pen.lineWidth = marker.line?.width ?? 1.8;
    if (marker.symbol) pen.stroke();
    else pen.fill();
    pen.restore();
  }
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
