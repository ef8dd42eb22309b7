package dev.berth.cluster.topology;

import dev.berth.cluster.Node;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * The slots that last passed each test, shared by all snapshots of one wiring. It holds no node. A verdict is used again
 * only for the very node that got it, so a lost race or a dropped entry costs time and never changes an answer.
 */
final class PassCache {
    /** An entry takes about a quarter of a byte for each slot. */
    private static final int MAX_TESTS = 512;

    /** A word for each shelf, and for each page the versions of the shelves that were tested. */
    private static final class Passed {
        final long[] slots;
        final long[][] versions;

        Passed(long[] slots, long[][] versions) {
            this.slots = slots;
            this.versions = versions;
        }
    }

    private final Map<Predicate<Node>, Passed> latest = new ConcurrentHashMap<>();
    private final AtomicLong versions = new AtomicLong(Shelf.LAID_OUT);

    long nextVersion() {
        return versions.incrementAndGet();
    }

    /** A word for each shelf. The array is shared, and must not be changed. */
    long[] passing(Page[] pages, Predicate<Node> test) {
        Passed known = latest.get(test);
        if (known == null) {
            return first(pages, test);
        }
        long[] slots = known.slots;
        for (int page = 0; page < pages.length; page++) {
            if (pages[page].versions() != known.versions[page]) {
                slots = slots == known.slots ? slots.clone() : slots;
                retest(pages[page], known.versions[page], test, slots, page * Page.SHELVES);
            }
        }
        if (slots != known.slots) {
            latest.replace(test, passed(pages, slots));
        }
        return slots;
    }

    private static void retest(Page page, long[] tested, Predicate<Node> test, long[] slots, int firstWord) {
        for (int at = 0; at < tested.length; at++) {
            if (page.versions()[at] != tested[at]) {
                Shelf shelf = page.shelf(at);
                long changed = shelf.changedSince(tested[at]);
                slots[firstWord + at] = (slots[firstWord + at] & ~changed) | shelf.passing(test, changed);
            }
        }
    }

    private long[] first(Page[] pages, Predicate<Node> test) {
        long[] slots = new long[pages.length * Page.SHELVES];
        Arrays.setAll(
                slots,
                word -> pages[word / Page.SHELVES].shelf(word % Page.SHELVES).passing(test, Shelf.ALL));
        if (latest.size() >= MAX_TESTS) {
            latest.keySet().stream().findAny().ifPresent(latest::remove);
        }
        latest.put(test, passed(pages, slots));
        return slots;
    }

    private static Passed passed(Page[] pages, long[] slots) {
        long[][] versions = new long[pages.length][];
        for (int page = 0; page < pages.length; page++) {
            versions[page] = pages[page].versions();
        }
        return new Passed(slots, versions);
    }
}
