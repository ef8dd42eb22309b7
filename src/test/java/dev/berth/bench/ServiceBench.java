package dev.berth.bench;

import dev.berth.bench.Wrk.Call;
import dev.berth.bench.Wrk.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * The service over HTTP at each fleet size that the arguments give: its import, rates, heap and restart, and how they
 * grow. Each load is warmed up, then all are measured in turn, three times over, and the median counts.
 */
public final class ServiceBench {
    private static final int CONNECTIONS = 64;
    private static final int ROUNDS = 3;
    private static final String FLOOR = "liveness probe";

    private ServiceBench() {}

    public static void main(String[] arguments) throws Exception {
        Path scratch = Files.createTempDirectory("berth-bench-");
        List<String> sizes = arguments.length > 0 ? List.of(arguments) : List.of("1000", "10000", "100000");
        List<Map<String, Result>> results = new ArrayList<>();
        for (String size : sizes) {
            results.add(measure(scratch.resolve(size), Integer.parseInt(size)));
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

    private static Map<String, Result> measure(Path home, int nodes) throws IOException, InterruptedException {
        Workload workload = new Workload(nodes);
        try (BenchServer server = new BenchServer(home)) {
            double emptyStart = server.start();
            double emptyHeap = server.liveHeapMib();
            long began = System.nanoTime();
            server.client.must("POST", "/inventory", workload.inventory());
            System.out.printf("%n%,d nodes: import %.2f s%n", nodes, (System.nanoTime() - began) / 1e9);
            server.client.must("PUT", "/topologies/tree", workload.tree());
            server.client.must("PUT", "/topologies/blocks", workload.blocks());
            Wrk wrk = new Wrk(home, server.port, CONNECTIONS);
            Map<String, List<Call>> loads = loads(workload);
            fill(server, wrk, workload, nodes);
            Map<String, Result> rates = rates(server, wrk, loads);
            server.requireNoFailures();
            rates.forEach((load, result) -> System.out.printf(
                    "  %-24s %s  %4.0f%% of the probe%n",
                    load, result, 100 * result.perSecond() / rates.get(FLOOR).perSecond()));
            System.out.printf(
                    "  %,.0f allocations; live heap %.0f MiB (empty: %.0f)%n",
                    server.metric("berth_allocations{"), server.liveHeapMib(), emptyHeap);
            server.stop();
            System.out.printf("  restart %.1f s (empty: %.1f)%n", server.start(), emptyStart);
            return rates;
        }
    }

    private static Map<String, List<Call>> loads(Workload workload) {
        Map<String, List<Call>> loads = new LinkedHashMap<>();
        loads.put(FLOOR, List.of(new Call("GET", "/actuator/health/liveness", "")));
        loads.put(
                "select",
                workload.select().stream()
                        .filter(call -> call.method().equals("POST"))
                        .toList());
        loads.put("select among writes", workload.select());
        loads.put("allocate and release", workload.allocateAndRelease());
        loads.put("place one node", workload.placeOne());
        loads.put("filter, limit 10", workload.filter());
        loads.put("place 64 on a tree", workload.place64("tree"));
        loads.put("place 64 on blocks", workload.place64("blocks"));
        return loads;
    }

    /** Makes two allocations for each node. wrk cannot stop at a count, so the last ones are made one by one. */
    private static void fill(BenchServer server, Wrk wrk, Workload workload, int nodes) throws IOException {
        long last = revision(server) + 2L * nodes;
        while (last - revision(server) > 8_000) {
            wrk.run(workload.filling(), 1);
        }
        for (int serial = 0; revision(server) < last; ) {
            for (Call call : workload.filling()) {
                if (server.client
                                .call("PUT", "/allocations/seed-" + serial++, call.body())
                                .revision()
                        >= last) {
                    break;
                }
            }
        }
    }

    private static long revision(BenchServer server) {
        return server.client.call("GET", "/topologies/none").revision();
    }

    private static Map<String, Result> rates(BenchServer server, Wrk wrk, Map<String, List<Call>> loads)
            throws IOException {
        Map<String, List<Result>> runs = new LinkedHashMap<>();
        for (int round = -1; round < ROUNDS; round++) {
            for (Map.Entry<String, List<Call>> load : loads.entrySet()) {
                Result result = wrk.run(load.getValue(), round < 0 ? 4 : 2);
                server.client.must("POST", "/reconcile", Workload.releaseLeftovers(revision(server)));
                if (round >= 0) {
                    runs.computeIfAbsent(load.getKey(), name -> new ArrayList<>())
                            .add(result);
                }
            }
        }
        Map<String, Result> medians = new LinkedHashMap<>();
        runs.forEach((load, results) -> medians.put(load, Result.median(results)));
        return medians;
    }
}
