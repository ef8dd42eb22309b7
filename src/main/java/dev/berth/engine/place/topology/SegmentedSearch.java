package dev.berth.engine.place.topology;

import dev.berth.cluster.Outcome;

/** A topology on which a job splits into equal segments. A job of at most the segment size is one segment. */
abstract class SegmentedSearch implements Search {
    private final int segmentSize;

    /** A size of 0 leaves every job in one piece. */
    SegmentedSearch(int segmentSize) {
        this.segmentSize = segmentSize == 0 ? Integer.MAX_VALUE : segmentSize;
    }

    /** One segment, as large as can be had. */
    abstract Outcome<Pick> one(Vacancies vacancies, int minNodes, int maxNodes);

    /** As many segments as can be had; {@code min} is at least 2. */
    abstract Outcome<Pick> several(Vacancies vacancies, int size, int min, int max);

    @Override
    public final Outcome<Pick> run(Vacancies vacancies, int min, int max) {
        int fewest = Math.max(2, (min - 1) / segmentSize + 1);
        int most = max / segmentSize;
        Outcome<Pick> split = fewest <= most ? several(vacancies, segmentSize, fewest, most) : null;
        if (split != null && (split.isGranted() || min > segmentSize)) {
            return split;
        }
        if (min > segmentSize) {
            return vacancies.refuse(
                    Shortfall.Rule.SEGMENT_SIZE_MISMATCH,
                    () -> (min == max ? "" : min + " to ") + max + " nodes in segments of " + segmentSize
                            + ", which do not come out even");
        }
        Outcome<Pick> whole = one(vacancies, min, Math.min(max, segmentSize));
        return !whole.isGranted() && split != null && Shortfall.isOutOfSteps(split) ? split : whole;
    }

    /** The refusal of a search for several segments that found {@code found} at most. */
    static Outcome<Pick> tooFewSegments(Vacancies vacancies, int wanted, int size, String each, int found) {
        String segments = wanted + " segments of " + Shortfall.count(size, "node") + ", each " + each;
        return found >= wanted
                ? vacancies.refuse(
                        Shortfall.Rule.REQUIRED_NODES_APART,
                        () -> segments + "; no such segments hold all its required nodes")
                : vacancies.refuse(Shortfall.Rule.TOO_FEW_SEGMENTS, () -> segments + "; there is room for " + found);
    }
}
