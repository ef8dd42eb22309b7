package dev.berth.cluster.topology;

import java.util.List;

/** Switches under switches, with nodes under the leaves. */
public record TreeTopology(List<Switch> switches) implements Topology {
    /** A leaf has nodes and any other switch has children. Both lists hold plain names. */
    public record Switch(String name, List<String> nodes, List<String> children) {}
}
