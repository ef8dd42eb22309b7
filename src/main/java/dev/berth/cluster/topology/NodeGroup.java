package dev.berth.cluster.topology;

import java.util.List;

/** A block or a ring: plain node names, in their declared order. */
public record NodeGroup(String name, List<String> nodes) {}
