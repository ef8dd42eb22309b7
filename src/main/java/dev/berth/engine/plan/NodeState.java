package dev.berth.engine.plan;

import dev.berth.cluster.Availability;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.GroupState;
import dev.berth.cluster.Node;
import dev.berth.cluster.Shape;
import java.util.List;
import java.util.stream.IntStream;

/** All that decides what a node has room for. Nodes of equal state get one answer between them. */
record NodeState(Shape shape, Node.Status status, List<GroupState> groups, CpuSet heldCpus, long heldMemoryMib) {
    static NodeState of(Node node) {
        Availability available = node.available();
        List<GroupState> groups = IntStream.range(0, node.shape().groups().size())
                .mapToObj(available::group)
                .toList();
        return new NodeState(node.shape(), node.status(), groups, available.heldCpus(), available.heldMemoryMib());
    }
}
