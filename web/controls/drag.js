// Dragging that a scroll cannot start.

const SLOP_PX = 8;

/**
 * A mouse acts at once, and so does a finger on a child of the class "grip". Elsewhere a finger must
 * first move sideways, and further that way than up or down; or else be lifted where it landed.
 * @param {HTMLElement | SVGElement} node
 * @param {(first: PointerEvent) => (event: PointerEvent) => void} start gives what handles moves
 * @param {(event: PointerEvent) => void} [tap]
 */
export function onDrag(node, start, tap) {
  /** @type {((event: PointerEvent) => void) | null} */
  let move = null;
  node.onpointerdown = (down) => {
    if (down.button !== 0 || move) return;
    const gripped = down.target instanceof Element && down.target.matches('.grip');
    move = gripped || down.pointerType === 'mouse' ? start(down) : null;
    if (!gripped) move?.(down);
    node.setPointerCapture(down.pointerId);
    let still = true;
    node.onpointermove = (event) => {
      if (event.pointerId !== down.pointerId) return;
      const across = Math.abs(event.clientX - down.clientX);
      const along = Math.abs(event.clientY - down.clientY);
      still &&= Math.max(across, along) <= SLOP_PX;
      if (move) move(event);
      else if (across > SLOP_PX && across > 2 * along) move = start(event);
    };
    node.onpointerup = (up) => up.pointerId === down.pointerId && still && tap?.(up);
  };
  node.addEventListener('lostpointercapture', () => {
    move = node.onpointermove = node.onpointerup = null;
  });
  // Or the browser may yet turn the drag into a scroll, or into a fling that eats the next tap.
  for (const type of ['touchstart', 'touchmove'])
    node.addEventListener(type, (event) => move && event.preventDefault(), { passive: false });
}
