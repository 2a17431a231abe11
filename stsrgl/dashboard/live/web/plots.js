// Load plotly.js once, and draw with it.

import { load } from "./dom.js";

/** @typedef {Record<string, (event?: any) => unknown>} Events By name, less "plotly_". */
/** @type {typeof import("plotly.js")} */
let Plotly;
/** @type {Promise<unknown> | undefined} */
let loading;

/** @param {URL} folder */
export async function loadPlotly(folder) {
  loading ??= load("script", { src: new URL("plotly.min.js", folder) });
  await loading;
  Plotly = Reflect.get(window, "Plotly");
}

// A finger should scroll the page, unless a drag has been asked for.
export const touch = matchMedia("(pointer: coarse)").matches;

// `events` are attached at the first drawing, when the element becomes a plot.
/** @type {(target: Plot, stage: Stage, traces: Spec[], layout: Spec, events: Events) => void} */
export function plot(target, stage, traces, layout, events) {
  const isNew = !target.on;
  const size = { width: target.clientWidth, height: target.clientHeight };
  /** @type {Partial<import("plotly.js").Config>} */
  const config = {
    ...stage.config,
    responsive: false,
    displayModeBar: false,
    doubleClick: false,
    showTips: false,
  };
  Plotly.react(target, traces, { template: stage.template, ...size, ...layout }, config);
  if (!isNew) return;
  for (const [name, handler] of Object.entries(events))
    target.on(/** @type {any} */ (`plotly_${name}`), handler);
  events.afterplot?.();
}

export const purge = (/** @type {Plot} */ target) => Plotly.purge(target);

/** @type {(x: number | string, stage: Stage) => Spec} */
export function cursor(x, stage) {
  const line = { color: stage.colours.quiet, width: 1.2, dash: "dot" };
  return { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line };
}

/** @param {string} text */
export function notice(text) {
  const annotations = [{ text, showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 }];
  return { xaxis: { visible: false }, yaxis: { visible: false }, dragmode: false, annotations };
}

// The range that a relayout event gives an axis, if it gives one.
/** @type {(change: Spec, axis: string) => number[] | null} */
export function rangeOf(change, axis) {
  const range = [change[`${axis}.range[0]`], change[`${axis}.range[1]`]];
  return range.includes(undefined) ? null : range;
}
