package dev.berth.engine.chunk;

import dev.berth.cluster.DeviceSet;

/**
 * What is picked from one group of a node.
 *
 * @param positions empty for a count-only group
 */
public record Taken(int group, DeviceSet positions, long count) {}
