package dev.berth.cluster.topology;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import java.util.List;

/** Rings of nodes; a segment of a job is an unbroken arc of one. */
public record RingTopology(List<NodeGroup> rings) implements Topology {
    public static final int MAX_RING_NODES = 16;

    public RingTopology {
        rings = NodeGroup.disjoint("ring", rings);
        for (NodeGroup ring : rings) {
            if (ring.nodes().size() > MAX_RING_NODES) {
                throw new InvalidInput("Ring " + Require.quote(ring.name()) + " has "
                        + ring.nodes().size() + " nodes; a ring has at most " + MAX_RING_NODES + ".");
            }
        }
    }
}
