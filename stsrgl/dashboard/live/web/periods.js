// The graphs over time: the choices above them, and what each panel shows.

import { buttonsOf, changed, counted, press } from "./dom.js";

/** @param {View} view */
export function connectPeriods(view) {
  const { dom } = view;
  dom.steps.onchange = () => view.wish({ steps: Number(dom.steps.value), against: null });
  dom.against.onchange = () =>
    view.wish({ against: dom.against.value ? Number(dom.against.value) : null });
  for (const each of buttonsOf(dom.compared)) {
    each.onclick = () => {
      view.compared = Number(each.value);
      view.redraw();
    };
  }
}

/** @param {View} view */
export function drawPeriodControls(view) {
  const { dom, picture, wishes } = view;
  dom.periodBar.hidden = picture.view !== "periods" || !picture.windows;
  if (changed(dom.steps, picture.windows?.join())) {
    const option = (/** @type {number} */ steps) => new Option(counted(steps, "step"), `${steps}`);
    dom.steps.replaceChildren(...(picture.windows ?? []).map(option));
  }
  if (changed(dom.against, picture.periods)) {
    const options = (picture.periods ?? []).map(({ label }, at) => new Option(label, `${at}`));
    dom.against.replaceChildren(new Option("No other period", ""), ...options);
  }
  dom.steps.value = String(wishes.steps ?? picture.steps);
  dom.against.value = String(wishes.against ?? "");
  dom.compared.hidden = !picture.changes;
  press(dom.compared, String(view.compared));
  dom.verdict.textContent = picture.changes?.[view.periods.at][view.compared].text ?? "";
}

// One period's two graphs, or one graph in two periods.
/** @type {(view: View, side: number, titles: string[][]) => Subject} */
export function periodOn({ picture, periods: player, compared }, side, titles) {
  const { periods, changes, against = 0 } = picture;
  const which = changes ? compared : side;
  const period = periods?.[changes && side === 0 ? against : player.at];
  return {
    graph: period?.graphs[which],
    directed: which === 1,
    title: [titles[which][0], period?.label ?? ""],
    differing: changes?.[player.at][which].sides[side],
  };
}
