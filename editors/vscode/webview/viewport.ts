/** Pan and zoom. The wheel scrolls, as it does in the editor; Ctrl with the wheel, or a pinch, zooms. */
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Box, Layout } from "./layout";

const MIN_READABLE_SCALE = 0.7;
const ZOOM_PER_WHEEL_PIXEL = 0.004;

export class Viewport {
  private readonly behaviour = zoom<Element, unknown>().scaleExtent([0.01, 4]).clickDistance(4);
  private readonly selection;

  constructor(
    private readonly canvas: Element,
    scene: Element,
  ) {
    this.behaviour
      .filter((event: MouseEvent) => (event.type === "wheel" ? isZooming(event) : !event.button))
      .wheelDelta((event: WheelEvent) => -event.deltaY * ZOOM_PER_WHEEL_PIXEL)
      .on("zoom", ({ transform }: D3ZoomEvent<Element, unknown>) => {
        scene.setAttribute("transform", transform.toString());
      });
    this.selection = select(canvas).call(this.behaviour);
    this.selection.on("wheel.scroll", (event: WheelEvent) => {
      if (isZooming(event)) return;
      const { k } = zoomTransform(canvas);
      this.behaviour.translateBy(this.selection, -event.deltaX / k, -event.deltaY / k);
    });
    this.stayCentred();
  }

  /** What is in the middle of the pane stays there when the pane's width changes. */
  private stayCentred(): void {
    let width = this.canvas.clientWidth;
    new ResizeObserver(() => {
      const { clientWidth } = this.canvas;
      // A hidden pane has no width.
      if (!clientWidth) return;
      const shift = width ? (clientWidth - width) / 2 : 0;
      this.behaviour.translateBy(this.selection, shift / zoomTransform(this.canvas).k, 0);
      width = clientWidth;
    }).observe(this.canvas);
  }

  zoomBy(factor: number): void {
    this.behaviour.scaleBy(this.selection, factor);
  }

  fit(layout: Layout): void {
    this.show(layout.width / 2, this.fittingScale(layout));
  }

  /** Shows the whole graph if it is readable so, and otherwise its entry. */
  open(layout: Layout): void {
    const [entry] = layout.blocks;
    if (!entry || this.fittingScale(layout) >= MIN_READABLE_SCALE) this.fit(layout);
    else if (layout.width * MIN_READABLE_SCALE < this.canvas.clientWidth) {
      this.show(layout.width / 2, Math.min(1, this.canvas.clientWidth / layout.width));
    } else this.show(entry.x + entry.width / 2, MIN_READABLE_SCALE);
  }

  bringIntoView({ x, y, width, height }: Box): void {
    const transform = zoomTransform(this.canvas);
    const [left, top] = transform.apply([x, y]);
    const [right, bottom] = transform.apply([x + width, y + height]);
    if (left < 0 || top < 0 || right > this.canvas.clientWidth || bottom > this.canvas.clientHeight) {
      this.behaviour.translateTo(this.selection, x + width / 2, y + height / 2);
    }
  }

  private fittingScale({ width, height }: Layout): number {
    return Math.min(1, this.canvas.clientWidth / width, this.canvas.clientHeight / height) || 1;
  }

  private show(centre: number, scale: number): void {
    const transform = zoomIdentity.translate(this.canvas.clientWidth / 2 - centre * scale, 0).scale(scale);
    this.behaviour.transform(this.selection, transform);
  }
}

function isZooming(event: MouseEvent): boolean {
  return event.ctrlKey || event.metaKey;
}
