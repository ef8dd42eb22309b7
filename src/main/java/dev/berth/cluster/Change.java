package dev.berth.cluster;

import dev.berth.cluster.topology.NamedTopology;

/** One step from a snapshot to the next. A change is a decided fact: applying it involves no rule or policy. */
public sealed interface Change {
    /** Creates the node, or replaces all that is known of it. */
    record NodeStored(NodeFacts facts) implements Change {}

    record NodeRemoved(String id) implements Change {}

    /** Creates the allocation, or replaces it: its lease moved on, or a scan told more of its devices. */
    record AllocationStored(Allocation allocation) implements Change {}

    record AllocationRemoved(String id) implements Change {}

    /** At most one topology is the default; whoever decides this change also demotes the former one. */
    record TopologyStored(NamedTopology topology) implements Change {}

    record TopologyRemoved(String name) implements Change {}

    record TpuTypeStored(TpuType type) implements Change {}

    /** A built-in type of that name, if there is one, shows again. */
    record TpuTypeRemoved(String type) implements Change {}
}
