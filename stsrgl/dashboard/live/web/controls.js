// The buttons and sliders around the picture: what they do, and what they show.

import { buttonsOf, press } from "./dom.js";

export const ALL_EDGES = 9; // the slider's last stop

/** @param {View} view */
export function connectControls(view) {
  const { dom, link } = view;
  dom.back.onclick = () => view.player.seek(view.player.at - 1);
  dom.forward.onclick = () => view.player.seek(view.player.at + 1);
  dom.play.onclick = () =>
    view.player.playing ? view.player.seek(view.player.at) : view.player.play();
  dom.scrub.oninput = () => view.player.seek(dom.scrub.valueAsNumber);
  // A study, such as the ranking, ends when its view is left.
  dom.stop.onclick = () => (view.running ? view.stop() : view.wish({ view: "learned" }));
  dom.restart.onclick = () => link.command("restart");
  dom.pin.onclick = () => link.command(view.picture.pin ? "unpin" : "pin");
  for (const each of buttonsOf(dom.views)) each.onclick = () => view.wish({ view: each.value });
  dom.deselect.onclick = () => view.selected !== null && view.select(view.selected, false);
  dom.unzoom.onclick = () => view.zoomTo(null);
  dom.poke.onclick = () => view.pulse.play();
  dom.perNode.oninput = () => view.setDensity(dom.perNode.valueAsNumber);
  dom.addSensor.onchange = () => {
    view.select(Number(dom.addSensor.value), true);
    dom.addSensor.value = "";
  };
  dom.restore.onclick = () => link.command("restore");
  dom.wholeSeries.onclick = () => view.wish({ window: null });
  dom.correction.onclick = () => view.switchCorrection();
  dom.draw.onclick = () => view.wish({ draw: view.wishes.draw + 1 });
  for (const each of buttonsOf(dom.drag)) each.onclick = () => view.setDrag(each.value);
}

/** @param {View} view */
export function drawStatus({ dom, status, received: picture, previewing, running, marks }) {
  dom.status.textContent =
    previewing && status.state === "running" ? `Showing a preview · ${status.text}` : status.text;
  dom.progress.style.width = `${100 * status.share}%`;
  dom.stop.hidden = !running && !picture?.studying;
  dom.restart.hidden = !["cancelled", "failed"].includes(status.state);
  dom.pin.hidden = dom.save.hidden = !picture;
  // The whole view needs every frame, and those that are not on show come last.
  dom.save.options[1].disabled = running || !Reflect.get(marks, "settled") || Boolean(picture?.awaited);
  dom.pin.disabled = running && !picture?.pin;
  dom.pin.textContent = picture?.pin ? "Unpin" : "Pin this run";
}

/** @param {View} view */
export function drawControls(view) {
  const { dom, picture, player, frame } = view;
  dom.scrub.max = String(Math.max(player.length - 1, 0));
  dom.scrub.valueAsNumber = player.at;
  dom.play.ariaLabel = player.playing ? "Pause" : "Play";
  dom.play.title = player !== view.iterations ? "Play over time" : "Replay the iterations";
  dom.play.disabled = dom.scrub.disabled = player.length < 2;
  dom.back.disabled = player.at === 0;
  dom.forward.disabled = player.at >= player.length - 1;
  const staged = frame.stage !== picture.frames.at(-1)?.stage ? ` · ${frame.stage}` : "";
  const iteration = view.previewing ? "Preview" : `Iteration ${frame.iteration}${staged}`;
  dom.position.textContent =
    picture.periods?.[player.at].label ?? picture.field?.times[player.at] ?? iteration;

  for (const each of buttonsOf(dom.views)) each.hidden = !picture.views.includes(each.value);
  press(dom.views, view.wishes.view);
  dom.deselect.hidden = view.selected === null;
  dom.unzoom.hidden = !view.zoom;
  dom.density.hidden = ["matrix", "field", "ranking"].includes(picture.view);
  dom.perNode.valueAsNumber = Math.min(view.perNode, ALL_EDGES);
  dom.perNodeText.textContent =
    view.perNode < ALL_EDGES ? `${view.perNode} per sensor` : "all edges";
  dom.poke.hidden = picture.view !== "learned";
  dom.poke.disabled = !picture.pulse;
  dom.poke.title = `Nudge ${view.selected === null ? "the strongest leader" : "the selected sensor"}, and watch the arrows carry it on`;
}
