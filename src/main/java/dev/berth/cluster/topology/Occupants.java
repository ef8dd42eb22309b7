package dev.berth.cluster.topology;

import dev.berth.cluster.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot's nodes in the slots of a wiring. Leaves sit in pages, and a change copies one leaf and one page. Each
 * copy gets a new stamp, by which a remembered {@link Tally} sees what it must count again without keeping old nodes
 * alive.
 */
public final class Occupants {
    private static final int CHUNK_NODES = 256;

    /** Its nodes are in chunks, so that a change to a huge leaf copies little. */
    static final class Leaf {
        final Object stamp = new Object();
        private final int size;
        private final @Nullable Node[][] chunks;

        private Leaf(int size, @Nullable Node[][] chunks) {
            this.size = size;
            this.chunks = chunks;
        }

        private static Leaf of(List<String> ids, Map<String, Node> nodes) {
            @Nullable Node[][] chunks = new Node[(ids.size() + CHUNK_NODES - 1) / CHUNK_NODES][];
            Arrays.setAll(chunks, chunk -> new Node[Math.min(CHUNK_NODES, ids.size() - chunk * CHUNK_NODES)]);
            for (int place = 0; place < ids.size(); place++) {
                chunks[place / CHUNK_NODES][place % CHUNK_NODES] = nodes.get(ids.get(place));
            }
            return new Leaf(ids.size(), chunks);
        }

        private @Nullable Node node(int place) {
            return chunks[place / CHUNK_NODES][place % CHUNK_NODES];
        }

        private Leaf with(int place, @Nullable Node node) {
            @Nullable Node[][] next = chunks.clone();
            next[place / CHUNK_NODES] = chunks[place / CHUNK_NODES].clone();
            next[place / CHUNK_NODES][place % CHUNK_NODES] = node;
            return new Leaf(size, next);
        }

        Stock count(Predicate<Node> test) {
            long[] weights = new long[size];
            int passed = 0;
            for (int place = 0; place < size; place++) {
                Node node = node(place);
                if (node != null && test.test(node)) {
                    weights[passed++] = node.weight();
                }
            }
            return Stock.of(weights, passed);
        }
    }

    static final class Page {
        final Leaf[] leaves;

        /** The leaves' stamps. The array itself is the stamp of the page. */
        final Object[] stamps;

        private Page(Leaf[] leaves, Object[] stamps) {
            this.leaves = leaves;
            this.stamps = stamps;
        }

        private Page with(int at, Leaf leaf) {
            Page next = new Page(leaves.clone(), stamps.clone());
            next.leaves[at] = leaf;
            next.stamps[at] = leaf.stamp;
            return next;
        }
    }

    private final Wiring wiring;
    private final Page[] pages;
    private final TallyCache tallies;

    private Occupants(Wiring wiring, Page[] pages, TallyCache tallies) {
        this.wiring = wiring;
        this.pages = pages;
        this.tallies = tallies;
    }

    static Occupants of(Wiring wiring, Map<String, Node> nodes) {
        List<NodeGroup> groups = wiring.leaves();
        Page[] pages = new Page[Tally.pageCount(groups.size())];
        for (int page = 0; page < pages.length; page++) {
            Leaf[] leaves = new Leaf[Tally.PAGE_LEAVES];
            int first = page * leaves.length;
            Arrays.setAll(
                    leaves,
                    at -> Leaf.of(
                            first + at < groups.size() ? groups.get(first + at).nodes() : List.of(), nodes));
            pages[page] = new Page(
                    leaves, Arrays.stream(leaves).map(leaf -> leaf.stamp).toArray());
        }
        return new Occupants(wiring, pages, new TallyCache());
    }

    /** The occupants once this node has come, changed or gone. */
    Occupants with(String id, @Nullable Node node) {
        Wiring.Slot slot = wiring.slotOf(id);
        if (slot == null) {
            return this;
        }
        Page[] next = pages.clone();
        int page = slot.leaf() / Tally.PAGE_LEAVES;
        next[page] = pages[page].with(
                slot.leaf() % Tally.PAGE_LEAVES, leaf(slot.leaf()).with(slot.place(), node));
        return new Occupants(wiring, next, tallies);
    }

    public Wiring wiring() {
        return wiring;
    }

    /** Absent if the inventory lacks the node that the topology names there. */
    public @Nullable Node node(int leaf, int place) {
        return leaf(leaf).node(place);
    }

    /** A leaf's nodes in declared order, with a gap for each that the inventory lacks. The array is a copy. */
    public @Nullable Node[] nodes(int leaf) {
        Leaf found = leaf(leaf);
        @Nullable Node[] nodes = new Node[found.size];
        for (int place = 0; place < nodes.length; place++) {
            nodes[place] = found.node(place);
        }
        return nodes;
    }

    /**
     * Counts the nodes that pass. If an equal test was given before, for any snapshot of this wiring, only the leaves
     * that differ are counted again; so the test must depend on nothing but the node.
     */
    public Tally tally(Predicate<Node> test) {
        return tallies.tally(pages, test);
    }

    private Leaf leaf(int leaf) {
        return pages[leaf / Tally.PAGE_LEAVES].leaves[leaf % Tally.PAGE_LEAVES];
    }
}
