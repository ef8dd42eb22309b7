package dev.berth.cluster;

import dev.berth.cluster.topology.NamedTopology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Declarations that are taken all together or not at all. */
public record InventoryImport(
        List<Declaration> nodes, List<NamedTopology> topologies, List<TpuType> tpuTypes, List<Warning> warnings) {

    /**
     * One node.
     *
     * @param initialDrainReason if present, the node starts as draining; one that exists already keeps its state
     */
    public record Declaration(
            String id, NodeSpec spec, @Nullable String initialDrainReason) {
        public Declaration {
            Require.id("The node id", id);
        }
    }

    public InventoryImport {
        Require.atMost("nodes", nodes.size(), Limits.NODES);
        nodes = List.copyOf(nodes);
        topologies = List.copyOf(topologies);
        tpuTypes = List.copyOf(tpuTypes);
        warnings = List.copyOf(warnings);
    }
}
