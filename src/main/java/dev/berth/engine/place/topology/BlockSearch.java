package dev.berth.engine.place.topology;

import static dev.berth.engine.place.topology.Shortfall.count;

import dev.berth.cluster.Outcome;
import dev.berth.cluster.topology.Domain;
import dev.berth.engine.place.topology.Shortfall.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Segments that obey the {@link BlockRule}: the least weight, then the fewest base blocks. */
final class BlockSearch extends SegmentedSearch {
    private final List<Integer> sizes;

    BlockSearch(List<Integer> sizes, int segmentSize) {
        super(segmentSize);
        this.sizes = sizes;
    }

    @Override
    Outcome<Pick> one(Vacancies vacancies, int min, int max) {
        int count = min == max ? min : largest(vacancies, min, max);
        Pick pick = count < min ? null : cheapest(vacancies, count);
        return pick != null ? Outcome.granted(pick) : shortfall(vacancies, min);
    }

    @Override
    Outcome<Pick> several(Vacancies vacancies, int size, int min, int max) {
        BlockRule rule = BlockRule.of(sizes, size);
        if (rule.level() == 0) {
            List<Domain> whole = vacancies.wiring().levels().get(sizes.size()).domains();
            return new WholeSegments(vacancies, size, 1).within(whole, "in one block", min, max);
        }
        return new SpanningSegments(vacancies, rule, size).run(rule.phrase(sizes, size), min, max);
    }

    private static List<Domain> outerBlocks(Vacancies vacancies, BlockRule rule) {
        return vacancies.wiring().levels().get(rule.level()).domains();
    }

    /** A smaller job has stricter rules, so each level is asked for its own range of sizes, the largest first. */
    private int largest(Vacancies vacancies, int min, int max) {
        for (int level = BlockRule.of(sizes, max).level(); level >= 0; level--) {
            BlockRule rule = BlockRule.atLevel(sizes, level);
            int low = Math.max(min, level == 0 ? 1 : sizes.get(level - 1) + 1);
            int high = level == sizes.size() ? max : Math.min(max, sizes.get(level));
            int largest = low - 1;
            for (Domain domain : outerBlocks(vacancies, rule)) {
                if (largest < high
                        && vacancies.tally().size(domain.leaves()) > largest
                        && vacancies.holdsAllRequired(domain.leaves())) {
                    largest = Math.max(largest, new OuterBlock(vacancies, domain, rule).largestSegment(rule, high));
                }
            }
            if (largest >= low) {
                return largest;
            }
        }
        return 0;
    }

    /** The plain fill of an outer block is a lower bound, and mostly obeys the limit too. */
    private @Nullable Pick cheapest(Vacancies vacancies, int count) {
        BlockRule rule = BlockRule.of(sizes, count);
        int limit = rule.limit(count);
        Fill fill = new Fill(vacancies, count);
        Contest contest = new Contest(vacancies, count);
        Budget budget = vacancies.newBudget();
        for (Domain domain : outerBlocks(vacancies, rule)) {
            int[] leaves = domain.leaves();
            if (OuterBlock.innerCount(domain, rule) <= limit) {
                contest.enter(fill, 0, leaves);
            } else if (contest.isOpenTo(0, leaves)
                    && mostAtBest(vacancies, leaves, rule, limit) >= count
                    && fill.measure(leaves)
                    && fill.weight() <= contest.weight()) {
                Cost bound = new Cost(0, fill.weight(), 0, fill.leavesUsed(), fill.free());
                if (!contest.admits(bound)) {
                    continue;
                }
                if (bound.leaves() <= limit) {
                    contest.enter(fill, 0, leaves);
                } else {
                    enterLimited(contest, new OuterBlock(vacancies, domain, rule), count, limit, bound.free(), budget);
                }
            }
        }
        return contest.winner();
    }

    /** A quick bound on {@link OuterBlock#most}. */
    private static long mostAtBest(Vacancies vacancies, int[] leaves, BlockRule rule, int limit) {
        return (long) vacancies.tally().largest(leaves) * rule.span() * limit;
    }

    private static void enterLimited(Contest contest, OuterBlock outer, int count, int limit, int free, Budget budget) {
        if (outer.most(limit) >= count) {
            List<Offer> offers = outer.offers(count, limit, count);
            int[] counts = Knapsack.cheapest(offers, count, limit, budget);
            if (counts != null) {
                contest.enter(Offer.cost(offers, counts, free), outer.leaves(), () -> outer.takes(counts));
            }
        }
    }

    private Outcome<Pick> shortfall(Vacancies vacancies, int count) {
        BlockRule rule = BlockRule.of(sizes, count);
        int limit = rule.limit(count);
        Domain best = null;
        int most = -1;
        for (Domain domain : outerBlocks(vacancies, rule)) {
            if (vacancies.tally().size(domain.leaves()) > most
                    && mostAtBest(vacancies, domain.leaves(), rule, limit) > most
                    && vacancies.holdsAllRequired(domain.leaves())) {
                int here = new OuterBlock(vacancies, domain, rule).most(limit);
                best = here > most ? domain : best;
                most = Math.max(most, here);
            }
        }
        Supplier<String> needs = () -> count(count, "node") + " " + rule.phrase(sizes, count);
        if (best == null) {
            return vacancies.refuse(Rule.REQUIRED_NODES_APART, () -> needs.get() + "; its required nodes are not");
        }
        OuterBlock outer = new OuterBlock(vacancies, best, rule);
        Supplier<String> has = vacancies.describe(IntStream.of(outer.roomiestFirst(limit))
                .flatMap(inner -> Arrays.stream(outer.leavesOf(inner)))
                .sorted()
                .toArray());
        String name = best.name();
        String which = vacancies.requiredCount() > 0 ? "; the best with its required nodes, " : "; the best, ";
        return vacancies.refuse(
                Rule.TOO_FEW_IN_DOMAIN,
                () -> needs.get() + which + (limit == 1 ? name + ", has " : "in " + name + ", have ") + has.get());
    }
}
