package dev.berth.engine.place;

import dev.berth.cluster.Node;
import dev.berth.cluster.index.NodeTree;
import dev.berth.cluster.index.Sieve;

/** Wants the nodes with the right label bits and at least so many free cores and so much free memory. */
record AmountSieve(Scope scope, int cores, long memoryMib) implements Sieve {
    @Override
    public boolean mayHold(NodeTree tree) {
        return tree.mostCores() >= cores && tree.mostMemoryMib() >= memoryMib && scope.matchesBits(tree.anyLabels());
    }

    @Override
    public boolean wants(Node node) {
        return scope.matchesBits(node.labelBits())
                && node.available().freeCoreCount() >= cores
                && node.available().freeMemoryMib() >= memoryMib;
    }
}
