package dev.berth.cluster.topology;

import dev.berth.cluster.Node;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * The latest tally for each test, shared by all snapshots of one wiring. A stock is used again only for the very leaf
 * that it was counted from, so a lost race or an emptied cache costs time and never changes an answer.
 */
final class TallyCache {
    private static final int MAX_TESTS = 1_024;

    private static final int MAX_BYTES = 64 << 20;
    private static final int BYTES_PER_LEAF = 8;
    private static final int BYTES_PER_RUN = 32;

    /** A tally, and the stamps of the pages that it counted. */
    private static final class Counted {
        final Tally tally;
        final Object[][] stamps;

        Counted(Tally tally, Object[][] stamps) {
            this.tally = tally;
            this.stamps = stamps;
        }
    }

    private final Map<Predicate<Node>, Counted> latest = new ConcurrentHashMap<>();
    private final AtomicInteger bytes = new AtomicInteger();

    @SuppressWarnings("ReferenceEquality") // A stamp is nothing but its identity.
    Tally tally(Occupants.Page[] pages, Predicate<Node> test) {
        Counted known = latest.get(test);
        if (known == null) {
            return first(pages, test);
        }
        Counted now = known;
        for (int page = 0; page < pages.length; page++) {
            if (pages[page].stamps == known.stamps[page]) {
                continue;
            }
            if (now == known) {
                now = new Counted(new Tally(known.tally.pages.clone()), known.stamps.clone());
            }
            Stock[] stocks = known.tally.pages[page].stocks.clone();
            for (int at = 0; at < stocks.length; at++) {
                if (pages[page].stamps[at] != known.stamps[page][at]) {
                    stocks[at] = pages[page].leaves[at].count(test);
                }
            }
            now.tally.pages[page] = new Tally.Page(stocks);
            now.stamps[page] = pages[page].stamps;
        }
        if (now != known) {
            latest.replace(test, now);
        }
        return now.tally;
    }

    private Tally first(Occupants.Page[] pages, Predicate<Node> test) {
        Counted counted = new Counted(new Tally(new Tally.Page[pages.length]), new Object[pages.length][]);
        Set<Stock> distinct = new HashSet<>();
        for (int page = 0; page < pages.length; page++) {
            Occupants.Leaf[] leaves = pages[page].leaves;
            counted.tally.pages[page] = Tally.Page.of(at -> leaves[at].count(test));
            counted.stamps[page] = pages[page].stamps;
            for (Stock stock : counted.tally.pages[page].stocks) {
                for (Stock run = stock; distinct.add(run); ) {
                    run = run.heavier();
                }
            }
        }
        int added = pages.length * Tally.PAGE_LEAVES * BYTES_PER_LEAF + distinct.size() * BYTES_PER_RUN;
        if (bytes.addAndGet(added) > MAX_BYTES || latest.size() >= MAX_TESTS) {
            latest.clear();
            bytes.set(added);
        }
        latest.put(test, counted);
        return counted.tally;
    }
}
