// Save one figure as SVG or PNG, or the whole view as one page that needs no server.

import { painterOf } from "./canvas.js";
import { element } from "./dom.js";
import { plotAsSvg, plotlySource } from "./plots.js";
import { SvgPen, svgElement } from "./svg.js";

const PNG_SCALE = 3;
const [MARGIN, LINE] = [10, 24];
const FONT = '"Source Sans", system-ui, sans-serif';
const IMPORT = /(?<=^import .* from ")\.\/(\w+\.js)/gm;
const THEME = /--st-[a-z-]+/g;

/** @param {View} view */
export function connectSaving(view) {
  const { dom } = view;
  dom.save.onchange = async () => {
    const [part, format] = dom.save.value.split(".");
    dom.save.value = "";
    if (format === "html") return download("stsrgl view.html", await wholePage(view));
    const plot = dom[/** @type {"left" | "right" | "series" | "curves"} */ (part)];
    const { title, svg } = await drawing(plot, part);
    download(`${title}.${format}`, format === "png" ? await asPng(svg) : svg);
  };
}

/** @type {(name: string, content: Blob) => void} */
function download(name, content) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The painted layer and the plot over it, on white, with a graph's title and legend.
/** @type {(plot: Plot, name: string) => Promise<{title: string, svg: Blob}>} */
async function drawing(plot, name) {
  const figure = /** @type {HTMLElement} */ (plot.closest("figure"));
  const [title = "", subtitle = ""] = [...(figure.querySelector("h3")?.childNodes ?? [])].map(
    (each) => each.textContent ?? "",
  );
  const [pen, canvas] = [new SvgPen(), figure.querySelector("canvas")];
  if (canvas) painterOf(canvas)?.(/** @type {any} */ (pen));
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  const top = MARGIN + (title ? LINE : 0);
  const key = [...figure.querySelectorAll("figcaption button")];
  const [width, height] = [size.width + 2 * MARGIN, size.height + top + (key.length ? LINE : MARGIN)];
  const entries = key.map((button) => {
    const { borderColor, borderTopStyle } = /** @type {HTMLElement} */ (button.firstChild).style;
    const line = svgElement("tspan", { fill: borderColor }, borderTopStyle === "solid" ? "━" : "┅");
    return svgElement("tspan", {}, line, ` ${button.textContent}\u2003`);
  });
  const heading = [
    svgElement("tspan", { "font-weight": 600, "font-size": 15 }, title),
    svgElement("tspan", { dx: 8 }, subtitle),
  ];
  const whole = svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT, "font-size": 13 },
    svgElement("rect", { width, height, fill: "white" }),
    svgElement("text", { x: MARGIN, y: MARGIN + 14, fill: "#333" }, ...heading),
    svgElement("svg", { x: MARGIN, y: top, ...size }, pen.root, await plotAsSvg(plot)),
    svgElement("text", { x: MARGIN, y: height - 8, fill: "#333" }, ...entries),
  );
  const text = new XMLSerializer().serializeToString(whole);
  return { title: title || name, svg: new Blob([text], { type: "image/svg+xml" }) };
}

/** @type {(svg: Blob) => Promise<Blob>} */
async function asPng(svg) {
  const image = Object.assign(new Image(), { src: await dataUrl(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

// These same modules, plotly.js and every part of the picture, each inside the page.
/** @type {(view: View) => Promise<Blob>} */
async function wholePage(view) {
  const { title, credit } = view.stage;
  const reply = view.link.wholeReply();
  const { wishes, selected, zoom, compared, correcting, perNode } = view;
  const [markup, style, plotly] = await Promise.all(
    ["view.html", "view.css", plotlySource].map(source),
  );
  const imports = await modulesFrom("saved.js", {});
  const look = getComputedStyle(view.root);
  const theme = [...new Set(style.match(THEME))].map((name) => `${name}: ${look.getPropertyValue(name)};`);
  const body = `${theme.join(" ")} margin: 16px 24px; font-family: ${FONT};
    background: var(--st-background-color); color: var(--st-text-color);`;
  const data = (/** @type {object} */ properties, /** @type {string} */ json) =>
    element("script", properties, json.replaceAll("<", "\\u003c"));
  const chosen = { wishes, selected, zoom, compared, correcting, perNode: Math.min(perNode, 99) };

  const page = document.implementation.createHTMLDocument(title);
  page.head.prepend(element("meta", { httpEquiv: "content-type", content: "text/html; charset=utf-8" }));
  page.head.append(
    element("meta", { name: "viewport", content: "width=device-width" }),
    element("link", { rel: "icon", href: "data:," }),
    element("style", {}, `body { ${body} } * { box-sizing: border-box; } ${style}`),
    data({ type: "importmap" }, JSON.stringify({ imports })),
  );
  page.body.append(
    element("p", {}, element("b", {}, title)),
    element("div", { className: "live saved", innerHTML: markup }),
    element("p", {}, element("small", {}, credit)),
    data({ type: "application/json", id: "reply" }, reply),
    data({ type: "application/json", id: "chosen" }, JSON.stringify(chosen)),
    element("script", { src: await scriptUrl(plotly) }),
    element("script", { type: "module" }, 'import "stsrgl/saved.js";'),
  );
  return new Blob(["<!doctype html>", page.documentElement.outerHTML], { type: "text/html" });
}

// A module at a data: address can import only by the names in an import map.
/** @type {(name: string, imports: Record<string, string>) => Promise<Record<string, string>>} */
async function modulesFrom(name, imports) {
  if (`stsrgl/${name}` in imports) return imports;
  const text = await source(name);
  imports[`stsrgl/${name}`] = await scriptUrl(text.replace(IMPORT, "stsrgl/$1"));
  for (const [, other] of text.matchAll(IMPORT)) await modulesFrom(other, imports);
  return imports;
}

/** @type {(name: string | URL) => Promise<string>} */
const source = async (name) => (await fetch(new URL(name, import.meta.url))).text();

const scriptUrl = (/** @type {string} */ text) =>
  dataUrl(new Blob([text], { type: "text/javascript;charset=utf-8" }));

/** @type {(content: Blob) => Promise<string>} */
function dataUrl(content) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(content);
  });
}
