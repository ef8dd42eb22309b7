package dev.berth.cluster.topology;

import dev.berth.cluster.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a set of slots into a {@link Tally}. It knows each slot's weight, and holds no node. */
final class LeafWeights {
    private final Wiring wiring;
    private final long[] bySlot;
    private final Ladders ladders;
    private final long lightest;

    LeafWeights(Occupants occupants) {
        wiring = occupants.wiring();
        int[] ladderOf = new int[wiring.leaves().size()];
        bySlot = new long[wiring.firstSlot(ladderOf.length)];
        List<Stock[]> rungs = new ArrayList<>();
        Map<Long, Integer> byWeight = new HashMap<>();
        long lightestOfAll = Long.MAX_VALUE;
        for (int leaf = 0; leaf < ladderOf.length; leaf++) {
            @Nullable Node[] nodes = occupants.nodes(leaf);
            long least = Long.MAX_VALUE;
            long most = Long.MIN_VALUE;
            for (int place = 0; place < nodes.length; place++) {
                Node node = nodes[place];
                if (node != null) {
                    bySlot[wiring.firstSlot(leaf) + place] = node.weight();
                    least = Math.min(least, node.weight());
                    most = Math.max(most, node.weight());
                }
            }
            lightestOfAll = Math.min(lightestOfAll, least);
            if (least == most) {
                Integer ladder = byWeight.get(least);
                if (ladder == null || rungs.get(ladder).length <= nodes.length) {
                    ladder = rungs.size();
                    rungs.add(Stock.ladder(least, nodes.length));
                    byWeight.put(least, ladder);
                }
                ladderOf[leaf] = ladder;
            } else {
                ladderOf[leaf] = Ladders.NONE;
            }
        }
        ladders = new Ladders(ladderOf, rungs.toArray(Stock[][]::new));
        lightest = lightestOfAll;
    }

    /** Of the nodes whose slots' bits are set. */
    Tally tally(long[] slots) {
        int[] inEarlierWords = new int[slots.length];
        for (int word = 1; word < slots.length; word++) {
            inEarlierWords[word] = inEarlierWords[word - 1] + Long.bitCount(slots[word - 1]);
        }
        int[] before = new int[wiring.leaves().size() + 1];
        for (int leaf = 0; leaf < before.length; leaf++) {
            int slot = wiring.firstSlot(leaf);
            int word = slot / Long.SIZE;
            before[leaf] = inEarlierWords[word] + Long.bitCount(slots[word] & ~(Shelf.ALL << slot));
        }
        return new Tally(before, lightest, ladders, leaf -> stock(leaf, slots, before[leaf + 1] - before[leaf]));
    }

    private Stock stock(int leaf, long[] slots, int size) {
        long[] weights = new long[size];
        for (int slot = wiring.firstSlot(leaf), found = 0; found < size; slot++) {
            if ((slots[slot / Long.SIZE] >>> slot & 1) != 0) {
                weights[found++] = bySlot[slot];
            }
        }
        return Stock.of(weights, size);
    }
}
