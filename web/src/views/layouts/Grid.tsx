import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clamp } from "../../ui/format";
import type { Cells, Paint } from "./cells";
import { bitmapOf, draw, Frame, WHOLE, type Size, type Zoom } from "./draw";

const KEY_ZOOM = 1.6;
const WHEEL_ZOOM_PER_PIXEL = 1.003;
const ARROWS: Record<string, [columns: number, rows: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface GridProps {
  label: string;
  cells: Cells;
  paint: Paint;
  wave: Map<number, boolean> | undefined;
  zoom: Zoom;
  hovered: number | undefined;
  onZoom: (zoom: Zoom) => void;
  onHover: (element: number | undefined) => void;
}

/** One layout on a canvas that fills its parent. The wheel zooms, a drag pans, and the arrow keys move from cell to cell. */
export function Grid({ label, cells, paint, wave, zoom, hovered, onZoom, onHover }: GridProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  const bitmap = useMemo(() => bitmapOf(cells, paint, wave), [cells, paint, wave]);
  const frame = new Frame(cells, size, zoom);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    // Setting the size also clears the canvas and its clip.
    context.canvas.width = size.width * devicePixelRatio;
    context.canvas.height = size.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    draw(context, frame, { bitmap, paint, wave, hovered });
  }, [bitmap, size, zoom, hovered]);

  function onWheel(event: WheelEvent) {
    event.preventDefault();
    onZoom(frame.scaled(WHEEL_ZOOM_PER_PIXEL ** -event.deltaY, event.offsetX, event.offsetY));
  }

  function onPointerMove(event: PointerEvent) {
    if (event.buttons & 1) onZoom(frame.panned(event.movementX, event.movementY));
    else onHover(frame.elementAt(event.offsetX, event.offsetY));
  }

  function moveBy([across, down]: [number, number]) {
    const column = hovered === undefined ? 0 : clamp((hovered % cells.columns) + across, 0, cells.columns - 1);
    const row = hovered === undefined ? 0 : clamp(Math.floor(hovered / cells.columns) + down, 0, cells.rows - 1);
    onHover(row * cells.columns + column);
    onZoom(frame.showing(row * cells.columns + column));
  }

  function onKeyDown(event: KeyboardEvent) {
    const [x, y] = frame.box(hovered ?? 0);
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) moveBy(arrow);
    else if (event.key === "+" || event.key === "=") onZoom(frame.scaled(KEY_ZOOM, x, y));
    else if (event.key === "-") onZoom(frame.scaled(1 / KEY_ZOOM, x, y));
    else if (event.key === "0") onZoom(WHOLE);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div class="layout-grid">
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        tabIndex={0}
        onWheel={onWheel}
        onKeyDown={onKeyDown}
        onDblClick={({ offsetX, offsetY }) =>
          onZoom(zoom.level < frame.deepest ? frame.scaled(frame.deepest, offsetX, offsetY) : WHOLE)
        }
        onPointerDown={({ currentTarget, pointerId, offsetX, offsetY }) => {
          currentTarget.setPointerCapture(pointerId);
          onHover(frame.elementAt(offsetX, offsetY));
        }}
        onPointerMove={onPointerMove}
      />
    </div>
  );
}
