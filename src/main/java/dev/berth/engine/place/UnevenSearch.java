package dev.berth.engine.place;

import dev.berth.cluster.Node;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Refusal.Kind;
import dev.berth.cluster.ResourceRequest;
import dev.berth.cluster.index.NodeClass;
import dev.berth.engine.chunk.DeviceRefusal;
import dev.berth.engine.chunk.JobSize;
import dev.berth.engine.place.topology.NodeChooser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds nodes for a job whose tasks or devices may be dealt unequally, so that whether a node will do depends on the
 * others. For each node count it tries the topology's cheapest choice, then nodes that can take an even part, then the
 * roomiest nodes, and at last every set that is roomy enough, until its steps run out.
 */
final class UnevenSearch {
    private static final long STEP_BUDGET = 2_000_000;

    /** Kept for the quick tries at other node counts, so that one hopeless count cannot use up all the steps. */
    private static final long RESERVE = STEP_BUDGET / 2;

    /** Asking the topology costs about this many steps, besides one for each node. */
    private static final int STEPS_PER_CHOICE = 100;

    /** It also passes over the whole fleet's leaves or names, however few nodes fit. */
    private static final int NODES_PASSED_PER_STEP = 8;

    private static final int WEIGHTS_TRIED = 8;

    private final FittingNodes least;
    private final NodeChooser chooser;
    private final Dealer dealer;
    private final JobSize size;
    private final Set<String> required;
    private long stepsLeft = STEP_BUDGET;
    private boolean unproven;
    private @Nullable Refusal topologyRefusal;

    UnevenSearch(FittingNodes least, NodeChooser chooser) {
        this.least = least;
        this.chooser = chooser;
        Job job = least.demand().job();
        dealer = new Dealer(job, least.assumesIdle());
        size = job.size();
        required = job.request().requiredNodes();
    }

    Outcome<List<Choice>> run() {
        int min = Math.max(size.minNodes(), required.size());
        int max = Math.min(size.maxNodes(), least.scope().cluster().nodeCount());
        if (!size.asFewNodesAsPossible()) {
            Outcome<List<Node>> most = chooser.choose(least, min, size.maxNodes());
            if (!most.isGranted()) {
                return Outcome.refused(most.refusal());
            }
            List<Choice> dealt = dealer.deal(most.value());
            if (dealt != null) {
                return Outcome.granted(dealt);
            }
            max = most.value().size();
        }
        for (long ceiling : weightCeilings(min == max || size.asFewNodesAsPossible())) {
            List<Choice> found = new Tier(ceiling).search(min, max);
            if (found != null) {
                return Outcome.granted(found);
            }
        }
        return Outcome.refused(refusal(max));
    }

    /** Lighter nodes are tried on their own first, unless the job wants as many nodes as can be had. */
    private List<Long> weightCeilings(boolean lighterFirst) {
        TreeSet<Long> weights = new TreeSet<>();
        for (NodeClass nodeClass : least.scope().cluster().classes()) {
            if (lighterFirst && weights.size() < WEIGHTS_TRIED && least.classMayFit(nodeClass.first())) {
                weights.add(nodeClass.first().weight());
            }
        }
        weights.pollLast();
        weights.add(Long.MAX_VALUE);
        return List.copyOf(weights);
    }

    private Refusal refusal(int max) {
        if (unproven || dealer.gaveUp() || stepsLeft <= 0) {
            return new Refusal.Stated(
                    Kind.NOT_NOW,
                    NodeChooser.SEARCH_LIMIT,
                    "The search for nodes that can share out the job ran out of steps; give every node the same"
                            + " part, with tasksPerNode or perNode, or try again later.");
        }
        Tier all = new Tier(Long.MAX_VALUE);
        Kind kind = least.assumesIdle() ? Kind.NEVER : Kind.NOT_NOW;
        for (int dimension = 0; dimension < dealer.dimensions(); dimension++) {
            long[] sums = all.roomiestSums(dimension);
            long room = sums[Math.min(max, sums.length - 1)];
            if (room < dealer.total(dimension)) {
                String what = dimension == Portion.TASKS
                        ? "tasks"
                        : least.demand()
                                .job()
                                .request()
                                .resources()
                                .get(dimension - 1)
                                .label();
                return new Refusal.Stated(
                        kind,
                        "TOO_LITTLE_ROOM",
                        "The job needs room for " + dealer.total(dimension) + " " + what + ", and the best "
                                + Math.min(max, sums.length - 1) + " nodes have room for " + room
                                + "; allow more nodes or ask for less.");
            }
        }
        Refusal partial = partialDomain(all.pool());
        Refusal rule = partial != null ? partial : topologyRefusal;
        return rule != null
                ? rule
                : new Refusal.Stated(
                        kind,
                        "TOO_LITTLE_ROOM",
                        "No set of nodes that may go together has room for the whole job; allow more nodes or ask for less.");
    }

    /** The chunk rule that forbids the last, partly filled node, if one does. */
    private @Nullable Refusal partialDomain(List<Node> pool) {
        int perNode = size.tasksPerNode();
        if (perNode == 0 || size.tasks() == (long) perNode * size.minNodes() || pool.isEmpty()) {
            return null;
        }
        ResourceRequest resource = dealer.demandingFullNodes(pool.get(0).shape());
        long tasksOnLast = Math.max(1, size.tasks() - (long) perNode * (size.minNodes() - 1));
        return resource == null
                ? null
                : new DeviceRefusal.PartialDomain(
                        resource, resource.perTask() * tasksOnLast, resource.perTask() * perNode);
    }

    /** The search among the nodes up to one weight. */
    private final class Tier {
        private final long ceiling;
        private final long[][] sums = new long[dealer.dimensions()][];
        private @Nullable List<Node> pool;

        Tier(long ceiling) {
            this.ceiling = ceiling;
        }

        @Nullable
        List<Choice> search(int min, int max) {
            boolean upward = size.asFewNodesAsPossible();
            int first = upward ? Math.max(min, fewestIfIdle()) : max;
            int last = max;
            boolean lastIsKnown = !upward;
            for (int count = first; count >= min && count <= last && stepsLeft > 0; count += upward ? 1 : -1) {
                // The first try is even and needs no look at every node, which is all that most jobs need.
                List<Choice> found = count == first ? among(evenFor(count), count) : null;
                if (found == null && hasRoom(count)) {
                    Outcome<List<Node>> cheapest = choose(least, count, count);
                    if (cheapest.isGranted()) {
                        found = thoroughly(cheapest.value(), count);
                    } else {
                        topologyRefusal = cheapest.refusal();
                        last = lastIsKnown ? last : mostTogether(count, max);
                        lastIsKnown = true;
                    }
                }
                if (found != null) {
                    return found;
                }
            }
            return null;
        }

        private boolean admits(Node node) {
            return node.weight() <= ceiling || required.contains(node.id());
        }

        private FittingNodes evenFor(int count) {
            return new FittingNodes(least.scope(), dealer.demand(dealer.evenPortion(count)), least.assumesIdle());
        }

        private int fewestIfIdle() {
            long most = 1;
            for (NodeClass nodeClass : least.scope().cluster().classes()) {
                Node node = nodeClass.first();
                if ((node.weight() <= ceiling || !required.isEmpty()) && least.classMayFit(node)) {
                    most = Math.max(most, dealer.capacity(node, true)[Portion.TASKS]);
                }
            }
            return (int) ((size.tasks() + most - 1) / most);
        }

        /** The most nodes within the range that the topology lets go together, or 0. */
        private int mostTogether(int min, int max) {
            Outcome<List<Node>> most = choose(least, min, max);
            return most.isGranted() ? most.value().size() : 0;
        }

        private @Nullable List<Choice> thoroughly(List<Node> cheapest, int count) {
            List<Choice> found = dealer.deal(cheapest);
            found = found != null ? found : among(evenFor(count), count);
            if (found != null || !maySift()) {
                return found;
            }
            long threshold = room(pool().get(count - 1));
            found = sifted(node -> room(node) >= threshold, count);
            return found != null ? found : amongAllSets(count);
        }

        private boolean maySift() {
            unproven |= stepsLeft <= RESERVE;
            return stepsLeft > RESERVE;
        }

        /** No index knows this test, so it may be put to the whole pool. */
        private @Nullable List<Choice> sifted(Predicate<Node> test, int count) {
            stepsLeft -= pool().size();
            return among(least.where(test), count);
        }

        private @Nullable List<Choice> among(FittingNodes candidates, int count) {
            for (String name : required) {
                if (!candidates.fits(least.scope().cluster().knownNode(name))) {
                    return null;
                }
            }
            Outcome<List<Node>> chosen = choose(candidates, count, count);
            return chosen.isGranted() ? dealer.deal(chosen.value()) : null;
        }

        private Outcome<List<Node>> choose(FittingNodes candidates, int min, int max) {
            stepsLeft -= STEPS_PER_CHOICE + max + least.scope().cluster().nodeCount() / NODES_PASSED_PER_STEP;
            Outcome<List<Node>> chosen = chooser.choose(candidates.where(this::admits), min, max);
            unproven |= !chosen.isGranted() && chosen.refusal().reason().equals(NodeChooser.SEARCH_LIMIT);
            return chosen;
        }

        /** Walks the sets of the pool in order, and skips the rest of a branch once it is too cramped. */
        private @Nullable List<Choice> amongAllSets(int count) {
            List<Node> fixed = least.scope().known(required);
            List<Node> others = pool().stream()
                    .filter(node -> !required.contains(node.id()))
                    .toList();
            long missing = dealer.total(leading())
                    - fixed.stream().mapToLong(this::room).sum();
            int[] picks = new int[count - fixed.size()];
            Arrays.setAll(picks, i -> i);
            int moved = picks.length - 1;
            while (maySift()) {
                stepsLeft -= count;
                List<Node> set = new ArrayList<>(fixed);
                long room = 0;
                for (int pick : picks) {
                    set.add(others.get(pick));
                    room += room(others.get(pick));
                }
                if (room >= missing && dealer.deal(set) != null) {
                    Set<Node> members = new HashSet<>(set);
                    List<Choice> found = sifted(members::contains, count);
                    if (found != null) {
                        return found;
                    }
                }
                // The pool is sorted, so if this set is too cramped, so is any with a later pick at the moved place.
                moved = room >= missing ? picks.length - 1 : moved - 1;
                while (moved >= 0 && picks[moved] == others.size() - picks.length + moved) {
                    moved--;
                }
                if (moved < 0) {
                    return null;
                }
                picks[moved]++;
                for (int i = moved + 1; i < picks.length; i++) {
                    picks[i] = picks[i - 1] + 1;
                }
            }
            return null;
        }

        private boolean hasRoom(int count) {
            for (int dimension = 0; dimension < sums.length; dimension++) {
                if (count > pool().size() || roomiestSums(dimension)[count] < dealer.total(dimension)) {
                    return false;
                }
            }
            return true;
        }

        /** Entry n is what the n roomiest nodes can take together. */
        long[] roomiestSums(int dimension) {
            if (sums[dimension] == null) {
                long[] rising = pool().stream()
                        .mapToLong(node -> dealer.capacity(node)[dimension])
                        .sorted()
                        .toArray();
                sums[dimension] = new long[rising.length + 1];
                for (int n = 1; n <= rising.length; n++) {
                    sums[dimension][n] = sums[dimension][n - 1] + rising[rising.length - n];
                }
            }
            return sums[dimension];
        }

        /** Every fitting node, the roomiest first, and equals in the policy's order. */
        List<Node> pool() {
            if (pool == null) {
                List<Node> all = new ArrayList<>();
                least.where(this::admits).inPreferredOrder().forEachRemaining(all::add);
                all.sort(Comparator.comparingLong(node -> -room(node)));
                pool = all;
            }
            return pool;
        }

        private long room(Node node) {
            return dealer.capacity(node)[leading()];
        }

        /** The first dimension that is dealt. */
        private int leading() {
            int dimension = 0;
            while (dealer.total(dimension) == 0) {
                dimension++;
            }
            return dimension;
        }
    }
}
