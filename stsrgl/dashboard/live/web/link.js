// Talk to the server: keep the parts it has sent, and ask again until the picture is whole.
// wire.py describes the messages.

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>>} */
const ARRAYS = {
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};
const LOST_AFTER_MS = 4000;

/** @type {(value: any) => unknown} */
function revive(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.bdata !== undefined) {
    const text = atob(value.bdata);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new ARRAYS[value.dtype](bytes.buffer);
  }
  for (const key in value) value[key] = revive(value[key]);
  return value;
}

/** The inverse of `revive`, for JSON.stringify. @type {(key: string, value: any) => unknown} */
function pack(_, value) {
  const dtype = Object.keys(ARRAYS).find((name) => value instanceof ARRAYS[name]);
  if (!dtype) return value;
  const bytes = Array.from(new Uint8Array(value.buffer), (byte) => String.fromCharCode(byte));
  return { dtype, bdata: btoa(bytes.join("")) };
}

export class Link {
  #parts = new Map();
  #message = "";
  #closed = false;
  #number = Date.now();
  #commands = /** @type {{id: number, name: string}[]} */ ([]);
  #awaited = /** @type {number | null} */ (null);
  #timer = 0;
  /** Delivers an ask. It is set with each reply. @type {(ask: object) => void} */
  send = () => {};

  /** @param {() => object} wishes What the visitor wants to see. */
  constructor(wishes) {
    this.wishes = wishes;
  }

  // The message, with each part's key replaced by the part, or by undefined if it is yet to come.
  /** @param {Uint8Array} bytes */
  receive(bytes) {
    /** @type {{parts: Record<string, unknown>, message: Message}} */
    const { parts, message } = JSON.parse(new TextDecoder().decode(bytes));
    const fresh = Object.keys(parts).filter((key) => !this.#parts.has(key));
    for (const key of fresh) this.#parts.set(key, revive(parts[key]));

    this.#message = JSON.stringify(message);
    const used = new Map();
    let whole = true;
    const { picture } = message;
    for (const holder of [picture, picture.preview ?? {}, picture.uncorrected ?? {}, ...picture.frames]) {
      for (const [name, key] of Object.entries(holder)) {
        if (typeof key !== "string" || !/^@\w{12}$/.test(key)) continue;
        Object.assign(holder, { [name]: this.#parts.get(key) });
        if (this.#parts.has(key)) used.set(key, this.#parts.get(key));
        else whole = false;
      }
    }
    this.#parts = used;

    const upToDate = this.#awaited === null || message.number === this.#awaited;
    if (this.#commands[0]?.id === message.obeyed) this.#commands.shift();
    if (upToDate) {
      this.#awaited = null;
      const hurry = this.#commands.length || (!whole && message.askAgainIn === null);
      this.#askIn(hurry ? 50 : (message.askAgainIn ?? (fresh.length ? 100 : null)));
    }
    return { ...message, whole, upToDate };
  }

  // The last reply as it would be for a browser that has nothing yet.
  wholeReply() {
    const parts = Object.fromEntries(this.#parts);
    return JSON.stringify({ parts, message: JSON.parse(this.#message) }, pack);
  }

  /** @param {string} name @param {object} [details] */
  command(name, details) {
    this.#commands.push({ id: ++this.#number, name, ...details });
    this.ask();
  }

  // An `idle` ask has no visitor waiting for it, so its reply may bring frames that are not on show.
  ask(idle = false) {
    this.#awaited = ++this.#number;
    const have = [...this.#parts.keys()];
    this.send({
      number: this.#awaited,
      have,
      idle,
      command: this.#commands[0] ?? null,
      ...this.wishes(),
    });
    this.#askIn(LOST_AFTER_MS);
  }

  close() {
    this.#closed = true;
    this.#askIn(null);
  }

  /** @param {number | null} milliseconds */
  #askIn(milliseconds) {
    clearTimeout(this.#timer);
    if (milliseconds === null || this.#closed) return;
    this.#timer = setTimeout(() => this.ask(true), milliseconds);
  }
}
