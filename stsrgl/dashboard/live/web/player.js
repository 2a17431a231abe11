// A position that can be played, paused, stepped and scrubbed. Null follows the last step.

export class Player {
  position = /** @type {number | null} */ (null);
  length = 0;
  #timer = 0;

  /** @param {number} milliseconds @param {() => void} redraw */
  constructor(milliseconds, redraw) {
    this.milliseconds = milliseconds;
    this.redraw = redraw;
  }

  get playing() {
    return this.#timer !== 0;
  }

  get at() {
    return Math.max(0, Math.min(this.position ?? Infinity, this.length - 1));
  }

  /** @param {number | null} position */
  seek(position) {
    this.pause();
    this.position = position === null || position >= this.length - 1 ? null : Math.max(position, 0);
    this.redraw();
  }

  play() {
    if (this.at === this.length - 1) this.position = 0;
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      if (this.at + 2 >= this.length) return this.seek(null);
      this.position = this.at + 1;
      this.redraw();
    }, this.milliseconds);
    this.redraw();
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }
}
