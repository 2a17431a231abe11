// One live view's state: the picture on show, and what the visitor has chosen to see of it.

import { ALL_EDGES, connectControls, drawControls, drawStatus } from "./controls.js";
import { drawCurves } from "./curves.js";
import { drawFaults } from "./faults.js";
import { drawGraphs } from "./graphs.js";
import { connectLinks, drawPicked } from "./inspect.js";
import { Link } from "./link.js";
import { connectPeriods, drawPeriodControls } from "./periods.js";
import { Player } from "./player.js";
import { purge, touch } from "./plots.js";
import { TICKS_PER_STEP } from "./pulse.js";
import { drawScores } from "./scores.js";
import { drawSeries } from "./series.js";

const PANELS = [drawPeriodControls, drawGraphs, drawPicked, drawScores, drawFaults];
const CHARTS = [drawSeries, drawCurves];
const MOST_SERIES = 4;
/** @type {Wishes} */
const FIRST_WISHES = {
  stage: "",
  view: "learned",
  sensors: [],
  window: null,
  cell: null,
  draw: 0,
  steps: null,
  against: null,
};

// The opening example may be over before the page has loaded, or shared with an earlier visitor.
// So it is played from its first iteration, once per visit.
let mayOpen = !matchMedia("(prefers-reduced-motion)").matches;

export class View {
  received = /** @type {Picture | null} */ (null);
  status = { state: "waiting", text: "", share: 0, run: "" };
  marks = {}; // data- attributes, which say how far the drawing has come
  wishes = { ...FIRST_WISHES };
  selected = /** @type {number | null} */ (null);
  zoom = /** @type {Box | null} */ (null);
  drag = touch ? null : "select";
  seriesTraces = /** @type {Spec[]} */ ([]);
  cellPosition = 0;
  correcting = true;
  compared = 0; // which graph two periods are compared on
  picked = /** @type {Ends | null} */ (null);
  drawn = /** @type {(Drawn | null)[]} */ ([null, null]); // each panel's links, to find them again
  isSaved = false;
  muted = new Set();
  size = 0; // counts resizes, so that every plot sees one as a change
  #density = { plain: 3, marked: ALL_EDGES };
  #scheduled = false;
  #stopped = "";
  #whole = false;
  #opening = false; // held at the first iteration, until the others have arrived

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    const named = [...root.querySelectorAll("[data-is]")];
    /** @type {Dom} */
    this.dom = Object.fromEntries(named.map((each) => [each.getAttribute("data-is"), each]));
    this.link = new Link(() => ({
      ...this.wishes,
      frame: this.iterations.position,
      selected: this.selected,
    }));
    this.iterations = new Player(170, () => this.redraw());
    this.time = new Player(140, () => this.redraw());
    this.pulse = new Player(40, () => this.redraw());
    this.periods = new Player(600, () => this.redraw());
    this.time.position = this.periods.position = 0;
    for (const connect of [connectControls, connectPeriods, connectLinks]) connect(this);
    this.resizes = new ResizeObserver(() => (root.isConnected ? this.redrawAll() : this.#close()));
    this.resizes.observe(this.dom.left);
    this.resizes.observe(/** @type {Element} */ (this.dom.progress.parentElement));
  }

  get picture() {
    if (!this.received) throw new Error("No picture has arrived yet.");
    return this.received;
  }

  get stage() {
    return this.picture.stage;
  }

  get player() {
    if (this.received?.periods) return this.periods;
    return this.received?.field ? this.time : this.iterations;
  }

  get previewing() {
    return Boolean(this.received?.preview) && this.iterations.position === null;
  }

  // Whether the visitor has switched off a correction that would be on show.
  get uncorrected() {
    const { correcting, iterations, received } = this;
    return !correcting && iterations.position === null && !received?.field && received?.uncorrected;
  }

  get frame() {
    if (this.uncorrected) return this.uncorrected;
    return (this.previewing && this.picture.preview) || this.picture.frames[this.iterations.at];
  }

  get running() {
    return ["waiting", "running"].includes(this.status.state);
  }

  get #kind() {
    return ["marked", "pin"].includes(this.picture.view) ? "marked" : "plain";
  }

  get perNode() {
    return this.#density[this.#kind] < ALL_EDGES ? this.#density[this.#kind] : Infinity;
  }

  /** @param {Uint8Array} bytes */
  receive(bytes) {
    const { picture, status, upToDate, whole } = this.link.receive(bytes);
    if (this.#stopped === status.run && status.state === "running" && !upToDate) return;
    this.status = status;
    // Until the new run has something to show, the old picture stays.
    const ready = Boolean(picture.stage && (picture.preview || picture.frames.length));
    if (ready) this.#adopt(picture, upToDate);
    this.#whole = whole;
    this.marks = {
      state: status.state,
      stale: !ready,
      settled: whole && upToDate,
      run: this.received?.run ?? "",
    };
    this.redraw();
  }

  /** @param {Picture} picture @param {boolean} upToDate */
  #adopt(picture, upToDate) {
    const { stageKey: stage, sensors } = picture;
    if (stage !== this.wishes.stage) {
      this.wishes = { ...FIRST_WISHES, view: this.wishes.view, stage, sensors };
      this.selected = this.zoom = this.picked = null;
      this.time.position = this.periods.position = 0;
      this.#density.plain = picture.stage.x.length <= 20 ? ALL_EDGES : 3;
    }
    if (picture.run !== this.received?.run) {
      this.iterations.seek(null);
      this.pulse.seek(null);
    }
    if (mayOpen && picture.opening) [this.#opening, this.iterations.position] = [true, 0];
    mayOpen = false;
    if (upToDate) this.wishes.view = picture.view;
    if (upToDate && !picture.onFill) this.wishes.cell = null;
    this.received = picture;
    this.iterations.length = picture.frames.length;
    if (picture.field) this.time.length = picture.field.times.length;
    else this.time.pause();
    if (picture.periods) this.periods.length = picture.periods.length;
    else this.periods.pause();
    this.pulse.length = TICKS_PER_STEP * ((picture.pulse?.steps.length ?? 1) - 1);
  }

  /** @param {Partial<Wishes>} changes */
  wish(changes) {
    Object.assign(this.wishes, changes);
    Object.assign(this.root.dataset, Object.assign(this.marks, { settled: false }));
    this.link.ask();
    // Streamlit sends on a timer. Drawing after that lets the server work meanwhile.
    setTimeout(() => this.redraw());
  }

  stop() {
    this.#stopped = this.status.run;
    this.link.command("stop", { run: this.status.run });
    this.status = { ...this.status, state: "stopping", text: "Stopping" };
    this.redraw();
  }

  // A second click lets go. With `add`, the series that are open stay open.
  /** @param {number} node @param {boolean} add */
  select(node, add) {
    this.selected = this.selected === node && !add ? null : node;
    this.picked = null;
    if (this.isSaved) return this.redraw();
    const others = this.wishes.sensors.filter((each) => each !== node);
    const kept = add || others.length < this.wishes.sensors.length ? others : others.slice(1);
    this.pulse.seek(null);
    this.wish({ sensors: [node, ...kept].slice(0, MOST_SERIES), cell: null });
  }

  /** @param {number} node */
  closeSeries(node) {
    if (this.selected === node) this.selected = null;
    this.wish({ sensors: this.wishes.sensors.filter((each) => each !== node), cell: null });
  }

  /** @param {Ends | null} ends */
  pick(ends) {
    this.picked = this.picture.rules ? ends : null;
    this.redraw();
  }

  /** @param {Ends} ends @param {string} rule "forbid", "require", or "" for neither. */
  rule(ends, rule) {
    this.link.command("rule", { stage: this.picture.stageKey, ...ends, rule });
    this.pick(null);
  }

  /** @param {Box | null} zoom */
  zoomTo(zoom) {
    this.zoom = zoom;
    this.redraw();
  }

  /** @param {number} perNode */
  setDensity(perNode) {
    this.#density[this.#kind] = perNode;
    this.redraw();
  }

  /** @param {number} stroke */
  mute(stroke) {
    this.muted = new Set(this.muted);
    if (!this.muted.delete(stroke)) this.muted.add(stroke);
    this.redraw();
  }

  switchCorrection() {
    this.correcting = !this.correcting;
    this.iterations.seek(null);
  }

  /** @param {string} drag */
  setDrag(drag) {
    this.drag = drag;
    this.redraw();
  }

  redrawAll() {
    this.size++;
    this.redraw();
  }

  // However many things change, draw once per screen refresh.
  redraw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      if (this.root.isConnected) this.#draw();
    });
  }

  #draw() {
    drawStatus(this);
    this.dom.picture.style.visibility = this.received ? "" : "hidden";
    if (this.received) {
      drawControls(this);
      for (const draw of PANELS) draw(this);
      // A move shows in the graphs first. Plotly is slower, so its charts take the next refresh.
      const shown = this.root.dataset.run;
      if (shown && shown !== this.received.run && this.running) setTimeout(() => this.redraw());
      else for (const draw of CHARTS) draw(this);
    }
    if (this.#opening && this.#whole) {
      this.#opening = false;
      if (this.iterations.position === 0) this.iterations.play();
    }
    const moving = this.iterations.playing && { settled: false };
    Object.assign(this.root.dataset, this.marks, moving, { view: this.received?.view ?? "" });
  }

  #close() {
    this.resizes.disconnect();
    this.link.close();
    for (const player of [this.iterations, this.time, this.periods, this.pulse]) player.pause();
    [this.dom.left, this.dom.right, this.dom.series, this.dom.curves].forEach(purge);
  }
}
