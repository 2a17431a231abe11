// A pen that writes SVG, with as much of a canvas's interface as the painters use.

const NAMESPACE = "http://www.w3.org/2000/svg";

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (string | Node)[]) => SVGElement} */
export function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS(NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

const brief = (/** @type {number[]} */ ...values) => values.map((each) => +each.toFixed(2)).join();

export class SvgPen {
  root = svgElement("g", {});
  fillStyle = "black";
  strokeStyle = "black";
  lineWidth = 1;
  globalAlpha = 1;
  #parent = this.root;
  #path = "";
  #dash = "";
  #clips = 0;

  beginPath() {
    this.#path = "";
  }

  /** @param {Point} point */
  moveTo(...point) {
    this.#add("M", point);
  }

  /** @param {Point} point */
  lineTo(...point) {
    this.#add("L", point);
  }

  /** @param {number[]} points */
  quadraticCurveTo(...points) {
    this.#add("Q", points);
  }

  /** Always a whole circle. @param {number} x @param {number} y @param {number} radius */
  arc(x, y, radius) {
    this.#add("M", [x + radius, y]);
    for (const end of [x - radius, x + radius]) this.#add("A", [radius, radius, 0, 1, 0, end, y]);
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) {
    this.#add("M", [x, y, x + width, y, x + width, y + height, x, y + height], "Z");
  }

  /** @param {number[]} lengths */
  setLineDash(lengths) {
    this.#dash = brief(...lengths);
  }

  fill() {
    this.#draw("fill", this.fillStyle, {});
  }

  stroke() {
    const look = { "stroke-width": this.lineWidth, "stroke-dasharray": this.#dash || "none" };
    this.#draw("stroke", this.strokeStyle, { fill: "none", ...look });
  }

  // The painters save only to clip, and never twice.
  save() {}

  clip() {
    const id = `pen-clip-${++this.#clips}`;
    this.#parent = svgElement("g", { "clip-path": `url(#${id})` });
    const outline = svgElement("clipPath", { id }, svgElement("path", { d: this.#path }));
    this.root.append(outline, this.#parent);
  }

  restore() {
    this.#parent = this.root;
  }

  // As on a canvas, a point that is not a number is passed over.
  /** @param {string} move @param {number[]} values */
  #add(move, values, end = "") {
    if (values.every(Number.isFinite))
      this.#path += `${this.#path ? move : "M"}${brief(...values)}${end}`;
  }

  // SVG 1.1, which slide programs read, has no rgba().
  /** @param {string} part @param {string} colour @param {Record<string, string | number>} look */
  #draw(part, colour, look) {
    if (!this.#path) return;
    const [, channels, alpha = 1] = colour.match(/^rgba\((.*),(.*)\)$/) ?? [];
    const paint = {
      [part]: channels ? `rgb(${channels})` : colour,
      [`${part}-opacity`]: this.globalAlpha * Number(alpha),
    };
    this.#parent.append(svgElement("path", { d: this.#path, ...look, ...paint }));
  }
}
