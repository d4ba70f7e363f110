import { el } from "./dom.js";

export function brand() {
  return el("a", { class: "brand", href: "./" }, el("img", { src: "assets/style/icon.svg", alt: "" }), "Orrery");
}
