import { useLayoutEffect, useState, useSyncExternalStore } from "react";

const themeKey = "millrace.theme";
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function followSystem(listener: () => void): () => void {
  darkSystem.addEventListener("change", listener);
  return () => darkSystem.removeEventListener("change", listener);
}

/** It follows the system until the user chooses. */
export function useTheme(): [isDark: boolean, toggle: () => void] {
  const [chosen, setChosen] = useState(localStorage.getItem(themeKey));
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ""), [chosen]);
  const systemIsDark = useSyncExternalStore(followSystem, () => darkSystem.matches);
  const isDark = chosen ? chosen === "dark" : systemIsDark;
  const toggle = (): void => {
    localStorage.setItem(themeKey, isDark ? "light" : "dark");
    setChosen(localStorage.getItem(themeKey));
  };
  return [isDark, toggle];
}
