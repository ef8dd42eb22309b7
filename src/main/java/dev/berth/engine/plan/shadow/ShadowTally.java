package dev.berth.engine.plan.shadow;

import java.util.List;
import java.util.stream.Stream;

/**
 * Counts of comparisons, with the latest examples. Its size does not grow with the number of jobs.
 *
 * @param uneven jobs to which no request is equivalent
 * @param different jobs that Berth would have placed elsewhere or refused
 * @param refused those of them that it would have refused
 * @param strandingMore those of them that stranded more devices than Berth's placement would have
 * @param strandingFewer those that stranded fewer
 * @param latestDifferent newest first
 * @param latestMisaligned newest first
 */
public record ShadowTally(
        long jobs,
        long uneven,
        long different,
        long refused,
        long strandingMore,
        long strandingFewer,
        long misaligned,
        List<ShadowComparison> latestDifferent,
        List<ShadowComparison> latestMisaligned) {

    public static final ShadowTally NONE = new ShadowTally(0, 0, 0, 0, 0, 0, 0, List.of(), List.of());
    public static final int EXAMPLES = 100;

    public ShadowTally plus(ShadowComparison next) {
        boolean placed = next.berth() != null && next.berth().isGranted();
        int excess = placed ? next.strandedChange() - next.berthStrandedChange() : 0;
        return new ShadowTally(
                jobs + 1,
                uneven + oneIf(next.berth() == null),
                different + oneIf(next.differs()),
                refused + oneIf(next.differs() && !placed),
                strandingMore + oneIf(excess > 0),
                strandingFewer + oneIf(excess < 0),
                misaligned + oneIf(next.misaligned()),
                next.differs() ? latest(next, latestDifferent) : latestDifferent,
                next.misaligned() ? latest(next, latestMisaligned) : latestMisaligned);
    }

    private static int oneIf(boolean holds) {
        return holds ? 1 : 0;
    }

    private static List<ShadowComparison> latest(ShadowComparison next, List<ShadowComparison> earlier) {
        return Stream.concat(Stream.of(next), earlier.stream()).limit(EXAMPLES).toList();
    }
}
