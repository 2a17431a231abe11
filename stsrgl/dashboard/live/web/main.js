// The entry point: Streamlit calls `show` with every reply from the server.

import { element } from "./dom.js";
import { loadPlotly } from "./plots.js";
import { View } from "./view.js";

const markup = fetch(new URL("view.html", import.meta.url)).then((response) => response.text());
const styled = new Promise((onload) => {
  document.head.append(
    element("link", { rel: "stylesheet", href: new URL("view.css", import.meta.url), onload }),
  );
});
const views = new WeakMap();

export async function show({ parentElement, data, setStateValue }, plotlyFolder) {
  const [innerHTML] = await Promise.all([markup, styled, loadPlotly(plotlyFolder)]);
  if (!parentElement.isConnected) return;
  if (!views.get(parentElement)?.root.isConnected) {
    views.set(
      parentElement,
      new View(parentElement.appendChild(element("div", { className: "live", innerHTML }))),
    );
  }
  const view = views.get(parentElement);
  view.link.send = (ask) => setStateValue("ask", ask);
  view.receive(data);
}
