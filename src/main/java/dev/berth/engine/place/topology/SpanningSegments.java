package dev.berth.engine.place.topology;

import dev.berth.cluster.Outcome;
import dev.berth.cluster.topology.Domain;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Several segments that are each larger than a base block. Outer blocks have nothing to do with each other, so each
 * prices its own segments ({@link SharedBlock}), and a {@link Knapsack} shares the job out among them.
 */
final class SpanningSegments {
    private final Vacancies vacancies;
    private final BlockRule rule;
    private final int size;
    private final Budget finding;

    /** Apart from the other, so that the search for a cheaper answer never starves that for a legal one. */
    private final Budget improving;

    SpanningSegments(Vacancies vacancies, BlockRule rule, int size) {
        this.vacancies = vacancies;
        this.rule = rule;
        this.size = size;
        finding = vacancies.newBudget();
        improving = vacancies.newBudget();
    }

    Outcome<Pick> run(String each, int min, int max) {
        List<SharedBlock> blocks = new ArrayList<>();
        for (Domain domain : vacancies.wiring().levels().get(rule.level()).domains()) {
            boolean hasRequired = vacancies.requiredCount() > 0
                    && IntStream.of(domain.leaves()).anyMatch(leaf -> vacancies.requiredIn(leaf) > 0);
            if (hasRequired || vacancies.tally().size(domain.leaves()) >= size) {
                OuterBlock outer = new OuterBlock(vacancies, domain, rule);
                blocks.add(new SharedBlock(
                        vacancies, outer, new SegmentDealer(size, rule.limit(size), finding), max, improving));
            }
        }
        int room = blocks.stream().mapToInt(SharedBlock::room).sum();
        for (int count = Math.min(room, max); count >= min; count--) {
            List<Offer> offers = new ArrayList<>();
            for (SharedBlock block : blocks) {
                offers.add(block.offer(Math.max(1, count - (room - block.room())), count));
            }
            int[] counts = Knapsack.cheapest(offers, count, count, finding);
            if (counts != null) {
                List<Take> takes = IntStream.range(0, counts.length)
                        .filter(at -> counts[at] > 0)
                        .mapToObj(at -> blocks.get(at).takes(counts[at]))
                        .flatMap(List::stream)
                        .toList();
                return Outcome.granted(new Pick(Offer.cost(offers, counts, 0), vacancies.take(takes)));
            }
            if (!finding.spend((long) count * blocks.size())) {
                break;
            }
        }
        if (finding.wasCutShort() || (room >= min && improving.wasCutShort())) {
            return Shortfall.outOfSteps();
        }
        if (room < min) {
            blocks.forEach(SharedBlock::confirmRoom);
        }
        return SegmentedSearch.tooFewSegments(vacancies, min, size, each, room);
    }
}
