/** Runs the layout off the page's thread, where it can be abandoned. */
import { layOut } from "./layout";
import type { Shape } from "./shape";

addEventListener("message", (event: MessageEvent<Shape>) => postMessage(layOut(event.data)));
