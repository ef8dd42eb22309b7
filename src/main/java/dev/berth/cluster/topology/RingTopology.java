package dev.berth.cluster.topology;

import java.util.List;

/** Rings of nodes; a segment of a job is an unbroken arc of one. */
public record RingTopology(List<NodeGroup> rings) implements Topology {}
