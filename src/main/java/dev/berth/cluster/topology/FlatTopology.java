package dev.berth.cluster.topology;

/** Every node is as close to every other. */
public record FlatTopology() implements Topology {}
