import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useMemo, useState } from "preact/hooks";
import type { Address } from "../app/address";
import { useCommand } from "../app/commands";
import { useTheme } from "../app/theme";
import type { IndexDocument, KernelDocument, KernelSummary } from "../data/kernel";
import { routes } from "../data/store";
import { useDocument, type Loading } from "../data/useDocument";
import { IconButton } from "../ui/Icon";
import { Notice, Pending } from "../ui/Notice";
import { KERNEL_VIEWS, REPORT_VIEWS } from "../views";
import { Help } from "./Help";
import { TopBar } from "./TopBar";
import { useNavigation, type Navigation } from "./useNavigation";
import { Warnings } from "./Warnings";
import "./shell.css";

/** A view that fails costs only itself: the tabs still work. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((caught) => console.error(caught)) as [Error | undefined, unknown];
  return error ? <Pending error={`This is a bug in irlens: ${error.message}`} /> : <>{children}</>;
}

function KernelPage({ opened: { data, error }, address }: { opened: Loading<KernelDocument>; address: Address }) {
  const { Component } = KERNEL_VIEWS.find((view) => view.id === address.view) ?? KERNEL_VIEWS[0];
  return data ? <Component kernel={data} address={address} /> : <Pending error={error} />;
}

interface PageProps {
  index: IndexDocument;
  navigation: Navigation;
  opened: Loading<KernelDocument>;
}

function Page({ index, navigation, opened }: PageProps) {
  const { address, kernel, kernelAddress } = navigation;
  const view = REPORT_VIEWS.find(({ id }) => id === address.view);
  if (view)
    return <view.Component index={index} address={address} lastKernel={kernel?.id} kernelAddress={kernelAddress} />;
  if (kernel) return <KernelPage opened={opened} address={address} />;
  return (
    <Notice title="No such kernel">
      <p>The link names a kernel that this report does not hold. Choose one under Kernels.</p>
    </Notice>
  );
}

function Report({ index, tools }: { index: IndexDocument; tools: ComponentChildren }) {
  const navigation = useNavigation(index);
  const { address, kernel } = navigation;
  const subject = address.kernel === undefined ? undefined : kernel;
  const opened = useDocument(subject ? routes.kernel(subject.id) : null);
  useEffect(() => {
    document.title = [subject?.name, subject?.target, "irlens"].filter(Boolean).join(" · ");
  }, [subject]);
  return (
    <>
      <TopBar kernels={index.kernels} navigation={navigation}>
        {tools}
      </TopBar>
      <Warnings warnings={[...new Set([...(opened.data?.warnings ?? []), ...index.warnings])]} />
      <main>
        <Guard key={[address.kernel, address.view].join("/")}>
          <Page index={index} navigation={navigation} opened={opened} />
        </Guard>
      </main>
    </>
  );
}

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

/** As in the terminal. A cache's own order is that of its hashes. */
const byName = (a: KernelSummary, b: KernelSummary) =>
  compare(a.name, b.name) || compare(a.target ?? "", b.target ?? "");

/** While `growing`, kernels stay in the order in which they came, so that a new one moves no other. */
export function App({ growing = false }: { growing?: boolean }) {
  const { data, error } = useDocument(routes.index);
  const index = useMemo(
    () => (!data || growing ? data : { ...data, kernels: data.kernels.toSorted(byName) }),
    [data, growing],
  );
  const [dark, toggleTheme] = useTheme();
  const [helping, setHelping] = useState(false);
  useCommand("theme", toggleTheme);
  useCommand("help", () => setHelping(true));

  const tools = (
    <>
      <IconButton
        icon={dark ? "sun" : "moon"}
        label={dark ? "Light theme" : "Dark theme"}
        shortcut="t"
        onClick={toggleTheme}
      />
      <IconButton icon="keyboard" label="Keyboard shortcuts" shortcut="?" onClick={() => setHelping(true)} />
    </>
  );
  return (
    <>
      {index ? <Report index={index} tools={tools} /> : <Pending error={error} />}
      {helping && <Help onClose={() => setHelping(false)} />}
    </>
  );
}
