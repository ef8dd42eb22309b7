package dev.berth.cluster.topology;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/** For each leaf of a wiring, the {@link Stock} of nodes that pass some test. It holds no node, and never changes. */
public final class Tally {
    static final int PAGE_LEAVES = 64;

    /** The stocks of neighbouring leaves. Tallies that differ elsewhere share it. */
    static final class Page {
        private static final Page EMPTY = of(leaf -> Stock.EMPTY);

        final Stock[] stocks;
        private final int tightest;
        private final Stock tightestStock;

        Page(Stock[] stocks) {
            this.stocks = stocks;
            int best = 0;
            for (int at = 1; at < stocks.length; at++) {
                best = stocks[at].isTighterThan(stocks[best]) ? at : best;
            }
            tightest = best;
            tightestStock = stocks[best];
        }

        static Page of(IntFunction<Stock> stockAt) {
            Stock[] stocks = new Stock[PAGE_LEAVES];
            Arrays.setAll(stocks, stockAt);
            return new Page(stocks);
        }
    }

    final Page[] pages;

    Tally(Page[] pages) {
        this.pages = pages;
    }

    public static Tally empty(int leafCount) {
        Page[] pages = new Page[pageCount(leafCount)];
        Arrays.fill(pages, Page.EMPTY);
        return new Tally(pages);
    }

    public static Tally of(int leafCount, IntFunction<Stock> stockOf) {
        Page[] pages = new Page[pageCount(leafCount)];
        Arrays.setAll(
                pages,
                page -> Page.of(at -> {
                    int leaf = page * PAGE_LEAVES + at;
                    return leaf < leafCount ? stockOf.apply(leaf) : Stock.EMPTY;
                }));
        return new Tally(pages);
    }

    /** At least one, so that there is a tightest leaf to ask about even in an empty wiring. */
    static int pageCount(int leafCount) {
        return leafCount / PAGE_LEAVES + 1;
    }

    public Stock stock(int leaf) {
        return pages[leaf / PAGE_LEAVES].stocks[leaf % PAGE_LEAVES];
    }

    /** The nodes in all of these leaves. */
    public int size(int[] leaves) {
        int size = 0;
        for (int leaf : leaves) {
            size += stock(leaf).size();
        }
        return size;
    }

    /** Of the leaves that have a node of the lowest weight, the first with the fewest nodes. */
    public int tightestLeaf() {
        int best = 0;
        for (int page = 1; page < pages.length; page++) {
            best = pages[page].tightestStock.isTighterThan(pages[best].tightestStock) ? page : best;
        }
        return best * PAGE_LEAVES + pages[best].tightest;
    }

    /** The tally with other stocks for some leaves. */
    public Tally with(Map<Integer, Stock> stocks) {
        Map<Integer, Stock[]> changed = new HashMap<>();
        stocks.forEach((leaf, stock) -> changed.computeIfAbsent(leaf / PAGE_LEAVES, page -> pages[page].stocks.clone())[
                leaf % PAGE_LEAVES] = stock);
        Page[] next = pages.clone();
        changed.forEach((page, replaced) -> next[page] = new Page(replaced));
        return new Tally(next);
    }
}
