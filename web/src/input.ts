/** What the page must do for the studio's keys and touches. */

import { request } from "./studio";

/** With Ctrl, these are the studio's. The browser keeps its others. */
const SHORTCUTS = "dekglprzyf4";

/** kiss3d listens to the whole window, so it is told only of the keys that are not meant for a field of the page. */
export function routeKeys(canvas: HTMLCanvasElement): void {
  document.addEventListener("keydown", (event) => {
    if (event.target !== canvas && event.target !== document.body) return event.stopPropagation();
    const isShortcut = event.ctrlKey || event.metaKey;
    const isTheStudios = isShortcut ? event.target === canvas && SHORTCUTS.includes(event.key.toLowerCase()) : !/^(Tab|F[3-9]|F1\d)$/.test(event.key);
    // Ctrl+R would record, and most who press it in a browser mean to reload.
    if (isTheStudios && !(isShortcut && event.key === "r")) event.preventDefault();
    else event.stopPropagation();
  });
  // A key that comes up in another window is never heard of.
  const held = new Set<string>();
  window.addEventListener("keydown", ({ code }) => held.add(code));
  window.addEventListener("keyup", ({ code }) => held.delete(code));
  window.addEventListener("blur", () => held.forEach((code) => window.dispatchEvent(new KeyboardEvent("keyup", { code }))));
  canvas.addEventListener("pointerdown", (event) => {
    canvas.focus();
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  });
}

/** One finger acts as the mouse, and two pinch. kiss3d's own touches miss on a dense screen, so it gets none. */
export function routeTouches(canvas: HTMLCanvasElement): void {
  let spread = 0;
  const asMouse = (type: string, { clientX, clientY }: Touch) =>
    canvas.dispatchEvent(new PointerEvent(type, { clientX, clientY, pointerType: "mouse", button: 0 }));
  const onTouch = (event: TouchEvent) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    const [first, second] = event.touches;
    const changed = event.changedTouches[0];
    if (first && second) {
      const now = Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
      if (spread > 0 && now > 0) request({ type: "zoom", factor: now / spread });
      else asMouse("pointerup", first);
      spread = now;
    } else if (spread > 0) {
      spread = first ? spread : 0;
    } else if (changed) {
      asMouse("pointermove", changed);
      if (event.type !== "touchmove") asMouse(event.type === "touchstart" ? "pointerdown" : "pointerup", changed);
    }
  };
  for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"] as const) {
    canvas.addEventListener(type, onTouch, { capture: true, passive: false });
  }
}

/** A button that holds one of the rig's keys for as long as it is pressed. */
export function keyButton({ key, name }: { key: string; name: string }): HTMLButtonElement {
  const button = Object.assign(document.createElement("button"), { textContent: name, title: key });
  button.onpointerdown = () => request({ type: "key", key, isDown: true });
  button.onpointerup = button.onpointerleave = button.onpointercancel = () => request({ type: "key", key, isDown: false });
  button.oncontextmenu = (event) => event.preventDefault();
  return button;
}
