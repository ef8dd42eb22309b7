package dev.berth.engine.place;

import static dev.berth.Fleet.gpus;
import static dev.berth.Fleet.spec;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Change;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.NodeFacts;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Request;
import dev.berth.cluster.ResourceRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A seeded, half-busy fleet of several makes, weights and labels, and the one-node jobs that it sees. */
public final class MixedFleet {
    private static final List<NodeSpec> MAKES = List.of(
            spec(Processors.of(2, 48, 1), 1_048_576, 1, gpus("h100", 8, 1, 2, 4, 8)),
            spec(Processors.of(2, 32, 2), 524_288, 1, gpus("a100", 8, 1, 2, 4, 8)),
            spec(Processors.of(2, 32, 1), 524_288, 5, gpus("a100", 4, 1, 2, 4)),
            spec(Processors.of(1, 32, 1), 131_072, 1, gpus("l4", 2), DeviceGroup.quantity("scratch", null, 1000)),
            spec(Processors.of(2, 64, 1), 524_288, 1));
    private static final List<String> TYPES = List.of("h100", "a100", "l4");

    private MixedFleet() {}

    public static String name(int node) {
        return "n" + node;
    }

    /** Racks of 16 like nodes, in 4 zones; one node in 100 is draining. */
    public static Cluster idle(int nodes) {
        List<Change> changes = new ArrayList<>();
        for (int node = 0; node < nodes; node++) {
            int rack = node / 16;
            NodeSpec spec =
                    MAKES.get(rack % MAKES.size()).withLabels(Map.of("zone", "z" + rack % 4, "rack", "r" + rack));
            changes.add(
                    new Change.NodeStored(NodeFacts.of(name(node), spec).withDrainReason(node % 100 == 7 ? "" : null)));
        }
        return Cluster.EMPTY.apply(changes, 0);
    }

    /** Jobs land on nodes drawn at random, which leaves far more kinds of leftovers than any policy would. */
    public static Cluster halfBusy(int nodes, Random random) {
        Cluster cluster = idle(nodes);
        long devices = cluster.nodes()
                .mapToLong(node -> node.available().freeDevices())
                .sum();
        for (int serial = 0; cluster.usage().devices() < devices / 2; serial++) {
            Request request = job(random)
                    .requiredNodes(List.of(name(random.nextInt(nodes))))
                    .build();
            Outcome<Placement> placed = Placer.place(cluster, request);
            if (placed.isGranted()) {
                Allocation allocation = Allocation.of("seed" + serial, Claim.of(request), placed.value());
                cluster = cluster.apply(new Change.AllocationStored(allocation));
            }
        }
        return cluster;
    }

    /** Devices, CPUs, memory and an end; a third name a type. */
    public static Request.Builder job(Random random) {
        int devices = List.of(1, 1, 1, 2, 2, 4, 8).get(random.nextInt(7));
        String[] types =
                random.nextInt(3) == 0 ? new String[] {TYPES.get(random.nextInt(TYPES.size()))} : new String[0];
        return Request.builder()
                .resources(ResourceRequest.perNode("gpu", devices, types))
                .cpusPerNode(devices * (2 + random.nextInt(12)))
                .memoryMibPerNode(devices * (8_192L + random.nextInt(65_536)))
                .expectedEnd(random.nextInt(4) == 0 ? null : Instant.ofEpochSecond(random.nextInt(100_000)));
    }

    /** A job that may also select a zone or a rack. Some fit nowhere. */
    public static Request.Builder request(Random random, int nodes) {
        Request.Builder request = job(random);
        return switch (random.nextInt(8)) {
            case 0, 1 -> request.nodeLabels(Map.of("zone", Set.of("z" + random.nextInt(4))));
            case 2 -> request.nodeLabels(Map.of("rack", Set.of("r" + random.nextInt(Math.max(1, nodes / 16)))));
            default -> request;
        };
    }
}
