package dev.berth.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs the JMH benchmarks, all or those that the arguments match, and prints each one's sizes side by side. */
public final class EngineBench {
    private EngineBench() {}

    public static void main(String[] arguments) throws Exception {
        CommandLineOptions given = new CommandLineOptions(arguments);
        Collection<RunResult> results = new Runner(new OptionsBuilder()
                        .parent(given)
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .forks(given.getForkCount().orElse(1))
                        .warmupIterations(given.getWarmupIterations().orElse(14))
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(given.getMeasurementIterations().orElse(10))
                        .measurementTime(TimeValue.seconds(1))
                        .jvmArgs("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC")
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .build())
                .run();
        Map<String, List<RunResult>> byCase = new TreeMap<>();
        results.forEach(result -> byCase.computeIfAbsent(caseOf(result.getParams()), name -> new ArrayList<>())
                .add(result));
        System.out.printf("%n%-58s %14s %14s %8s %10s%n", "case", "smallest, ns", "largest, ns", "growth", "bytes/op");
        byCase.forEach((name, sizes) -> {
            RunResult largest = sizes.get(sizes.size() - 1);
            double small = sizes.get(0).getPrimaryResult().getScore();
            double large = largest.getPrimaryResult().getScore();
            double garbage =
                    largest.getSecondaryResults().get("gc.alloc.rate.norm").getScore();
            System.out.printf("%-58s %,14.1f %,14.1f %8.1f %,10.0f%n", name, small, large, large / small, garbage);
        });
    }

    /** The benchmark and its parameters, less the size that grows. */
    private static String caseOf(BenchmarkParams params) {
        StringBuilder name = new StringBuilder(params.getBenchmark().replace("dev.berth.bench.", ""));
        params.getParamsKeys().stream()
                .filter(key -> !key.equals("nodes") && !key.equals("devices"))
                .forEach(key -> name.append(' ').append(params.getParam(key)));
        return name.toString();
    }
}
