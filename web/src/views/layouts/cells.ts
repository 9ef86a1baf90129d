// A layout as a grid of cells, one for each element: who holds a cell, and its colour and label.
import type { BuiltLayout, GridFacts, Input, Simulation } from "../../data/layouts";

export type Paint = "warp" | "lane" | "register" | "bank" | "column";

const BANK_BYTES = 4;
const ROWS_PER_WARP = 32;
/** A tensor of one axis is wrapped into rows of at least this length. */
const WRAPPED_ROW = 32;
const WIDEST_FIRST: Input[] = ["block", "warp", "lane", "register", "partition", "offset", "row", "col"];

const PAINTS: Record<BuiltLayout["storage"], [Paint, ...Paint[]]> = {
  registers: ["warp", "lane", "register"],
  shared_memory: ["bank"],
  tensor_memory: ["warp", "column"],
};

const combine = (parts: number[], bits: number) =>
  parts.reduce((sum, part, bit) => ((bits >> bit) & 1 ? sum ^ part : sum), 0);

export class Cells {
  readonly count: number;
  readonly columns: number;
  readonly rows: number;
  readonly paints: [Paint, ...Paint[]];
  /** The first place that holds each element. */
  private readonly places: Int32Array;
  private readonly fields = new Map<Input, { shift: number; size: number }>();

  constructor(
    readonly layout: BuiltLayout,
    readonly facts: GridFacts,
  ) {
    this.count = 1 << facts.places.length;
    const wrapped = Math.min(this.count, Math.max(WRAPPED_ROW, 1 << (facts.places.length >> 1)));
    this.columns = layout.shape.length > 1 ? (layout.shape.at(-1) ?? 1) : wrapped;
    this.rows = this.count / this.columns;
    this.paints = PAINTS[layout.storage];
    this.places = new Int32Array(this.count);
    facts.places.forEach((part, bit) => {
      for (let low = 0; low < 1 << bit; low++) this.places[(1 << bit) + low] = this.place(low) ^ part;
    });
    let shift = 0;
    for (const [input, bases] of Object.entries(layout.bases)) {
      this.fields.set(input as Input, { shift, size: 1 << bases.length });
      shift += bases.length;
    }
  }

  private place = (element: number) => this.places[element] ?? 0;
  private size = (input: Input) => this.fields.get(input)?.size ?? 1;
  private index = (place: number, input: Input) =>
    (place >> (this.fields.get(input)?.shift ?? 0)) & (this.size(input) - 1);
  private thread = (place: number) => this.index(place, "warp") * this.size("lane") + this.index(place, "lane");

  private paddedOffset(place: number): number {
    const offset = this.index(place, "offset");
    return (this.layout.padding ?? []).reduce(
      (sum, pad) => sum + Math.floor(offset / pad.interval) * pad.amount,
      offset,
    );
  }

  private address = (element: number) => (this.paddedOffset(this.place(element)) * this.facts.element_bits) / 8;

  colour(element: number, paint: Paint): number {
    const place = this.place(element);
    if (paint === "bank") return Math.floor(this.address(element) / BANK_BYTES) % this.facts.banks;
    if (paint === "column") return this.index(place, "col");
    return this.layout.storage === "registers"
      ? this.index(place, paint)
      : Math.floor(this.index(place, "row") / ROWS_PER_WARP);
  }

  /** As triton-tensor-layout writes an owner; in shared memory, the bank. */
  label(element: number): string {
    const place = this.place(element);
    if (this.layout.storage === "registers") return `T${this.thread(place)}:${this.index(place, "register")}`;
    if (this.layout.storage === "shared_memory") return `bank ${this.colour(element, "bank")}`;
    return `R${this.index(place, "row")}:${this.index(place, "col")}`;
  }

  coordinates(element: number): number[] {
    let stride = this.count;
    return this.layout.shape.map((extent) => Math.floor(element / (stride /= extent)) % extent);
  }

  /** Undefined outside the tensor. */
  elementAt(coordinates: number[]): number | undefined {
    const { shape } = this.layout;
    if (coordinates.length !== shape.length || shape.some((extent, axis) => (coordinates[axis] ?? 0) >= extent))
      return undefined;
    return shape.reduce((element, extent, axis) => element * extent + (coordinates[axis] ?? 0), 0);
  }

  /** In words, the first few places that hold an element, and how many there are. */
  owners(element: number, most: number): { first: string[]; count: number } {
    const count = this.layout.storage === "registers" ? 1 << this.facts.copies.length : 1;
    const places = Array.from(
      { length: Math.min(count, most) },
      (_, copy) => this.place(element) ^ combine(this.facts.copies, copy),
    );
    return { first: places.map((place) => this.describe(place, element)), count };
  }

  private describe(place: number, element: number): string {
    const inputs = WIDEST_FIRST.filter(
      (input) => this.fields.has(input) && (input !== "block" || this.size(input) > 1),
    );
    const words = inputs.map(
      (input) => `${input} ${input === "offset" ? this.paddedOffset(place) : this.index(place, input)}`,
    );
    if (this.layout.storage === "shared_memory") words.push(`byte ${this.address(element)}`, this.label(element));
    return `${this.layout.storage === "registers" ? `thread ${this.thread(place)}: ` : ""}${words.join(", ")}`;
  }

  /** The elements that the first owner of `element` holds, its own included. None outside registers. */
  sameThread(element: number): number[] {
    let held = this.layout.storage === "registers" ? [element] : [];
    for (const basis of this.layout.bases.register ?? []) {
      const step = this.elementAt(basis) ?? 0;
      if (step) held = [...held, ...held.map((other) => other ^ step)];
    }
    return held;
  }

  /** The elements of shared memory that the worst wave moves, and whether each is in a bank with a conflict. */
  wave({ wave, vector_bits, words_in_bank }: Simulation): Map<number, boolean> {
    const bytes = new Set(
      wave.flatMap(({ address }) => Array.from({ length: vector_bits / 8 }, (_, byte) => address + byte)),
    );
    const moved = new Map<number, boolean>();
    for (let element = 0; element < this.count; element++)
      if (bytes.has(this.address(element)) && this.index(this.place(element), "block") === 0)
        moved.set(element, (words_in_bank[this.colour(element, "bank")] ?? 0) > 1);
    return moved;
  }
}
