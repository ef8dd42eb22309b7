/** @import { Tile } from "./wire.js" */
import { element, fill } from "./dom.js";
import { GLYPHS, currentTheme, drawDevice, penFor } from "./glyphs.js";
import { number } from "./text.js";

const ALWAYS_SHOWN = ["f", "s", "h", "x"];

/**
 * How many devices have each mark.
 *
 * @param {Tile[]} tiles
 */
export function census(tiles) {
  /** @type {Record<string, number>} */
  const counts = {};
  for (const { devices } of tiles) {
    for (const letter of devices) {
      const mark = letter === "=" ? "h" : letter;
      counts[mark] = (counts[mark] ?? 0) + 1;
    }
  }
  return counts;
}

/**
 * Such as "n7, in-use: 3 stranded, 5 held".
 *
 * @param {Tile} tile
 */
export function describe(tile) {
  const counts = census([tile]);
  const states = Object.keys(GLYPHS).filter((mark) => counts[mark]);
  return `${tile.id}, ${tile.status}: ${states.map((mark) => `${counts[mark]} ${GLYPHS[mark].name}`).join(", ") || "no devices"}`;
}

/**
 * @param {HTMLElement} list
 * @param {Record<string, number>} counts
 * @param {string[]} overlaid the marks that lie over the map now
 */
export function showLegend(list, counts, overlaid) {
  const theme = currentTheme();
  const marks = Object.keys(GLYPHS).filter((mark) => ALWAYS_SHOWN.includes(mark) || counts[mark] || overlaid.includes(mark));
  fill(list, ...marks.map((mark) => {
    const swatch = element("canvas", { className: "swatch", ariaHidden: "true" });
    drawDevice(penFor(swatch, 13, 16), theme, mark, { x: 0, y: 0, width: 13, height: 16 });
    const count = !overlaid.includes(mark) && element("b", {}, number(counts[mark] ?? 0));
    const title = mark === "s" ? "Free, but on a node where another device is held" : "";
    return element("li", { title }, swatch, count, ` ${GLYPHS[mark].name}`);
  }));
}
