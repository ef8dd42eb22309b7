package dev.berth.engine.place;

import dev.berth.cluster.Request;
import dev.berth.cluster.ResourceRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What makes a placement on {@link SmallNode}s legal, written out with no regard for speed.
 *
 * @param mayGoTogether the topology's rule on a set of node names
 */
record PlainRules(Request request, Predicate<List<String>> mayGoTogether) {
    /** One node's part of a placement. */
    record Part(SmallNode node, int tasks, int gpus, int cores) {}

    private record Sum(int tasks, int gpus) {}

    boolean isLegal(List<Part> parts) {
        int gpus = parts.stream().mapToInt(part -> Integer.bitCount(part.gpus)).sum();
        return allowsNodes(parts.stream().map(Part::node).toList())
                && parts.stream().allMatch(this::isLegal)
                && allows(new Sum(parts.stream().mapToInt(Part::tasks).sum(), gpus));
    }

    /** Every set of nodes that has a legal placement. */
    List<List<SmallNode>> legalSets(List<SmallNode> fleet) {
        List<Set<Sum>> options = fleet.stream().map(this::options).toList();
        List<List<SmallNode>> legal = new ArrayList<>();
        for (int set = 1; set < 1 << fleet.size(); set++) {
            Set<Sum> sums = Set.of(new Sum(0, 0));
            for (int member : SmallNode.members(set)) {
                Set<Sum> next = new HashSet<>();
                sums.forEach(a ->
                        options.get(member).forEach(b -> next.add(new Sum(a.tasks + b.tasks, a.gpus + b.gpus))));
                sums = next;
            }
            List<SmallNode> nodes =
                    SmallNode.members(set).stream().map(fleet::get).toList();
            if (allowsNodes(nodes) && sums.stream().anyMatch(this::allows)) {
                legal.add(nodes);
            }
        }
        return legal;
    }

    private Set<Sum> options(SmallNode node) {
        Set<Sum> options = new HashSet<>();
        for (int tasks = 1; tasks <= 6; tasks++) {
            for (int gpus = 0; gpus < 1 << node.gpus(); gpus++) {
                for (int cores = 0; cores <= node.allCores(); cores++) {
                    if (isLegal(new Part(node, tasks, gpus, cores))) {
                        options.add(new Sum(tasks, Integer.bitCount(gpus)));
                    }
                }
            }
        }
        return options;
    }

    private boolean allowsNodes(List<SmallNode> nodes) {
        List<String> names = nodes.stream().map(SmallNode::name).toList();
        return names.size() >= Math.max(1, request.minNodes())
                && names.size() <= (request.maxNodes() > 0 ? request.maxNodes() : request.tasks())
                && Set.copyOf(names).size() == names.size()
                && names.containsAll(request.requiredNodes())
                && names.stream().noneMatch(request.excludedNodes()::contains)
                && mayGoTogether.test(names);
    }

    private boolean allows(Sum sum) {
        long perJob = wanted() == null ? 0 : wanted().perJob();
        return (request.tasks() == 0 || sum.tasks == request.tasks())
                && (perJob == 0 || (request.exclusive() ? sum.gpus >= perJob : sum.gpus == perJob));
    }

    private boolean isLegal(Part part) {
        SmallNode node = part.node;
        int fixedTasks = Math.max(1, request.tasksPerNode());
        boolean tasksAllowed = request.tasks() == 0
                ? part.tasks == fixedTasks
                : part.tasks >= 1 && (request.tasksPerNode() == 0 || part.tasks <= fixedTasks);
        return tasksAllowed
                && (part.gpus & node.heldGpus()) == 0
                && (part.cores & node.heldCores()) == 0
                && !node.draining()
                && request.memoryMibPerNode() <= node.memory() - node.heldMemory()
                && (request.exclusive() ? isWholeNode(part) : hasRightGpus(part) && hasRightCores(part));
    }

    private boolean isWholeNode(Part part) {
        SmallNode node = part.node;
        return node.isIdle()
                && part.gpus == (1 << node.gpus()) - 1
                && part.cores == node.allCores()
                && node.gpus() >= gpusFor(part.tasks)
                && Integer.bitCount(part.cores) >= cpusFor(part.tasks);
    }

    private boolean hasRightGpus(Part part) {
        ResourceRequest wanted = wanted();
        int count = Integer.bitCount(part.gpus);
        if (wanted == null || (wanted.perJob() > 0 ? count < 1 : count != gpusFor(part.tasks))) {
            return wanted == null && count == 0;
        }
        if (!part.node.isChunked()) {
            return wanted.perSocket() == 0 || Integer.bitCount(part.gpus & part.node.gpusOn(0)) == wanted.perSocket();
        }
        boolean single = request.maxNodes() == 1 || request.tasks() == 1;
        boolean fixedNeed =
                wanted.perNode() > 0 || (wanted.perTask() > 0 && (single || part.tasks == request.tasksPerNode()));
        return fixedNeed && part.node.isChunk(part.gpus) && (single || count == part.node.gpus());
    }

    private boolean hasRightCores(Part part) {
        SmallNode node = part.node;
        int bound = 0;
        int boundCores = 0;
        for (int socket = 0; socket < 2 && request.enforceBinding(); socket++) {
            if ((part.gpus & node.gpusOn(socket)) != 0) {
                if ((part.cores & node.coresOn(socket)) == 0) {
                    return false;
                }
                bound++;
                boundCores |= node.coresOn(socket);
            }
        }
        int othersKept = node.keptFor((1 << node.gpus()) - 1 & ~part.gpus);
        boolean strays =
                (part.cores & ~boundCores) != 0 && (boundCores & ~(part.cores | node.heldCores() | othersKept)) != 0;
        return !strays
                && (part.cores & othersKept) == 0
                && Integer.bitCount(part.cores) == Math.max(bound, cpusFor(part.tasks));
    }

    private int cpusFor(int tasks) {
        return Math.max(request.cpusPerNode(), tasks * request.cpusPerTask());
    }

    private long gpusFor(int tasks) {
        ResourceRequest wanted = wanted();
        return wanted == null
                ? 0
                : wanted.perNode() + wanted.perTask() * tasks + 2 * wanted.perSocket() + Math.min(1, wanted.perJob());
    }

    private ResourceRequest wanted() {
        return request.resources().isEmpty() ? null : request.resources().get(0);
    }
}
