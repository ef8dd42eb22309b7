package dev.berth;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Change;
import dev.berth.cluster.Chunking;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.Device;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.Grant;
import dev.berth.cluster.HostList;
import dev.berth.cluster.NodeFacts;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Pin;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Request;
import dev.berth.cluster.ResourceRequest;
import dev.berth.cluster.Share;
import dev.berth.cluster.topology.NamedTopology;
import dev.berth.cluster.topology.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Builds snapshots for tests, supplying whatever does not matter to them. */
public record Fleet(Cluster cluster) {
    public static Fleet empty() {
        return new Fleet(Cluster.EMPTY);
    }

    public static DeviceGroup gpus(String type, int count, Integer... chunkSizes) {
        return DeviceGroup.of("gpu", type, count, Chunking.of(chunkSizes));
    }

    /** A node that counts neither cores nor memory. */
    public static NodeSpec spec(DeviceGroup... groups) {
        return NodeSpec.BARE.withResources(List.of(groups));
    }

    public static NodeSpec spec(Processors processors, long memoryMib, long weight, DeviceGroup... groups) {
        return new NodeSpec(processors, memoryMib, weight, Map.of(), List.of(groups), null, List.of(), true);
    }

    public static Request.Builder gpusPerNode(int count, String... types) {
        return Request.builder().resources(ResourceRequest.perNode("gpu", count, types));
    }

    public Fleet nodes(String hostList, NodeSpec spec) {
        return new Fleet(cluster.apply(
                HostList.expand(hostList).stream()
                        .map(id -> new Change.NodeStored(NodeFacts.of(id, spec)))
                        .toList(),
                cluster.revision()));
    }

    public Fleet topology(Topology topology) {
        return after(new Change.TopologyStored(new NamedTopology("main", true, topology)));
    }

    public Fleet draining(String node) {
        return after(new Change.NodeStored(cluster.knownNode(node).facts().withDrainReason("")));
    }

    /** Holds these GPUs under an id of its own making. */
    public Fleet holding(String node, Integer... gpus) {
        List<Grant> grants = Arrays.stream(gpus)
                .map(index -> cluster.knownNode(node).hardware().device("gpu", index))
                .map((Device gpu) -> new Grant("gpu", gpu.type(), 1, List.of(Grant.Held.of(gpu))))
                .toList();
        Pin pin = new Pin(node, false, CpuSet.EMPTY, 0, List.of(new Pin.Resource("gpu", List.of(gpus), 0)));
        Share share = new Share(node, 1, false, CpuSet.EMPTY, 0, grants, Map.of());
        return held(Claim.of(List.of(pin)), new Placement(List.of(share)));
    }

    public Fleet held(Claim claim, Placement placement) {
        int serial = cluster.allocations().size();
        while (cluster.allocation("job" + serial) != null) {
            serial++;
        }
        return after(new Change.AllocationStored(Allocation.of("job" + serial, claim, placement)));
    }

    public Fleet after(Change... changes) {
        return new Fleet(cluster.apply(changes));
    }
}
