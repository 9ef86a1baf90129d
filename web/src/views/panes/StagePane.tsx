import { useMemo } from "preact/hooks";
import { STAGE_LANGUAGES } from "../../code/languages";
import { makeListing } from "../../code/listing";
import type { KernelDocument, StageName } from "../../data/kernel";
import { routes } from "../../data/store";
import { useDocument } from "../../data/useDocument";
import { plural } from "../../ui/format";
import { Pending } from "../../ui/Notice";
import { useLayoutLinks } from "../layouts/useLayoutLinks";
import { LinkedPane } from "./LinkedPane";
import { PaneFrame, type PaneLink } from "./PaneFrame";
import { NO_PARTNERS, stagePartners } from "./partners";

interface StagePaneProps {
  kernel: KernelDocument;
  stage: StageName;
  showLocations: boolean;
  link: PaneLink;
}

export function StagePane({ kernel, stage, showLocations, link }: StagePaneProps) {
  const { data, error } = useDocument(routes.stage(kernel.id, stage));
  const { focus, selection } = link;
  const language = STAGE_LANGUAGES[stage];
  const listing = useMemo(
    () => data && makeListing(data.text, 1, showLocations ? undefined : language.hideLocations?.()),
    [data, showLocations],
  );
  const partners = useMemo(() => (data && focus ? stagePartners(data, focus) : NO_PARTNERS), [data, focus]);

  const layoutLinks = useLayoutLinks(kernel, stage === "ttgir" ? listing : undefined);

  if (!data || !listing) {
    return (
      <PaneFrame link={link}>
        <Pending error={error} />
      </PaneFrame>
    );
  }
  return (
    <>
      <LinkedPane
        extension={layoutLinks.extension}
        link={link}
        listing={listing}
        language={language}
        partners={partners}
        selected={selection?.pane === stage ? selection.line : undefined}
        countFrom={0}
        header={<span class="pane-note">{plural(data.line_sources.length, "line")}</span>}
        onSelect={(line, step) => link.onSelect({ pane: stage, line }, step)}
      />
      {layoutLinks.dialog}
    </>
  );
}
