package dev.berth.api.metrics;

import dev.berth.cluster.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts and times one kind of decision. It holds on to its meters, so that a call never searches the registry. */
public final class DecisionMeters {
    private static final Duration[] BUCKETS = IntStream.of(
                    10, 25, 100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 5_000_000)
            .mapToObj(micros -> Duration.of(micros, ChronoUnit.MICROS))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final String operation;
    private final Timer duration;
    private final Counter granted;
    private final Map<String, Counter> refusedByReason = new ConcurrentHashMap<>();

    public DecisionMeters(MeterRegistry registry, String operation) {
        this.registry = registry;
        this.operation = operation;
        duration = Timer.builder("berth.decision.duration")
                .description("Time to decide; for an allocation, until it is on disk")
                .tag("operation", operation)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
        granted = counter("granted", "none");
    }

    public void record(long startNanos, Outcome<?> outcome) {
        record(startNanos, outcome.isGranted() ? null : outcome.refusal().reason());
    }

    /** Reasons are constants in the code, which bounds the label's values. */
    public void record(long startNanos, @Nullable String refusedFor) {
        duration.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
        Counter counter = refusedFor == null
                ? granted
                : refusedByReason.computeIfAbsent(refusedFor, reason -> counter("refused", reason));
        counter.increment();
    }

    private Counter counter(String outcome, String reason) {
        return Counter.builder("berth.decisions")
                .description("Decisions, by outcome and by the reason for a refusal")
                .tags("operation", operation, "outcome", outcome, "reason", reason)
                .register(registry);
    }
}
