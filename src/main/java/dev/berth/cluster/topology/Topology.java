package dev.berth.cluster.topology;

/** A description of how nodes are wired. It may name nodes that the inventory does not have yet. */
public sealed interface Topology
        permits FlatTopology, TreeTopology, BlockTopology, RingTopology, TorusTopology, LabelTopology {}
