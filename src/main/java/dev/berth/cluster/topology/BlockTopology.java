package dev.berth.cluster.topology;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import java.util.List;

/**
 * Base blocks, such as NVL72 racks or TPU cubes, which join their neighbours in list order into larger blocks.
 *
 * @param blockSizes as declared, so maybe empty
 */
public record BlockTopology(List<Integer> blockSizes, List<NodeGroup> blocks) implements Topology {
    public BlockTopology {
        blockSizes = List.copyOf(blockSizes);
        int before = 0;
        for (int size : blockSizes) {
            Require.inRange("An entry of blockSizes", size, 1, Integer.MAX_VALUE);
            int base = blockSizes.get(0);
            if (size <= before || size % base != 0 || Integer.bitCount(size / base) != 1) {
                throw new InvalidInput("blockSizes has " + size + " after " + before
                        + "; the sizes must ascend, and each must be the first, " + base + ", times a power of two.");
            }
            before = size;
        }
        blocks = NodeGroup.disjoint("block", blocks);
    }

    /** The sizes in force: those declared, or else the first block's node count and four doublings of it. */
    public List<Integer> sizes() {
        if (!blockSizes.isEmpty()) {
            return blockSizes;
        }
        int base = blocks.stream()
                .mapToInt(block -> block.nodes().size())
                .filter(size -> size > 0)
                .findFirst()
                .orElse(1);
        return List.of(base, 2 * base, 4 * base, 8 * base, 16 * base);
    }
}
