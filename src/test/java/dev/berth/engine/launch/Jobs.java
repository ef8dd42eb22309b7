package dev.berth.engine.launch;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.Device;
import dev.berth.cluster.Grant;
import dev.berth.cluster.Node;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Request;
import dev.berth.cluster.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Jobs that hold every device of a fleet, so that a test of the launch does not depend on placement. */
final class Jobs {
    private Jobs() {}

    static Allocation onWholeFleet(Cluster cluster, Request.Builder request, IntUnaryOperator tasksOnNode) {
        List<Share> shares = new ArrayList<>();
        cluster.nodes().forEach(node -> shares.add(whole(cluster, node, tasksOnNode.applyAsInt(shares.size()))));
        return Allocation.of("job", Claim.of(request.build()), new Placement(shares));
    }

    private static Share whole(Cluster cluster, Node node, int tasks) {
        List<List<Device>> groups = IntStream.range(0, node.hardware().groups().size())
                .mapToObj(node.hardware()::devices)
                .toList();
        List<Grant> grants = groups.stream()
                .map(group -> new Grant(
                        group.get(0).resource(),
                        group.get(0).type(),
                        group.size(),
                        group.stream().map(Grant.Held::of).toList()))
                .toList();
        List<Device> all = groups.stream().flatMap(List::stream).toList();
        boolean oneHost = cluster.nodeCount() == 1;
        return new Share(
                node.id(), tasks, true, CpuSet.EMPTY, 0, grants, DeviceEnvironment.of(cluster, node, all, oneHost));
    }
}
