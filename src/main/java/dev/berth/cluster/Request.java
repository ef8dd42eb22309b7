package dev.berth.cluster;

import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a job asks for, as the caller put it. A number of 0 was not given. Two requests that mean the same are equal,
 * which is how a retry is recognised.
 */
public record Request(
        List<ResourceRequest> resources,
        @Nullable String layout,
        int minNodes,
        int maxNodes,
        int tasks,
        int tasksPerNode,
        int cpusPerTask,
        int cpusPerNode,
        long memoryMibPerNode,
        boolean exclusive,
        boolean enforceBinding,
        @Nullable String topology,
        int nodesPerSegment,
        @Nullable String within,
        boolean contiguous,
        Map<String, Set<String>> nodeLabels,
        Set<String> requiredNodes,
        Set<String> excludedNodes,
        @Nullable Policy policy,
        @Nullable Instant expectedEnd) {

    public Request {
        Require.atMost("resources in a request", resources.size(), Limits.RESOURCES_PER_REQUEST);
        resources = List.copyOf(resources);
        requireDistinct(resources);
        Require.inRange("minNodes", minNodes, 0, Limits.NODES);
        Require.inRange("maxNodes", maxNodes, 0, Limits.NODES);
        Require.inRange("tasks", tasks, 0, Limits.TASKS);
        Require.inRange("tasksPerNode", tasksPerNode, 0, Limits.CPUS_PER_NODE);
        Require.inRange("cpusPerTask", cpusPerTask, 0, Limits.CPUS_PER_NODE);
        Require.inRange("cpusPerNode", cpusPerNode, 0, Limits.CPUS_PER_NODE);
        Require.inRange("memoryMibPerNode", memoryMibPerNode, 0, Limits.QUANTITY);
        Require.inRange("nodesPerSegment", nodesPerSegment, 0, Limits.NODES);
        Require.that(maxNodes == 0 || minNodes <= maxNodes, "minNodes must not be above maxNodes.");
        layout = layout == null ? null : Require.text("layout", layout);
        topology = topology == null ? null : Require.id("topology", topology);
        within = within == null ? null : Require.word("within", within);
        nodeLabels = copyOf(nodeLabels);
        requiredNodes = nodeNames("A name in requiredNodes", requiredNodes);
        excludedNodes = nodeNames("A name in excludedNodes", excludedNodes);
        for (String node : requiredNodes) {
            if (excludedNodes.contains(node)) {
                throw new InvalidInput(node + " is in both requiredNodes and excludedNodes.");
            }
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return new Builder()
                .resources(resources)
                .layout(layout)
                .minNodes(minNodes)
                .maxNodes(maxNodes)
                .tasks(tasks)
                .tasksPerNode(tasksPerNode)
                .cpusPerTask(cpusPerTask)
                .cpusPerNode(cpusPerNode)
                .memoryMibPerNode(memoryMibPerNode)
                .exclusive(exclusive)
                .enforceBinding(enforceBinding)
                .topology(topology)
                .nodesPerSegment(nodesPerSegment)
                .within(within)
                .contiguous(contiguous)
                .nodeLabels(nodeLabels)
                .requiredNodes(requiredNodes)
                .excludedNodes(excludedNodes)
                .policy(policy)
                .expectedEnd(expectedEnd);
    }

    /** Two entries that could draw on one group would have to be added up, which the caller can do unambiguously. */
    private static void requireDistinct(List<ResourceRequest> resources) {
        for (int i = 1; i < resources.size(); i++) {
            ResourceRequest one = resources.get(i);
            for (ResourceRequest other : resources.subList(0, i)) {
                boolean overlap = one.types().isEmpty()
                        || other.types().isEmpty()
                        || !Collections.disjoint(one.types(), other.types());
                if (overlap && one.name().equals(other.name())) {
                    throw new InvalidInput("resources names " + Require.quote(one.name())
                            + " twice; give one entry, or different types in each.");
                }
            }
        }
    }

    private static Map<String, Set<String>> copyOf(Map<String, Set<String>> labels) {
        if (labels.isEmpty()) {
            return Map.of();
        }
        Require.atMost("keys in nodeLabels", labels.size(), Limits.LABELS_PER_NODE);
        Map<String, Set<String>> copy = new HashMap<>();
        labels.forEach((key, values) -> {
            Require.word("A key of nodeLabels", key);
            Require.that(!values.isEmpty(), "Each key of nodeLabels needs at least one allowed value.");
            values.forEach(value -> Require.text("A value in nodeLabels", value));
            copy.put(key, copyOf(values));
        });
        return Map.copyOf(copy);
    }

    /** Set.copyOf probes linearly, and takes quadratic time on long runs of like names. */
    private static Set<String> copyOf(Set<String> names) {
        return names.size() <= 2 ? Set.copyOf(names) : Collections.unmodifiableSet(new HashSet<>(names));
    }

    private static Set<String> nodeNames(String field, Set<String> names) {
        names.forEach(name -> Require.id(field, name));
        return copyOf(names);
    }

    /** Starts as a request for one node and nothing on it. */
    public static final class Builder {
        private List<ResourceRequest> resources = List.of();
        private @Nullable String layout;
        private int minNodes;
        private int maxNodes;
        private int tasks;
        private int tasksPerNode;
        private int cpusPerTask;
        private int cpusPerNode;
        private long memoryMibPerNode;
        private boolean exclusive;
        private boolean enforceBinding;
        private @Nullable String topology;
        private int nodesPerSegment;
        private @Nullable String within;
        private boolean contiguous;
        private Map<String, Set<String>> nodeLabels = Map.of();
        private Set<String> requiredNodes = Set.of();
        private Set<String> excludedNodes = Set.of();
        private @Nullable Policy policy;
        private @Nullable Instant expectedEnd;

        private Builder() {}

        public Builder resources(ResourceRequest... value) {
            return resources(List.of(value));
        }

        /** Exactly this many nodes. */
        public Builder nodes(int count) {
            return minNodes(count).maxNodes(count);
        }

        public Builder resources(List<ResourceRequest> value) {
            resources = value;
            return this;
        }

        public Builder layout(@Nullable String value) {
            layout = value;
            return this;
        }

        public Builder minNodes(int value) {
            minNodes = value;
            return this;
        }

        public Builder maxNodes(int value) {
            maxNodes = value;
            return this;
        }

        public Builder tasks(int value) {
            tasks = value;
            return this;
        }

        public Builder tasksPerNode(int value) {
            tasksPerNode = value;
            return this;
        }

        public Builder cpusPerTask(int value) {
            cpusPerTask = value;
            return this;
        }

        public Builder cpusPerNode(int value) {
            cpusPerNode = value;
            return this;
        }

        public Builder memoryMibPerNode(long value) {
            memoryMibPerNode = value;
            return this;
        }

        public Builder exclusive(boolean value) {
            exclusive = value;
            return this;
        }

        public Builder enforceBinding(boolean value) {
            enforceBinding = value;
            return this;
        }

        public Builder topology(@Nullable String value) {
            topology = value;
            return this;
        }

        public Builder nodesPerSegment(int value) {
            nodesPerSegment = value;
            return this;
        }

        public Builder within(@Nullable String value) {
            within = value;
            return this;
        }

        public Builder contiguous(boolean value) {
            contiguous = value;
            return this;
        }

        public Builder nodeLabels(Map<String, Set<String>> value) {
            nodeLabels = value;
            return this;
        }

        public Builder policy(@Nullable Policy value) {
            policy = value;
            return this;
        }

        public Builder expectedEnd(@Nullable Instant value) {
            expectedEnd = value;
            return this;
        }

        public Builder requiredNodes(Collection<String> names) {
            requiredNodes = names.isEmpty() ? Set.of() : new HashSet<>(names);
            return this;
        }

        public Builder excludedNodes(Collection<String> names) {
            excludedNodes = names.isEmpty() ? Set.of() : new HashSet<>(names);
            return this;
        }

        public Request build() {
            return new Request(
                    resources,
                    layout,
                    minNodes,
                    maxNodes,
                    tasks,
                    tasksPerNode,
                    cpusPerTask,
                    cpusPerNode,
                    memoryMibPerNode,
                    exclusive,
                    enforceBinding,
                    topology,
                    nodesPerSegment,
                    within,
                    contiguous,
                    nodeLabels,
                    requiredNodes,
                    excludedNodes,
                    policy,
                    expectedEnd);
        }
    }
}
