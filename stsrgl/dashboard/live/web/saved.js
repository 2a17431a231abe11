// The entry point of a saved page, which holds its one reply.

import { View } from "./view.js";

const held = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? "";

const view = new View(/** @type {HTMLElement} */ (document.querySelector(".live")));
view.receive(new TextEncoder().encode(held("reply")));
const { perNode, ...chosen } = JSON.parse(held("chosen"));
Object.assign(view, chosen, { drag: view.drag && "zoom", isSaved: true });
view.setDensity(perNode);
view.link.close();
