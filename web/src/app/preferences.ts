import { useState } from "preact/hooks";

// Storage can be switched off, most often for files. A preference then lasts as long as its view.
function stored(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

function store(key: string, value: string) {
  try {
    localStorage.setItem(key, value);
  } catch {
    // See above.
  }
}

/** A setting that the browser remembers between visits; null until the user chooses. */
export function usePreference(name: string): [string | null, (value: string) => void] {
  const key = `irlens.${name}`;
  const [value, setValue] = useState(() => stored(key));
  const choose = (chosen: string) => {
    store(key, chosen);
    setValue(chosen);
  };
  return [value, choose];
}

/** A preference that is off until the user turns it on. */
export function useSwitch(name: string): [boolean, () => void] {
  const [value, choose] = usePreference(name);
  return [value === "on", () => choose(value === "on" ? "off" : "on")];
}
