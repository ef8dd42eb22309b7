package dev.berth.engine.launch;

import java.util.List;
import java.util.stream.IntStream;

/** Each node's ranks, and the same as a PMI process mapping: runs of (first node, nodes, ranks on each). */
final class Ranks {
    private final int[][] byNode;
    private final StringBuilder mapping = new StringBuilder("(vector");
    private int dealt;

    /** Every node has at least one task. */
    Ranks(int[] tasksByNode, Distribution distribution) {
        byNode = new int[tasksByNode.length][];
        for (int node = 0; node < byNode.length; node++) {
            byNode[node] = new int[tasksByNode[node]];
        }
        switch (distribution) {
            case BLOCK -> dealInBlocks();
            case CYCLIC -> dealInRounds();
        }
        mapping.append(')');
    }

    List<Integer> of(int node) {
        return new ComputedList<>(byNode[node].length, local -> byNode[node][local]);
    }

    int count() {
        return dealt;
    }

    String processMapping() {
        return mapping.toString();
    }

    private void dealInBlocks() {
        int runStart = 0;
        for (int node = 0; node < byNode.length; node++) {
            for (int local = 0; local < byNode[node].length; local++) {
                byNode[node][local] = dealt++;
            }
            if (node + 1 == byNode.length || byNode[node + 1].length != byNode[node].length) {
                addRun(runStart, node, byNode[node].length);
                runStart = node + 1;
            }
        }
    }

    /** Full nodes leave the round, so the work is the number of tasks however unevenly they lie. */
    private void dealInRounds() {
        int[] open = IntStream.range(0, byNode.length).toArray();
        int openCount = open.length;
        for (int round = 0; openCount > 0; round++) {
            int stillOpen = 0;
            int runStart = open[0];
            for (int i = 0; i < openCount; i++) {
                int node = open[i];
                byNode[node][round] = dealt++;
                int next = i + 1 < openCount ? open[i + 1] : byNode.length + 1;
                if (next != node + 1) {
                    addRun(runStart, node, 1);
                    runStart = next;
                }
                if (round + 1 < byNode[node].length) {
                    open[stillOpen++] = node;
                }
            }
            openCount = stillOpen;
        }
    }

    private void addRun(int firstNode, int lastNode, int ranksEach) {
        mapping.append(",(" + firstNode + "," + (lastNode - firstNode + 1) + "," + ranksEach + ")");
    }
}
