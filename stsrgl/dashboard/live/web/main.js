// The entry point: Streamlit calls `show` with every reply from the server.

import { element, load } from "./dom.js";
import { loadPlotly } from "./plots.js";
import { connectSaving } from "./save.js";
import { View } from "./view.js";

/** @typedef {{parentElement: HTMLElement, data: Uint8Array, setStateValue: Function}} Component */

const markup = fetch(new URL("view.html", import.meta.url)).then((response) => response.text());
const styled = load("link", { rel: "stylesheet", href: new URL("view.css", import.meta.url) });
const views = /** @type {WeakMap<HTMLElement, View>} */ (new WeakMap());

/** @type {(component: Component, plotlyFolder: URL) => Promise<void>} */
export async function show({ parentElement, data, setStateValue }, plotlyFolder) {
  const [innerHTML] = await Promise.all([markup, styled, loadPlotly(plotlyFolder)]);
  if (!parentElement.isConnected) return;
  let view = views.get(parentElement);
  if (!view?.root.isConnected) {
    view = new View(parentElement.appendChild(element("div", { className: "live", innerHTML })));
    connectSaving(view);
    views.set(parentElement, view);
  }
  view.link.send = (ask) => setStateValue("ask", ask);
  view.receive(data);
}
