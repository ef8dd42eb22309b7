package dev.berth.bench;

import dev.berth.bench.Wrk.Call;
import dev.berth.bench.Wrk.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * The service over HTTP, as one server's fleet grows through the sizes that the arguments give: its import, rates, heap
 * and restart. At each size all loads are measured in turn, three times over, and the median counts.
 */
public final class ServiceBench {

    private static final int ROUNDS = 3;

    private static final String FLOOR = "liveness probe";

    private final Path scratch;
    private final BenchServer server;

    private int nodesSoFar;

    private ServiceBench(Path scratch, BenchServer server) {
        this.scratch = scratch;
        this.server = server;
    }

    public static void main(String[] arguments) throws Exception {
        Path scratch = Files.createTempDirectory("berth-bench-");
        List<String> sizes = arguments.length > 0 ? List.of(arguments) : List.of("1000", "10000", "100000");
        List<Map<String, Result>> results = new ArrayList<>();
        try (BenchServer server = new BenchServer(scratch.resolve("serving"))) {
            System.out.printf("Empty: start %.1f s, live heap %.0f MiB%n", server.start(), server.liveHeapMib());
            ServiceBench bench = new ServiceBench(scratch, server);
            for (String size : sizes) {
                results.add(bench.measure(Integer.parseInt(size)));
            }
        }
        System.out.printf("%nCost at %s nodes over cost at %s%n", sizes.get(sizes.size() - 1), sizes.get(0));
        results.get(0)
                .forEach((load, small) -> System.out.printf(
                        "  %-24s %.2f%n",
                        load,
                        small.perSecond()
                                / results.get(results.size() - 1).get(load).perSecond()));
        FileUtils.deleteDirectory(scratch.toFile());
    }

    private Map<String, Result> measure(int nodes) throws IOException, InterruptedException {
        Workload workload = new Workload(nodes);
        String inventory = workload.inventory();
        long began = System.nanoTime();
        server.client.must("POST", "/inventory", inventory);
        System.out.printf("%n%,d nodes: import %.2f s%n", nodes, (System.nanoTime() - began) / 1e9);
        server.client.must("PUT", "/topologies/tree", workload.tree());
        server.client.must("PUT", "/topologies/blocks", workload.blocks());
        fill(workload.filling(nodesSoFar), 2L * (nodes - nodesSoFar));
        Map<String, List<Call>> loads = loads(workload);
        if (nodesSoFar == 0) {
            server.warmUp(loads.values());
        }
        Map<String, Result> rates = rates(loads);
        nodesSoFar = nodes;
        server.requireNoFailures();
        rates.forEach((load, result) -> System.out.printf(
                "  %-24s %s  %4.0f%% of the probe%n",
                load, result, 100 * result.perSecond() / rates.get(FLOOR).perSecond()));
        System.out.printf(
                "  %,.0f allocations; live heap %.0f MiB%n", server.metric("berth_allocations{"), server.liveHeapMib());
        Path copy = scratch.resolve("copy-" + nodes);
        FileUtils.copyDirectory(scratch.resolve("serving").toFile(), copy.toFile());
        try (BenchServer restarted = new BenchServer(copy)) {
            System.out.printf(
                    "  start on a copy of its data: %.1f s, live heap %.0f MiB%n",
                    restarted.start(), restarted.liveHeapMib());
        }
        return rates;
    }

    private static Map<String, List<Call>> loads(Workload workload) {
        Map<String, List<Call>> loads = new LinkedHashMap<>();
        loads.put(FLOOR, List.of(new Call("GET", "/actuator/health/liveness", "")));
        loads.put("select", workload.select());
        loads.put("allocate and release", workload.allocateAndRelease());
        loads.put("place one node", workload.placeOne());
        loads.put("filter, limit 10", workload.filter());
        loads.put("place 64 on a tree", workload.place64("tree"));
        loads.put("place 64 on blocks", workload.place64("blocks"));
        return loads;
    }

    /** wrk cannot stop at a count, so the last allocations are made one by one. */
    private void fill(Iterator<Call> calls, long allocations) throws IOException {
        long last = server.revision() + allocations;
        while (last - server.revision() > 6_000) {
            server.run(Stream.generate(calls::next).limit(20_000).toList(), 1);
        }
        for (long reached = server.revision(); reached < last; ) {
            reached = server.client
                    .call("PUT", "/allocations/seed-" + reached, calls.next().body())
                    .revision();
        }
    }

    private Map<String, Result> rates(Map<String, List<Call>> loads) throws IOException, InterruptedException {
        Map<String, List<Result>> runs = new LinkedHashMap<>();
        // The first round is not counted: it lays out the topologies.
        for (int round = -1; round < ROUNDS; round++) {
            for (Map.Entry<String, List<Call>> load : loads.entrySet()) {
                Result result = server.run(load.getValue(), 2);
                if (round >= 0) {
                    runs.computeIfAbsent(load.getKey(), name -> new ArrayList<>())
                            .add(result);
                }
            }
            server.awaitCompiler();
        }
        Map<String, Result> medians = new LinkedHashMap<>();
        runs.forEach((load, results) -> medians.put(load, Result.median(results)));
        return medians;
    }
}
