// Hold a click on a download until the server has made its file. The report of the click takes
// every input's value along, so the file has what was typed, with or without Enter.

/** @typedef {{table: string, answered: number, made: string[]}} Downloads */

let clicks = 0;
let table = "";
let passing = false;
let report = () => {};
/** @type {Set<string>} */
const held = new Set();

addEventListener("input", () => held.clear(), true);
addEventListener(
  "click",
  (event) => {
    const button = /** @type {Element} */ (event.target).closest("button:enabled");
    const holder = button?.closest("[class*=st-key-download-]");
    const key = holder?.className.match(/st-key-(download-\w+)/)?.[1];
    if (passing || !key) return;
    event.stopPropagation();
    held.add(key);
    clicks++;
    report();
  },
  true,
);

/** @param {{data: Downloads, setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ data, setStateValue }) {
  report = () => setStateValue("report", { number: clicks, buttons: [...held] });
  if (data.table !== table) held.clear();
  table = data.table;
  for (const key of data.answered === clicks ? data.made : []) {
    if (!held.delete(key)) continue;
    passing = true;
    /** @type {HTMLElement | null} */ (document.querySelector(`.st-key-${key} button`))?.click();
    passing = false;
  }
}
