package dev.berth.bench;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Change;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Node;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Request;
import dev.berth.engine.place.MixedFleet;
import dev.berth.engine.place.NodeFilter;
import dev.berth.engine.place.Placer;
import dev.berth.engine.place.PlainScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * One-node decisions and writes on a half-busy {@link MixedFleet}. Every eighth read follows a write, whose time counts.
 * A write releases a random allocation or holds it again, so the fleet stays as busy and as untidy as it began.
 */
@State(Scope.Thread)
public class FleetBenchmark {
    private static final int CASES = 4096;
    private static final int READS_PER_WRITE = 8;

    @Param({"1000", "100000"})
    public int nodes;

    private final Random random = new Random(1);
    private final List<Request> requests = new ArrayList<>();
    private final List<Request> deviceRequests = new ArrayList<>();
    private Cluster cluster;
    private List<Node> allNodes;
    private List<Allocation> held;
    private Allocation released;
    private int next;

    @Setup
    public void buildFleet() {
        cluster = MixedFleet.halfBusy(nodes, random);
        allNodes = cluster.nodes().toList();
        held = List.copyOf(cluster.allocations().values());
        for (int i = 0; i < CASES; i++) {
            Request request = MixedFleet.request(random, nodes).build();
            requests.add(request);
            deviceRequests.add(
                    request.toBuilder().cpusPerNode(0).memoryMibPerNode(0).build());
        }
        // Or the first iterations would time the collector as it moves the new fleet out of the young generation.
        System.gc();
    }

    /** A refusal's reasons are read too, as a caller would. */
    @Benchmark
    public Object place() {
        Request request = nextOf(requests);
        Outcome<Placement> outcome = Placer.place(cluster, request);
        return outcome.isGranted() ? outcome : outcome.refusal().rejected();
    }

    @Benchmark
    public Object scoreEveryNode() {
        Request request = nextOf(requests);
        return new PlainScan(cluster, request).best(allNodes);
    }

    @Benchmark
    public Object filter() {
        Request request = nextOf(deviceRequests);
        return NodeFilter.filter(cluster, request, null, false, 10);
    }

    @Benchmark
    public Object filterByCpusAndMemoryToo() {
        Request request = nextOf(requests);
        return NodeFilter.filter(cluster, request, null, false, 10);
    }

    /** Decides a job, holds it and releases it. */
    @Benchmark
    public Object allocateAndRelease() {
        Request request = nextOf(requests);
        Outcome<Placement> outcome = Placer.place(cluster, request);
        if (outcome.isGranted()) {
            String id = held.get(random.nextInt(held.size())).id() + "-next";
            cluster = cluster.apply(new Change.AllocationStored(Allocation.of(id, Claim.of(request), outcome.value())))
                    .apply(new Change.AllocationRemoved(id));
        }
        return cluster;
    }

    /** Applies one decided change to a node drawn at random. */
    @Benchmark
    public Object write() {
        if (released == null) {
            released = held.get(random.nextInt(held.size()));
            cluster = cluster.apply(new Change.AllocationRemoved(released.id()));
        } else {
            cluster = cluster.apply(new Change.AllocationStored(released));
            released = null;
        }
        return cluster;
    }

    private Request nextOf(List<Request> cases) {
        next = (next + 1) & (CASES - 1);
        if (next % READS_PER_WRITE == 0) {
            write();
        }
        return cases.get(next);
    }
}
