// Draws a grid on a canvas. The cells are one bitmap, a pixel each, so panning and zooming cost the same at any size.
import { clamp } from "../../ui/format";
import type { Cells, Paint } from "./cells";

export interface Size {
  width: number;
  height: number;
}

/** Which part is in view: 1 fits the whole grid, and `x` and `y` are the share of it that is cut off at the left and top. */
export interface Zoom {
  level: number;
  x: number;
  y: number;
}

export const WHOLE: Zoom = { level: 1, x: 0, y: 0 };

/** Room for the axes' numbers. */
const AXES = { left: 40, top: 18 };
const LARGEST_CELL: Size = { width: 64, height: 26 };
const PALETTE_SIZE = 256;
/** These stay the same in both themes, because the cells' colours do. */
const INK = { label: "#1d232e", axis: "#7d8696", line: "#00000026", conflict: "#d40000", held: "#1d232eaa" };

/** Hues a golden angle apart keep neighbours distinct. */
const PALETTE = Array.from({ length: PALETTE_SIZE }, (_, index) => {
  const hue = ((210 + 137.508 * index) % 360) / 30;
  const lightness = index % 2 ? 0.8 : 0.7;
  const channel = (turn: number) => {
    const at = (hue + turn) % 12;
    return Math.round(255 * (lightness - 0.65 * (1 - lightness) * clamp(Math.min(at - 3, 9 - at), -1, 1)));
  };
  return [channel(0), channel(8), channel(4)];
});

const rgb = (colour: number) => PALETTE[colour % PALETTE_SIZE] ?? [];
export const cssColour = (colour: number) => `rgb(${rgb(colour).join(" ")})`;

/** With a wave, the cells outside it fade. */
export function bitmapOf(cells: Cells, paint: Paint, wave: Map<number, boolean> | undefined): OffscreenCanvas {
  const image = new ImageData(cells.columns, cells.rows);
  for (let element = 0; element < cells.count; element++) {
    image.data.set(rgb(cells.colour(element, paint)), 4 * element);
    image.data[4 * element + 3] = !wave || wave.has(element) ? 255 : 70;
  }
  const bitmap = new OffscreenCanvas(cells.columns, cells.rows);
  bitmap.getContext("2d")?.putImageData(image, 0, 0);
  return bitmap;
}

/** Where the cells lie on a canvas of some size. */
export class Frame {
  readonly room: Size;
  readonly cell: Size;
  readonly left: number;
  readonly top: number;
  /** The level at which cells are as large as they get. */
  readonly deepest: number;

  constructor(
    readonly cells: Cells,
    readonly size: Size,
    readonly zoom: Zoom,
  ) {
    this.room = { width: Math.max(size.width - AXES.left, 1), height: Math.max(size.height - AXES.top, 1) };
    const fit = { width: this.room.width / cells.columns, height: this.room.height / cells.rows };
    this.deepest = Math.max(1, LARGEST_CELL.width / fit.width, LARGEST_CELL.height / fit.height);
    this.cell = {
      width: Math.min(fit.width * zoom.level, LARGEST_CELL.width),
      height: Math.min(fit.height * zoom.level, LARGEST_CELL.height),
    };
    const [width, height] = [this.cell.width * cells.columns, this.cell.height * cells.rows];
    this.left = AXES.left - clamp(zoom.x * width, 0, width - this.room.width);
    this.top = AXES.top - clamp(zoom.y * height, 0, height - this.room.height);
  }

  elementAt(x: number, y: number): number | undefined {
    const [column, row] = [
      Math.floor((x - this.left) / this.cell.width),
      Math.floor((y - this.top) / this.cell.height),
    ];
    const inside = x >= AXES.left && y >= AXES.top && column < this.cells.columns && row < this.cells.rows;
    return inside ? row * this.cells.columns + column : undefined;
  }

  box(element: number): [x: number, y: number, width: number, height: number] {
    const { width, height } = this.cell;
    const { columns } = this.cells;
    return [this.left + (element % columns) * width, this.top + Math.floor(element / columns) * height, width, height];
  }

  panned(dx: number, dy: number): Zoom {
    return {
      level: this.zoom.level,
      x: (AXES.left - this.left - dx) / (this.cell.width * this.cells.columns),
      y: (AXES.top - this.top - dy) / (this.cell.height * this.cells.rows),
    };
  }

  /** Keeps the cell under the point where it is. */
  scaled(factor: number, x: number, y: number): Zoom {
    const next = new Frame(this.cells, this.size, {
      ...WHOLE,
      level: clamp(this.zoom.level * factor, 1, this.deepest),
    });
    const dx = x - AXES.left - ((x - this.left) / this.cell.width) * next.cell.width;
    const dy = y - AXES.top - ((y - this.top) / this.cell.height) * next.cell.height;
    return next.panned(dx, dy);
  }

  /** Pans no further than it takes to show a cell. */
  showing(element: number): Zoom {
    const [x, y, width, height] = this.box(element);
    return this.panned(
      clamp(x, AXES.left, this.size.width - width) - x,
      clamp(y, AXES.top, this.size.height - height) - y,
    );
  }

  /** The columns or rows in view, every `step`. */
  inView(axis: "width" | "height", step = 1): number[] {
    const [cut, count] =
      axis === "width" ? [AXES.left - this.left, this.cells.columns] : [AXES.top - this.top, this.cells.rows];
    const indices = [];
    const end = Math.min(count, (cut + this.room[axis]) / this.cell[axis]);
    for (let index = Math.floor(cut / this.cell[axis] / step) * step; index < end; index += step) indices.push(index);
    return indices;
  }
}

export interface Picture {
  bitmap: OffscreenCanvas;
  paint: Paint;
  wave: Map<number, boolean> | undefined;
  hovered: number | undefined;
}

const powerOfTwoFrom = (least: number) => 2 ** Math.max(0, Math.ceil(Math.log2(least)));

function drawAxes(context: CanvasRenderingContext2D, frame: Frame) {
  const { cells, cell } = frame;
  context.fillStyle = INK.axis;
  context.textAlign = "center";
  for (const column of frame.inView("width", powerOfTwoFrom(30 / cell.width))) {
    const x = frame.left + (column + 0.5) * cell.width;
    if (x >= AXES.left) context.fillText(String(column), x, AXES.top / 2);
  }
  context.textAlign = "right";
  for (const row of frame.inView("height", powerOfTwoFrom(16 / cell.height))) {
    const y = frame.top + (row + 0.5) * cell.height;
    const coordinates = cells.coordinates(row * cells.columns);
    if (y >= AXES.top)
      context.fillText(
        coordinates.slice(0, Math.max(coordinates.length - 1, 1)).join(),
        AXES.left - 5,
        y,
        AXES.left - 5,
      );
  }
}

function drawLines(context: CanvasRenderingContext2D, frame: Frame) {
  const { cells, cell, left, top } = frame;
  if (Math.min(cell.width, cell.height) < 7) return;
  context.fillStyle = INK.line;
  for (const column of frame.inView("width"))
    context.fillRect(Math.round(left + column * cell.width), top, 1, cells.rows * cell.height);
  for (const row of frame.inView("height"))
    context.fillRect(left, Math.round(top + row * cell.height), cells.columns * cell.width, 1);
}

/** The owner where it fits, else the number that the colour stands for. */
function drawLabels(context: CanvasRenderingContext2D, frame: Frame, { paint, wave }: Picture) {
  const { cells, cell } = frame;
  if (cell.width < 18 || cell.height < 12) return;
  context.textAlign = "center";
  const columns = frame.inView("width");
  for (const row of frame.inView("height"))
    for (const column of columns) {
      const element = row * cells.columns + column;
      const [x, y] = frame.box(element);
      context.fillStyle = !wave || wave.has(element) ? INK.label : INK.axis;
      const label = cell.width < 48 ? String(cells.colour(element, paint)) : cells.label(element);
      context.fillText(label, x + cell.width / 2, y + cell.height / 2 + 1, cell.width - 2);
    }
}

function outline(
  context: CanvasRenderingContext2D,
  frame: Frame,
  elements: Iterable<number>,
  ink: string,
  width: number,
) {
  context.beginPath();
  for (const element of elements) context.rect(...frame.box(element));
  context.strokeStyle = ink;
  context.lineWidth = width;
  context.stroke();
}

export function draw(context: CanvasRenderingContext2D, frame: Frame, picture: Picture) {
  const { cells, cell } = frame;
  context.font = "10px ui-monospace, Menlo, Consolas, monospace";
  context.textBaseline = "middle";
  drawAxes(context, frame);
  context.beginPath();
  context.rect(AXES.left, AXES.top, frame.room.width, frame.room.height);
  context.clip();
  context.imageSmoothingEnabled = false;
  context.drawImage(picture.bitmap, frame.left, frame.top, cells.columns * cell.width, cells.rows * cell.height);
  drawLines(context, frame);
  drawLabels(context, frame, picture);
  const conflicts = [...(picture.wave ?? [])].flatMap(([element, inConflict]) => (inConflict ? element : []));
  outline(context, frame, conflicts, INK.conflict, 2);
  if (picture.hovered === undefined) return;
  outline(context, frame, cells.sameThread(picture.hovered), INK.held, 1);
  outline(context, frame, [picture.hovered], "#fff", 4);
  outline(context, frame, [picture.hovered], INK.label, 2);
}
