// Draw a figure from charts.py, and redraw it in place when it, its size or the theme changes.

import { changed, element, load } from "./dom.js";
import { loadPlotly, plotly, purge } from "./plots.js";

/** @typedef {{figure: string, config: Spec, event: "click" | "selected" | null}} Sent */
/** @typedef {{parentElement: HTMLElement, data: Sent, setTriggerValue: Function}} Component */

const styled = load("link", { rel: "stylesheet", href: new URL("chart.css", import.meta.url) });
const latest = /** @type {WeakMap<Element, Component>} */ (new WeakMap());
const FULL_SCREEN = {
  name: "fullScreen",
  title: "Full screen",
  icon: { width: 8, height: 8, path: "M0 0h3v1H1v2H0zM8 8H5V7h2V5h1z" },
  click: (/** @type {Plot} */ target) =>
    document.fullscreenElement ? document.exitFullscreen() : target.requestFullscreen(),
};

/** @type {(component: Component, plotlyFolder: URL) => Promise<void>} */
export async function show(component, plotlyFolder) {
  await Promise.all([styled, loadPlotly(plotlyFolder)]);
  const { parentElement } = component;
  if (!parentElement.isConnected) return;
  const target = /** @type {Plot} */ (parentElement.querySelector(".chart") ?? add(parentElement));
  latest.set(target, component);
  draw(target);
}

/** @param {HTMLElement} parent */
function add(parent) {
  const target = /** @type {Plot} */ (parent.appendChild(element("div", { className: "chart" })));
  const resizes = new ResizeObserver(() => {
    if (target.isConnected) return draw(target);
    resizes.disconnect();
    purge(target);
  });
  resizes.observe(target);
  target.addEventListener("transitionend", () => draw(target)); // see chart.css
  return target;
}

/** @type {(target: Plot, anew?: boolean) => void} */
function draw(target, anew = false) {
  const { figure, config, event } = /** @type {Component} */ (latest.get(target)).data;
  const { clientWidth: width, clientHeight: height } = target;
  const style = getComputedStyle(target);
  if (!width || !(changed(target, figure, width, height, style.color) || anew)) return;

  const { data, layout } = JSON.parse(figure);
  const bgcolor = style.getPropertyValue("--st-background-color");
  Object.assign(layout.template.layout, {
    font: { color: style.color },
    hoverlabel: { bgcolor, font: { color: style.color } },
  });
  const isNew = !target.on;
  const fixed = { responsive: false, showTips: false, modeBarButtonsToAdd: [FULL_SCREEN] };
  plotly().react(target, data, { ...layout, width, height }, { ...config, ...fixed });
  if (isNew && event)
    target.on(/** @type {any} */ (`plotly_${event}`), (what) => report(target, what));
}

/** @type {(target: Plot, what?: any) => void} */
function report(target, what) {
  const value = what?.range?.x ?? what?.points[0]?.customdata;
  if (value === undefined) return;
  latest.get(target)?.setTriggerValue("chosen", { value });
  if (what.range) setTimeout(() => draw(target, true)); // takes the box away
}
