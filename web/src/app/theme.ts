import { useLayoutEffect, useState } from "preact/hooks";
import { usePreference } from "./preferences";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** Follows the system until the user chooses. Returns whether the page is dark, and a way to flip it. */
export function useTheme(): [boolean, () => void] {
  const [chosen, choose] = usePreference("theme");
  const [system, setSystem] = useState(systemDark.matches);
  const dark = chosen === null ? system : chosen === "dark";

  useLayoutEffect(() => {
    const follow = () => setSystem(systemDark.matches);
    systemDark.addEventListener("change", follow);
    return () => systemDark.removeEventListener("change", follow);
  }, []);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }, [dark]);

  return [dark, () => choose(dark ? "light" : "dark")];
}
