// Light or dark: the system's choice, until the reader makes one.
import { el } from "./dom.js";

const STORED = "orrery-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(STORED) ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

export const isDark = () => document.documentElement.dataset.theme === "dark";

export function startTheme() {
  system.addEventListener("change", apply);
  apply();
}

export function themeButton() {
  const onclick = () => {
    localStorage.setItem(STORED, isDark() ? "light" : "dark");
    apply();
  };
  const name = "Switch between light and dark";
  return el("button", { id: "theme", class: "quiet", title: name, "aria-label": name, onclick }, el("span"));
}
