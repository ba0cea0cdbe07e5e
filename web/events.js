// How the parts of the page hear of the daemon and of each other. types.d.ts lists the events.

const bus = new EventTarget();

/** @type {<K extends keyof Events>(name: K, handler: (detail: Events[K]) => unknown) => void} */
export function on(name, handler) {
  bus.addEventListener(name, (event) => handler(/** @type {CustomEvent} */ (event).detail));
}

/** @type {<K extends keyof Events>(name: K, detail?: Events[K]) => void} */
export function emit(name, detail) {
  bus.dispatchEvent(new CustomEvent(name, { detail }));
}
