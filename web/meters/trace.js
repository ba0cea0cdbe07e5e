// The MSE over time, under the power of the plain sum, with a mark at each change of setting.

import { clamp, fixed } from '../format.js';

const SPAN_MS = 30000;
const STEP_MS = 90;
const GAP_MS = 1000; // no line is drawn across a longer lack of readings
const MERGE_MS = 1500; // one drag leaves one mark
const AXIS_PX = 24;
const LABEL_PX = 15;

/** @typedef {{at: number, mse: number, sum: number}} Point */

export class Trace {
  /** @type {Point[][]} unbroken runs of readings */
  #runs = [];
  /** @type {{at: number, name: string, text: string}[]} newest first */
  #marks = [];
  #topDb = -20;
  #bottomDb = -60;
  #live = false;
  #canvas;
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    new ResizeObserver(([{ contentRect }]) => {
      canvas.width = contentRect.width * devicePixelRatio;
      canvas.height = contentRect.height * devicePixelRatio;
      this.draw();
    }).observe(canvas);
  }

  /** @type {(mseDb: number, sumDb: number) => boolean} whether the reading was kept */
  add(mse, sum) {
    const at = performance.now();
    const elapsed = at - (this.#runs.at(-1)?.at(-1)?.at ?? -Infinity);
    if (elapsed < STEP_MS) return false;
    this.#live = true;
    if (elapsed > GAP_MS) this.#runs.push([]);
    this.#runs.at(-1)?.push({ at, mse, sum });
    while (this.#runs[0][0].at < at - SPAN_MS) {
      this.#runs[0].shift();
      if (this.#runs[0].length === 0) this.#runs.shift();
    }
    return true;
  }

  /** Until the next reading. */
  blank() {
    this.#live = false;
    this.draw();
  }

  /** @type {(name: string, text: string) => void} */
  mark(name, text) {
    const at = performance.now();
    const keep = this.#marks.filter((old) => at - old.at < SPAN_MS);
    const replaces = keep[0]?.name === name && at - keep[0].at < MERGE_MS;
    this.#marks = [{ at, name, text }, ...keep.slice(replaces ? 1 : 0, 50)];
    this.#canvas.setAttribute('aria-label', `MSE over time. Last change: ${text}`);
  }

  draw() {
    const pen = this.#context;
    const width = this.#canvas.width / devicePixelRatio;
    const height = this.#canvas.height / devicePixelRatio;
    if (width === 0) return;
    const style = getComputedStyle(this.#canvas);
    const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
    const now = performance.now();
    this.#fitRange();
    const x = (/** @type {number} */ at) => (width - AXIS_PX) * (1 - (now - at) / SPAN_MS);
    const y = (/** @type {number} */ db) =>
      LABEL_PX +
      ((height - LABEL_PX - 5) * (this.#topDb - Math.max(db, this.#bottomDb))) /
        (this.#topDb - this.#bottomDb);

    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    if (!this.#live) return;
    pen.font = `${height > 150 ? 12 : 10}px ${style.fontFamily}`;
    pen.textAlign = 'right';
    pen.textBaseline = 'middle';
    pen.lineJoin = 'round';

    const stepDb = 10 * Math.ceil(20 / (y(this.#topDb - 10) - y(this.#topDb)));
    for (let db = this.#topDb; db >= this.#bottomDb; db -= stepDb) {
      pen.fillStyle = colour('well');
      pen.fillRect(0, Math.round(y(db)), width - AXIS_PX, 1);
      pen.fillStyle = colour('dim');
      pen.fillText(fixed(db), width, y(db));
    }

    for (const run of this.#runs) {
      const line = new Path2D();
      for (const { at, mse } of run) line.lineTo(x(at), y(mse));
      const removed = new Path2D(line);
      for (const { at, sum } of [...run].reverse()) removed.lineTo(x(at), y(sum));
      pen.fillStyle = colour('tint');
      pen.fill(removed);
      pen.strokeStyle = colour('accent');
      pen.lineWidth = 1.5;
      pen.stroke(line);
    }

    // Where labels would overlap, the newer one wins. One that the edge would cut is left out.
    pen.fillStyle = colour('warn');
    let free = width;
    for (const { at, text } of this.#marks) {
      pen.fillRect(x(at), x(at) < free ? 0 : LABEL_PX, 1, height);
      const left = x(at) - 3 - pen.measureText(text).width;
      if (x(at) >= free || left < 0) continue;
      pen.fillText(text, x(at) - 3, LABEL_PX / 2 + 1);
      free = left - 5;
    }
  }

  /** In steps of 10 dB, so that the axis seldom moves. */
  #fitRange() {
    const points = this.#runs.flat();
    if (points.length === 0) return;
    const most = Math.max(...points.map(({ mse, sum }) => Math.max(mse, sum)));
    const least = Math.min(...points.map(({ mse }) => mse));
    this.#topDb = 10 * Math.ceil(most / 10);
    const span = 10 * Math.ceil((this.#topDb - least) / 10);
    this.#bottomDb = this.#topDb - clamp(span, 20, 60);
  }
}
