// Load plotly.js once, and draw with it.

import { load } from "./dom.js";

/** @typedef {Record<string, (event?: any) => unknown>} Events By name, less "plotly_". */
/** @type {() => typeof import("plotly.js")} */
export const plotly = () => Reflect.get(window, "Plotly");
/** @type {Promise<unknown> | undefined} */
let loading;
export let plotlySource = "";

/** @param {URL} folder */
export function loadPlotly(folder) {
  plotlySource = new URL("plotly.min.js", folder).href;
  return (loading ??= load("script", { src: plotlySource }));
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
  plotly().react(target, traces, { template: stage.template, ...size, ...layout }, config);
  if (!isNew) return;
  for (const [name, handler] of Object.entries(events))
    target.on(/** @type {any} */ (`plotly_${name}`), handler);
  events.afterplot?.();
}

export const purge = (/** @type {Plot} */ target) => plotly().purge(target);

/** @type {(target: Plot) => Promise<Element>} */
export async function plotAsSvg(target) {
  const { clientWidth: width, clientHeight: height } = target;
  const url = await plotly().toImage(target, { format: "svg", width, height });
  const text = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

/** @type {(x: number | string, stage: Stage) => Spec} */
export function cursor(x, stage) {
  const line = { color: stage.colours.quiet, width: 1.2, dash: "dot" };
  return { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line };
}

/** @type {(ends: (number | string)[], stage: Stage) => Spec} */
export function stretch([x0, x1], stage) {
  const look = { fillcolor: stage.colours.selected, opacity: 0.18, line: { width: 0 } };
  return { type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, ...look };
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
