/** Lays out one shape at a time in a worker, and remembers the last. */
import type { Layout } from "./layout";
import type { Shape } from "./shape";

/** Defined by build.mjs. */
declare const WORKER_SOURCE: string;

const PATIENCE_MS = 30_000;

export class Layouter {
  private readonly source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  private last?: { key: string; result: Promise<Layout | undefined>; abandon: () => void };

  /** Undefined if the layout failed, took too long or was overtaken by that of another shape. */
  layOut(shape: Shape): Promise<Layout | undefined> {
    const key = JSON.stringify(shape);
    if (this.last?.key === key) return this.last.result;
    this.last?.abandon();
    const worker = new Worker(this.source);
    let abandon = () => {};
    const result = new Promise<Layout | undefined>((resolve) => {
      abandon = () => resolve(undefined);
      worker.onmessage = (event: MessageEvent<Layout>) => resolve(event.data);
      worker.onerror = abandon;
      setTimeout(abandon, PATIENCE_MS);
    }).finally(() => worker.terminate());
    worker.postMessage(shape);
    this.last = { key, result, abandon };
    return result;
  }
}
