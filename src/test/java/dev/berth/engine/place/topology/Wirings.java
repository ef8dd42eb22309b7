package dev.berth.engine.place.topology;

import dev.berth.Fleet;
import dev.berth.cluster.Claim;
import dev.berth.cluster.HostList;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.NodeGroup;
import dev.berth.cluster.topology.TreeTopology;
import dev.berth.engine.place.Placer;
import java.util.List;
import java.util.stream.IntStream;

/** Short ways to write topologies, and jobs on them, in tests. */
public final class Wirings {
    private Wirings() {}

    public static TreeTopology.Switch leaf(String name, String nodes) {
        return new TreeTopology.Switch(name, HostList.expand(nodes), List.of());
    }

    public static TreeTopology.Switch parent(String name, String children) {
        return new TreeTopology.Switch(name, List.of(), HostList.expand(children));
    }

    public static TreeTopology tree(TreeTopology.Switch... switches) {
        return new TreeTopology(List.of(switches));
    }

    /** Named b1, b2 and so on. */
    public static List<NodeGroup> groups(String... hostLists) {
        return IntStream.range(0, hostLists.length)
                .mapToObj(at -> new NodeGroup("b" + (at + 1), HostList.expand(hostLists[at])))
                .toList();
    }

    /** Blocks of the first size, over n1, n2 and so on. */
    public static BlockTopology blocks(int count, Integer... sizes) {
        return new BlockTopology(
                List.of(sizes),
                groups(IntStream.range(0, count)
                        .mapToObj(at -> "n[" + (at * sizes[0] + 1) + "-" + (at + 1) * sizes[0] + "]")
                        .toArray(String[]::new)));
    }

    static NodeSpec weighing(long weight) {
        return Fleet.spec(Processors.of(1, 8, 1), 0, weight);
    }

    static Request.Builder job(int nodes) {
        return Request.builder().nodes(nodes).exclusive(true);
    }

    /** Holds each of these nodes whole, under a job of its own. Call it before adding a torus. */
    static Fleet busy(Fleet fleet, String hostList) {
        Fleet after = fleet;
        for (String node : hostList.isEmpty() ? List.<String>of() : HostList.expand(hostList)) {
            Request request = job(1).requiredNodes(List.of(node)).build();
            after = after.held(
                    Claim.of(request), Placer.place(after.cluster(), request).value());
        }
        return after;
    }

    static Outcome<Placement> place(Fleet fleet, Request.Builder request) {
        return Placer.place(fleet.cluster(), request.build());
    }

    /** The ranks' nodes as text, or the refusal's kind and reason. */
    static String answer(Fleet fleet, Request.Builder request) {
        Outcome<Placement> outcome = place(fleet, request);
        return outcome.isGranted()
                ? String.join(" ", outcome.value().nodes())
                : outcome.refusal().kind() + " " + outcome.refusal().reason();
    }

    static String ranks(String hostList) {
        return String.join(" ", HostList.expand(hostList));
    }
}
