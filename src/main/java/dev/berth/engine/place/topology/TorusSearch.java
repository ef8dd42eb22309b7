package dev.berth.engine.place.topology;

import static dev.berth.engine.place.topology.Shortfall.count;

import dev.berth.cluster.Outcome;
import dev.berth.cluster.topology.TorusTopology.Torus;
import dev.berth.engine.place.topology.Shortfall.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Each segment a box of a listed shape: the lightest heaviest node. */
final class TorusSearch extends SegmentedSearch {
    private static final int SIZES_SHOWN = 16;

    private final List<Torus> toruses;

    TorusSearch(List<Torus> toruses, int segmentSize) {
        super(segmentSize);
        this.toruses = toruses;
    }

    @Override
    Outcome<Pick> one(Vacancies vacancies, int min, int max) {
        NavigableSet<Integer> sizes = sizes().subSet(min, true, max, true);
        if (sizes.isEmpty()) {
            return noSuchBox(vacancies, (min == max ? "" : min + " to ") + count(max, "node"));
        }
        for (int size : sizes.descendingSet()) {
            Pick box = cheapest(vacancies, size);
            if (box != null) {
                return Outcome.granted(box);
            }
        }
        String needs = "a whole box of " + count(sizes.first(), "node") + " in a torus";
        if (vacancies.requiredCount() > 0) {
            return vacancies.refuse(
                    Rule.REQUIRED_NODES_APART, () -> needs + "; none that can serve it holds its required nodes");
        }
        int best = IntStream.range(0, toruses.size())
                .boxed()
                .max(Comparator.comparingInt(leaf -> vacancies.tally().size(leaf)))
                .orElseThrow();
        Supplier<String> has = vacancies.describe(new int[] {best});
        return vacancies.refuse(
                Rule.NO_FREE_BOX,
                () -> needs + "; the roomiest torus, " + toruses.get(best).name() + ", has " + has.get()
                        + " but no such box");
    }

    private @Nullable Pick cheapest(Vacancies vacancies, int size) {
        Prospects prospects = new Prospects(vacancies);
        Fill fill = new Fill(vacancies, size);
        for (int leaf = 0; leaf < toruses.size(); leaf++) {
            int[] torus = {leaf};
            if (vacancies.holdsAllRequired(torus) && fill.measure(torus)) {
                prospects.add(
                        new Cost(fill.heaviest(), fill.weight(), 0, 0, fill.free()),
                        () -> FreeBox.all(vacancies, torus[0], toruses.get(torus[0]), size).stream()
                                .filter(box -> vacancies.requiredCount() == 0
                                        || box.nodes().stream()
                                                        .filter(vacancies::isRequired)
                                                        .count()
                                                == vacancies.requiredCount())
                                .min(FreeBox.BEST_FIRST)
                                .map(FreeBox::pick)
                                .orElse(null));
            }
        }
        return prospects.cheapest(1).stream().findFirst().orElse(null);
    }

    /** Finds how many segments can be had, then bisects for the lightest boxes that still give as many. */
    @Override
    Outcome<Pick> several(Vacancies vacancies, int size, int min, int max) {
        if (!sizes().contains(size)) {
            return noSuchBox(vacancies, count(size, "node"));
        }
        List<FreeBox> boxes = new ArrayList<>();
        for (int leaf = 0; leaf < toruses.size(); leaf++) {
            if (vacancies.tally().size(leaf) >= size) {
                boxes.addAll(FreeBox.all(vacancies, leaf, toruses.get(leaf), size));
            }
        }
        boxes.sort(FreeBox.BEST_FIRST);
        Budget budget = vacancies.newBudget();
        BoxPacking packing = new BoxPacking(vacancies, budget);
        List<FreeBox> best = packing.most(boxes, max);
        if (best == null || best.size() < min) {
            return budget.wasCutShort()
                    ? Shortfall.outOfSteps()
                    : tooFewSegments(vacancies, min, size, "a box of a torus", best == null ? min : best.size());
        }
        long ceiling =
                best.stream().mapToLong(box -> box.cost().heaviest()).max().orElseThrow();
        long[] lighter = boxes.stream()
                .mapToLong(box -> box.cost().heaviest())
                .filter(weight -> weight < ceiling)
                .distinct()
                .toArray();
        for (int low = 0, high = lighter.length - 1; low <= high; ) {
            int middle = (low + high) >>> 1;
            List<FreeBox> found = packing.most(
                    boxes.stream()
                            .takeWhile(box -> box.cost().heaviest() <= lighter[middle])
                            .toList(),
                    best.size());
            if (found != null && found.size() == best.size()) {
                best = found;
                high = middle - 1;
            } else {
                low = middle + 1;
            }
        }
        return Outcome.granted(Pick.joining(best.stream()
                .sorted(Comparator.comparingInt(FreeBox::torus).thenComparingInt(box -> box.places()[0]))
                .map(FreeBox::pick)
                .toList()));
    }

    private NavigableSet<Integer> sizes() {
        return toruses.stream()
                .flatMap(torus -> torus.placements().stream())
                .map(box -> (int) box.dims().volume())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private Outcome<Pick> noSuchBox(Vacancies vacancies, String nodes) {
        return vacancies.refuse(
                Rule.NO_SUCH_BOX,
                () -> "a box of " + nodes + "; the toruses' placements have the sizes "
                        + sizes().stream().limit(SIZES_SHOWN).toList());
    }
}
