// The score tiles, each against the pinned run's if there is one.

import { changed, element } from "./dom.js";

/** @param {View} view */
export function drawScores({ dom, frame, picture }) {
  if (!frame.tiles || !changed(dom.scores, frame.tiles, JSON.stringify(picture.pin))) return;
  const tile = (/** @type {Tile} */ score) => {
    const pinned = picture.pin?.tiles.find(({ name }) => name === score.name);
    const made = element(
      "div",
      { className: "tile", title: score.definition },
      score.label,
      element("b", {}, score.text),
      score.unit && ` ${score.unit}`,
      element("small", {}, score.reading),
      pinned ? comparison(score, pinned) : "",
    );
    made.dataset.score = score.name;
    return made;
  };
  dom.scores.replaceChildren(...frame.tiles.map(tile));
}

/** @type {(score: Tile, pinned: Tile) => HTMLElement} */
function comparison(score, pinned) {
  if (score.text === pinned.text) return element("small", {}, "same as pinned");
  const direction = Math.sign(score.value - pinned.value);
  const className = ["worse", "", "better"][1 + direction * score.better];
  const text = `${direction > 0 ? "▲" : "▼"} from ${pinned.text}${className && `, ${className}`}`;
  return element("small", { className }, text);
}
