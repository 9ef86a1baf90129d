import { useMemo, useState } from "preact/hooks";
import type { KernelLayout } from "../../data/layouts";
import { capitalised, formatCount } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Toggle } from "../../ui/Toggle";
import { Cells, type Paint } from "./cells";
import { AccessCost, ConversionCost } from "./costs";
import { WHOLE } from "./draw";
import { Grid } from "./Grid";
import { hasConflicts, type Subject } from "./subject";
import "./layouts.css";

const OWNERS_SHOWN = 2;

function cellsOf(layout: KernelLayout, elementBits: number | undefined): Cells | undefined {
  // One layout stands for every element type on its shape, and banks depend on the access's own.
  return layout.grid
    ? new Cells(layout, { ...layout.grid, element_bits: elementBits ?? layout.grid.element_bits })
    : undefined;
}

function Owners({ cells, element }: { cells: Cells; element: number | undefined }) {
  if (element === undefined) return <output class="quiet">Point at a cell to see who holds it.</output>;
  const { first, count } = cells.owners(element, OWNERS_SHOWN);
  return (
    <output>
      <strong>({cells.coordinates(element).join(", ")})</strong> {first.join(" · ")}
      {count > first.length && ` · and ${formatCount(count - first.length)} more`}
    </output>
  );
}

/** A subject's grids, which zoom and point together, under what it costs. Give it a new key for each subject. */
export function Scene({ subject: { sides, access, conversion } }: { subject: Subject }) {
  const simulation = access?.simulation;
  const grids = useMemo(() => sides.map(({ layout }) => cellsOf(layout, simulation?.element_bits)), []);
  const paints = grids.find((cells) => cells)?.paints ?? [];
  const [paint, setPaint] = useState<Paint | undefined>(access ? "lane" : paints[0]);
  const [zoom, setZoom] = useState(WHOLE);
  const [pointed, setPointed] = useState<number[]>();
  const [showsWave, setShowsWave] = useState(access !== undefined && hasConflicts(access));

  const waves = useMemo(() => {
    const shared = grids.find((cells) => cells?.layout.storage === "shared_memory");
    if (!showsWave || !simulation || !shared) return [];
    const moved = [...shared.wave(simulation)];
    return grids.map(
      (cells) =>
        new Map(moved.map(([element, conflict]) => [cells?.elementAt(shared.coordinates(element)) ?? -1, conflict])),
    );
  }, [showsWave]);

  return (
    <div class="layout-scene">
      {conversion && <ConversionCost conversion={conversion} />}
      {access && <AccessCost access={access} />}
      <div class="layout-controls">
        <span class="quiet">Colour by</span>
        <div class="toggles" role="group" aria-label="Colour by">
          {paints.map((choice) => (
            <Toggle key={choice} on={choice === paint} onToggle={() => setPaint(choice)}>
              {capitalised(choice)}
            </Toggle>
          ))}
        </div>
        {simulation && (
          <Toggle
            on={showsWave}
            title="Only what the lanes of one wave move at once; conflicts are red"
            onToggle={() => setShowsWave(!showsWave)}
          >
            Worst wave
          </Toggle>
        )}
        <span class="spacer" />
        <span class="quiet">Scroll or double-click to zoom, drag to pan</span>
        <button class="toggle" disabled={zoom.level === 1} onClick={() => setZoom(WHOLE)}>
          Fit
        </button>
      </div>
      <div class="layout-sides">
        {sides.map(({ role, layout }, index) => {
          const cells = grids[index];
          const element = pointed && cells?.elementAt(pointed);
          return (
            <section key={index} aria-label={role || layout.name}>
              <header>
                {role && (
                  <h3>{`${role}: ${layout.name}${layout.bases && layout.storage === "shared_memory" ? ", by bank" : ""}`}</h3>
                )}
                <code class="clipped quiet" title={layout.layout}>
                  {layout.layout}
                </code>
                {layout.bases && <p>{capitalised(layout.description)}.</p>}
              </header>
              {cells ? (
                <>
                  <Grid
                    label={`${layout.name} on ${layout.tensor}`}
                    cells={cells}
                    paint={paint && cells.paints.includes(paint) ? paint : cells.paints[0]}
                    wave={waves[index]}
                    zoom={zoom}
                    hovered={element}
                    onZoom={setZoom}
                    onHover={(hovered) => setPointed(hovered === undefined ? undefined : cells.coordinates(hovered))}
                  />
                  <Owners cells={cells} element={element} />
                </>
              ) : (
                <Notice title="No grid">
                  <p>{layout.bases ? "The limit is 1,048,576 elements." : `${capitalised(layout.error)}.`}</p>
                </Notice>
              )}
            </section>
          );
        })}
      </div>
    </div>
  );
}
