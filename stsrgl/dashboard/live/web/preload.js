// Load what the pages draw with, before there is anything to draw.

import { loadPlotly } from "./plots.js";

/** @type {(component: unknown, plotlyFolder: URL) => Promise<unknown>} */
export const show = (_, plotlyFolder) => Promise.all([loadPlotly(plotlyFolder), import("./main.js")]);
