package dev.berth.cluster.topology;

import java.util.List;

/**
 * A tree read from the nodes' own labels.
 *
 * @param levels label keys, the widest first
 */
public record LabelTopology(List<String> levels) implements Topology {}
