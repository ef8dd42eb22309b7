package dev.berth.cluster.topology;

import dev.berth.cluster.Node;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One topology as it lies over the nodes of one snapshot. */
public final class TopologyIndex {
    private final NamedTopology named;
    private final Map<String, Node> nodes;

    private TopologyIndex(NamedTopology named, Map<String, Node> nodes) {
        this.named = named;
        this.nodes = nodes;
    }

    /** Lays a topology over the snapshot's own map of nodes, which never changes. */
    public static TopologyIndex of(NamedTopology named, Map<String, Node> nodes) {
        return new TopologyIndex(named, nodes);
    }

    /** The index once a node has come, gone or changed; {@code nodesNow} shows the change already. */
    public TopologyIndex after(@Nullable Node before, @Nullable Node after, Map<String, Node> nodesNow) {
        return new TopologyIndex(named, nodesNow);
    }

    public NamedTopology named() {
        return named;
    }

    public @Nullable Node node(String id) {
        return nodes.get(id);
    }
}
