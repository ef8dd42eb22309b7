/** @import { Share } from "./wire.js" */

/**
 * Marks that lie over the map: for each node, the mark of its frame and those of its devices.
 *
 * @typedef {{marks: string[], nodes: Map<string, {frame: string, devices: Map<string, string>}>}} Overlay
 */

/**
 * @param {[mark: string, shares: Share[]][]} layers a later one covers an earlier
 * @returns {Overlay}
 */
export function overlayOf(...layers) {
  /** @type {Overlay["nodes"]} */
  const nodes = new Map();
  for (const [mark, shares] of layers) {
    for (const share of shares) {
      const devices = nodes.get(share.node)?.devices ?? new Map();
      share.resources.forEach((grant) => grant.devices.forEach((index) => devices.set(`${grant.name} ${index}`, mark)));
      nodes.set(share.node, { frame: mark, devices });
    }
  }
  const visible = new Set([...nodes.values()].flatMap((node) => [node.frame, ...node.devices.values()]));
  return { marks: [...visible], nodes };
}
