package dev.berth.inventory.discovery;

import java.util.ArrayList;
import java.util.List;

/** A backtracking search that divides units of GPUs into equal sets, each close throughout. */
final class CloseSets {
    /** Real hosts need some hundreds; the bound keeps a matrix with no structure from taking exponential time. */
    private static final int STEPS = 100_000;

    private final LinkMatrix links;
    private final List<Integer> gpus;
    private final int unit;
    private final int size;
    private final int closeness;
    private final boolean[] taken;
    private final List<Integer> arranged = new ArrayList<>();
    private int steps;

    private CloseSets(LinkMatrix links, List<Integer> gpus, int unit, int size, int closeness) {
        this.links = links;
        this.gpus = gpus;
        this.unit = unit;
        this.size = size;
        this.closeness = closeness;
        taken = new boolean[gpus.size()];
    }

    /** The GPUs set by set, with each run of {@code unit} kept together; empty if no such sets were found. */
    static List<Integer> arrange(LinkMatrix links, List<Integer> gpus, int unit, int size, int closeness) {
        CloseSets search = new CloseSets(links, gpus, unit, size, closeness);
        return search.extend(0) ? search.arranged : List.of();
    }

    private boolean extend(int from) {
        if (arranged.size() == gpus.size()) {
            return true;
        }
        boolean opensASet = arranged.size() % size == 0;
        for (int start = opensASet ? 0 : from; start < gpus.size() && steps++ < STEPS; start += unit) {
            List<Integer> candidate = gpus.subList(start, start + unit);
            if (taken[start] || !closeToTheOpenSet(candidate)) {
                continue;
            }
            taken[start] = true;
            arranged.addAll(candidate);
            if (extend(start + unit)) {
                return true;
            }
            arranged.subList(arranged.size() - unit, arranged.size()).clear();
            taken[start] = false;
            if (opensASet) {
                // The first unit left must be in some set, and the order of the sets is of no account.
                return false;
            }
        }
        return false;
    }

    private boolean closeToTheOpenSet(List<Integer> candidate) {
        return arranged.subList(arranged.size() - arranged.size() % size, arranged.size()).stream()
                .allMatch(member -> candidate.stream().allMatch(gpu -> links.closeness(member, gpu) >= closeness));
    }
}
