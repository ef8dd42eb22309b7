package dev.berth.engine.place;

import dev.berth.cluster.Limits;
import dev.berth.cluster.Node;
import dev.berth.cluster.Request;
import dev.berth.cluster.Shape;
import dev.berth.engine.chunk.JobSize;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A demand less all that varies from job to job: names, sizes, ends, and the exact CPUs and memory, which may be rounded
 * to a power of two. Many requests have the same one, so counts of the nodes that pass it are worth remembering.
 */
final class RoughDemand implements Predicate<Node> {
    // An instance outlives its request, as a key among those counts, so what it holds is bounded.
    private static final int MAX_SHAPES = 128;
    private static final int MAX_LABEL_CHARACTERS = 2_048;

    private final Job job;
    private final Portion portion;
    private final boolean assumeIdle;
    private final @Nullable Shape onlyIdleOf;
    private final List<Object> key;
    private final int hash;
    private final Map<Shape, ShapeDemand> byShape = new ConcurrentHashMap<>();

    /** A test for the nodes that might take this demand; with a shape, only for idle nodes of that shape. */
    RoughDemand(Demand demand, boolean assumeIdle, @Nullable Shape onlyIdleOf, LongUnaryOperator rounding) {
        Job exact = demand.job();
        Request asked = exact.request();
        portion = demand.portion();
        long cpus = Math.max(asked.cpusPerNode(), (long) portion.tasks() * exact.cpusPerTask());
        Request request = Request.builder()
                .resources(asked.resources())
                .exclusive(asked.exclusive())
                .nodeLabels(briefLabels(asked.nodeLabels()))
                .cpusPerNode((int) Math.min(rounding.applyAsLong(cpus), Limits.CPUS_PER_NODE))
                .memoryMibPerNode(Math.min(rounding.applyAsLong(asked.memoryMibPerNode()), Limits.QUANTITY))
                .build();
        JobSize size = exact.size();
        JobSize anySize =
                new JobSize(1, 1, size.singleNode() ? size.tasks() : 0, size.tasksPerNode(), size.singleNode(), false);
        job = new Job(request, anySize, null, exact.policy(), 0);
        this.assumeIdle = assumeIdle;
        this.onlyIdleOf = onlyIdleOf;
        key = List.of(request, anySize, portion, assumeIdle, onlyIdleOf == null ? Set.of() : onlyIdleOf);
        hash = key.hashCode();
    }

    private static Map<String, Set<String>> briefLabels(Map<String, Set<String>> labels) {
        long characters = 0;
        for (Map.Entry<String, Set<String>> label : labels.entrySet()) {
            characters += label.getKey().length()
                    + label.getValue().stream().mapToLong(String::length).sum();
        }
        return characters <= MAX_LABEL_CHARACTERS ? labels : Map.of();
    }

    @Override
    public boolean test(Node node) {
        if (onlyIdleOf != null
                && (node.status() != Node.Status.IDLE || !node.shape().equals(onlyIdleOf))) {
            return false;
        }
        if (byShape.size() > MAX_SHAPES) {
            byShape.clear();
        }
        ShapeDemand demand = byShape.computeIfAbsent(node.shape(), shape -> new ShapeDemand(job, portion, shape));
        return (assumeIdle ? demand.never() == null : demand.fits(node))
                && Scope.matches(job.request().nodeLabels(), node);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RoughDemand rough && hash == rough.hash && key.equals(rough.key);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
