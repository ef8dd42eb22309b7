package dev.berth.engine.place;

import dev.berth.cluster.Node;
import dev.berth.cluster.Policy;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Shape;
import dev.berth.engine.place.topology.Candidates;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The nodes in a job's scope that can take one demand. */
final class FittingNodes implements Candidates {
    private final Scope scope;
    private final Demand demand;
    private final boolean assumeIdle;
    private final @Nullable Predicate<Node> narrowing;
    private final @Nullable Shape onlyIdleOf;
    private final Ranking ranking;
    private @Nullable RoughDemand rough;

    FittingNodes(Scope scope, Demand demand, boolean assumeIdle) {
        this(scope, demand, assumeIdle, null, null);
    }

    private FittingNodes(
            Scope scope,
            Demand demand,
            boolean assumeIdle,
            @Nullable Predicate<Node> narrowing,
            @Nullable Shape onlyIdleOf) {
        this.scope = scope;
        this.demand = demand;
        this.assumeIdle = assumeIdle;
        this.narrowing = narrowing;
        this.onlyIdleOf = onlyIdleOf;
        // Whether an idle fleet could serve a job does not depend on the policy, so the cheapest one will do.
        ranking = new Ranking(
                assumeIdle ? Policy.FIRST_FIT : demand.job().policy(),
                scope.cluster().usage(),
                demand);
    }

    /** Those of these nodes that also pass a test. */
    FittingNodes where(Predicate<Node> test) {
        return new FittingNodes(scope, demand, assumeIdle, narrowing == null ? test : narrowing.and(test), onlyIdleOf);
    }

    /** The nodes that the policy could tell from this idle one only by their names. */
    FittingNodes twinsOf(Node idle) {
        long cost = ranking.of(idle).cost();
        Predicate<Node> twin = node -> node.status() == Node.Status.IDLE
                && node.weight() == idle.weight()
                && node.shape().equals(idle.shape())
                && (node.available().equals(idle.available())
                        || (node.available().largestFreeChunk()
                                        == idle.available().largestFreeChunk()
                                && ranking.of(node).cost() == cost));
        return new FittingNodes(scope, demand, assumeIdle, twin, idle.shape());
    }

    @Override
    public boolean fits(Node node) {
        return demand.fits(node, assumeIdle) && scope.admits(node) && (narrowing == null || narrowing.test(node));
    }

    /** False if no node of this one's class fits. */
    boolean classMayFit(Node node) {
        ShapeDemand wanted = demand.on(node.shape());
        return assumeIdle ? wanted.never() == null : wanted.classFits(node);
    }

    /** A quick test that every fitting node of this shape passes. */
    AmountSieve sieve(Shape shape) {
        ShapeDemand wanted = demand.on(shape);
        return assumeIdle ? new AmountSieve(scope, 0, 0) : new AmountSieve(scope, wanted.cores(), wanted.memoryMib());
    }

    /** One node's verdict. */
    @Nullable
    Refusal refusal(Node node) {
        Refusal outside = scope.refusal(node);
        return outside != null ? outside : unfitness(node);
    }

    /** Why the node cannot take the demand, whether it is in the scope or not. */
    @Nullable
    Refusal unfitness(Node node) {
        ShapeDemand wanted = demand.on(node.shape());
        return assumeIdle ? wanted.never() : wanted.refusal(node);
    }

    @Override
    public Predicate<Node> roughly() {
        if (rough == null) {
            rough = new RoughDemand(demand, assumeIdle, onlyIdleOf, Long::highestOneBit);
        }
        return rough;
    }

    @Override
    public Predicate<Node> closely() {
        return new RoughDemand(demand, assumeIdle, onlyIdleOf, LongUnaryOperator.identity());
    }

    @Override
    public Predicate<Node> amply() {
        return new RoughDemand(
                demand, assumeIdle, onlyIdleOf, amount -> amount < 2 ? amount : 2 * Long.highestOneBit(amount - 1));
    }

    @Override
    public Comparator<Node> preference() {
        IdentityHashMap<Node, Rank> ranks = new IdentityHashMap<>();
        return Comparator.comparing(node -> ranks.computeIfAbsent(node, ranking::of));
    }

    @Override
    public Iterator<Node> inPreferredOrder() {
        return new RankedNodes(this, ranking);
    }

    @Override
    public boolean assumesIdle() {
        return assumeIdle;
    }

    Scope scope() {
        return scope;
    }

    Demand demand() {
        return demand;
    }
}
