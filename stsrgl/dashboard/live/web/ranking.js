// Which sensors matter: on the map, and as bars for the hardest to rebuild.

import { marksOn } from "./network.js";

/** @type {(ranking: Ranking, stage: Stage, asBars: boolean) => Drawing} */
export function rankingOf({ nodes, missed, hovers, scale, ticks, unranked }, stage, asBars) {
  const shared = { customdata: nodes, hovertext: hovers, hoverinfo: "text" };
  if (asBars) {
    const x = missed.slice(0, ticks.length);
    const bars = { type: "bar", orientation: "h", x, y: ticks, marker: { ...scale, color: x } };
    const layout = {
      xaxis: { tickformat: ".0%", rangemode: "tozero" },
      yaxis: { type: "category", autorange: "reversed", dtick: 1, ticklabelstandoff: 6 },
      margin: { t: 8, r: 16 },
      dragmode: false,
    };
    const caption = "The error with that sensor removed, as a share of that of its own median.";
    return { traces: [{ ...bars, ...shared }], layout, caption: [caption] };
  }
  const colorbar = { thickness: 8, outlinewidth: 0, len: 0.58, y: 0.3, x: 0.9, tickformat: ".0%" };
  const share = (/** @type {number} */ each) => (each - scale.cmin) / (scale.cmax - scale.cmin || 1);
  const size = missed.map((each) => stage.size * (1.1 + 1.2 * share(each)));
  const dots = {
    x: nodes.map((node) => stage.x[node]),
    y: nodes.map((node) => stage.y[node]),
    mode: "markers",
    marker: { ...scale, color: missed, size, colorbar, opacity: 1, line: { width: 0 } },
  };
  const ranked = new Set(nodes);
  const others = [...stage.x.keys()].filter((node) => !ranked.has(node));
  const ring = { colour: stage.colours.quiet, size: stage.size, outline: 1.2 };
  return {
    traces: [{ ...dots, ...shared }],
    marks: marksOn(others, stage, () => ring),
    caption: [`Large, dark sensors would be missed most.${unranked}`],
  };
}
