import { useReactFlow, useViewportStore, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { type Box, centreOf } from "./geometry";

interface Camera {
  bringIntoSight: (id?: string) => void;
  /** The user has moved it, so it stops framing the drawing by itself. */
  markMoved: () => void;
}

const margin = 36;
/** Below this, text is too small to read. */
const leastZoom = 0.7;

function extentOf(boxes: Box[]): [left: number, top: number, right: number, bottom: number] {
  const [xs, ys] = [boxes.flatMap((b) => [b.x, b.x + b.width]), boxes.flatMap((b) => [b.y, b.y + b.height])];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** All of the drawing if it is legible so, and else its beginning. */
function framing(boxes: Box[], width: number, height: number): Viewport {
  const [left, top, right, bottom] = extentOf(boxes);
  const fitsWidth = (width - 2 * margin) / (right - left);
  const fitsHeight = (height - 2 * margin) / (bottom - top);
  const zoom = Math.max(leastZoom, Math.min(1, fitsWidth, fitsHeight < leastZoom ? 1 : fitsHeight));
  const spare = Math.max(margin, (width - (right - left) * zoom) / 2);
  return { zoom, x: Math.round(spare - left * zoom), y: Math.round(margin - top * zoom) };
}

function showing(box: Box, view: Viewport, width: number, height: number): Viewport {
  const [x, y] = centreOf(box);
  const nudge = (at: number, half: number, size: number): number =>
    Math.max(0, margin - at + half) - Math.max(0, at + half + margin - size);
  return {
    zoom: view.zoom,
    x: view.x + nudge(x * view.zoom + view.x, (box.width * view.zoom) / 2, width),
    y: view.y + nudge(y * view.zoom + view.y, (box.height * view.zoom) / 2 + margin, height),
  };
}

export function useCamera(frame: RefObject<HTMLElement | null>, boxes: Box[], follow?: string): Camera {
  const { getViewport, setViewport, viewportInitialized } = useReactFlow();
  const size = useViewportStore(({ width, height }) => `${width} ${height}`);
  const extent = useMemo(() => extentOf(boxes).join(), [boxes]);
  const moved = useRef(false);

  const aim = (id: string | undefined, reframe: boolean): void => {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const view = reframe && boxes.length > 0 ? framing(boxes, width, height) : getViewport();
    const box = boxes.find((each) => each.id === id);
    void setViewport(box ? showing(box, view, width, height) : view);
  };
  const aimAtFollowed = useEffectEvent((reframe: boolean) => aim(follow, reframe));
  useEffect(() => aimAtFollowed(!moved.current), [viewportInitialized, size, extent]);
  useEffect(() => aimAtFollowed(false), [follow]);

  return { bringIntoSight: (id) => aim(id, false), markMoved: () => (moved.current = true) };
}
