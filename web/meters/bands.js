// The gain in each third-octave band: a bar up for a gain, down for a loss, and its number.

import { html, setText } from '../dom.js';
import { clamp, fixed } from '../format.js';

const CENTRES = '160 200 250 315 400 500 630 800 1k 1.25k 1.6k 2k 2.5k 3.15k 4k 5k 6.3k 8k';
const TOP_DB = 30;

/** @type {(list: HTMLElement) => (gainsDb: number[] | null | undefined, withText: boolean) => void} */
export function createBands(list) {
  const bands = CENTRES.split(' ').map((hz) => {
    const bar = html('i');
    const number = html('b', {}, '–');
    const item = html('li', {}, html('span', { class: 'unseen' }, `${hz}Hz: `), number);
    item.append(
      html('span', { class: 'bar' }, bar),
      html('span', { class: 'hz', 'aria-hidden': true }, hz),
    );
    list.append(item);
    return { item, bar, number };
  });

  return (gainsDb, withText) =>
    bands.forEach(({ item, bar, number }, i) => {
      const db = gainsDb?.[i] ?? 0;
      bar.style.transform = `scaleY(${clamp(db / TOP_DB, -1, 1)})`;
      item.classList.toggle('loss', db < 0);
      if (withText) setText(number, gainsDb ? fixed(db) : '–');
    });
}
