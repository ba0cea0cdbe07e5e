// Dragging that a scroll cannot start.

const SLOP_PX = 8;

/**
 * A mouse acts at once. A finger must first move sideways, and further that way than up or down.
 * @param {HTMLElement | SVGElement} node
 * @param {(first: PointerEvent) => (event: PointerEvent) => void} start gives what handles moves
 */
export function onDrag(node, start) {
  /** @type {((event: PointerEvent) => void) | null} */
  let move = null;
  node.onpointerdown = (down) => {
    if (down.button !== 0 || move) return;
    move = down.pointerType === 'mouse' ? start(down) : null;
    move?.(down);
    node.setPointerCapture(down.pointerId);
    node.onpointermove = (event) => {
      if (event.pointerId !== down.pointerId) return;
      const across = Math.abs(event.clientX - down.clientX);
      const along = Math.abs(event.clientY - down.clientY);
      if (move) move(event);
      else if (across > SLOP_PX && across > 2 * along) move = start(event);
    };
  };
  node.addEventListener('lostpointercapture', () => (move = node.onpointermove = null));
  // Or the browser may yet turn the drag into a scroll, or into a fling that eats the next tap.
  node.addEventListener('touchmove', (event) => move && event.preventDefault());
}
