import { useLayoutEffect, useState } from "react";

const themeKey = "millrace.theme";

/** It follows the system until the user chooses. */
export function useTheme(): [isDark: boolean, toggle: () => void] {
  const [chosen, setChosen] = useState(localStorage.getItem(themeKey));
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ""), [chosen]);
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const toggle = (): void => {
    localStorage.setItem(themeKey, isDark ? "light" : "dark");
    setChosen(localStorage.getItem(themeKey));
  };
  return [isDark, toggle];
}
