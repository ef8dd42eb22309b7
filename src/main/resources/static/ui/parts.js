/** @import { Child } from "./dom.js" */
/** @import { Share } from "./wire.js" */
import { element } from "./dom.js";
import { holding, number } from "./text.js";

const MOST_LISTED = 12;

/**
 * A name that opens its details. One listener on the document serves them all.
 *
 * @param {"nodes" | "allocations"} collection
 * @param {string} id
 */
export function link(collection, id) {
  return element("button", { type: "button", className: "name", name: collection, value: id }, id);
}

/**
 * @param {"nodes" | "allocations"} collection
 * @param {string[]} ids
 * @param {number} total how many there are, where the ids are only the first
 * @param {number} most
 */
export function links(collection, ids, total = ids.length, most = MOST_LISTED) {
  const shown = ids.slice(0, most);
  return element("span", {},
    ...shown.flatMap((id, at) => [at > 0 && ", ", link(collection, id)]),
    total > shown.length && ` and ${number(total - shown.length)} more`);
}

/**
 * The first few items, and the rest when asked for.
 *
 * @template T
 * @param {"ul" | "ol"} tag
 * @param {T[]} items
 * @param {(item: T) => Child[]} row
 */
export function list(tag, items, row) {
  const made = element(tag, {});
  const add = (/** @type {T[]} */ some) => some.forEach((item) => made.append(element("li", {}, ...row(item))));
  add(items.slice(0, MOST_LISTED));
  const rest = items.slice(MOST_LISTED);
  const more = element("button", { type: "button", className: "name" }, `Show ${number(rest.length)} more`);
  more.onclick = () => {
    add(rest);
    made.children[MOST_LISTED].querySelector("button")?.focus();
    more.remove();
  };
  return element("div", {}, made, rest.length > 0 && more);
}

/** @param {Share[]} shares */
export const shareList = (shares) => list("ul", shares, (share) => [link("nodes", share.node), ` ${holding(share)}`]);

/** @param {[term: string, value: Child][]} entries those without a value are left out */
export function facts(entries) {
  return element("dl", {}, ...entries.flatMap(([term, value]) =>
    value === undefined || value === false ? [] : [element("dt", {}, term), element("dd", {}, value)]));
}
