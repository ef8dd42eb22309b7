package dev.berth.cluster.topology;

import java.util.List;

/**
 * Base blocks, such as NVL72 racks or TPU cubes, which join their neighbours in list order into larger blocks.
 *
 * @param blockSizes as declared, so maybe empty
 */
public record BlockTopology(List<Integer> blockSizes, List<NodeGroup> blocks) implements Topology {}
