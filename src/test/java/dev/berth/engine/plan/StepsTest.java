package dev.berth.engine.plan;

import static dev.berth.Fleet.gpusPerNode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.NodeGroup;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StepsTest {
    private static final int BLOCKS = 64;

    private final Cluster cluster = Fleet.empty()
            .nodes("n[0-" + (16 * BLOCKS - 1) + "]", Fleet.spec(Fleet.gpus("x", 1)))
            .topology(new BlockTopology(
                    List.of(16),
                    IntStream.range(0, BLOCKS).mapToObj(StepsTest::block).toList()))
            .cluster();
    private final Request any = gpusPerNode(1).nodes(2).build();
    private final Request consecutive = any.toBuilder().contiguous(true).build();

    @Test
    void aPlacementThatSearchesTheFleetUsesUpAPlanAndItsPartsWhereAnIndexedOneDoesNot() {
        Steps steps = new Steps(100);
        Steps part = steps.share(2);

        assertThat(part.place(cluster, any).isGranted()).isTrue();
        assertThat(steps.areSpent()).isFalse();

        assertThat(part.place(cluster, consecutive).isGranted()).isTrue();
        assertThat(List.of(steps.areSpent(), part.areSpent())).containsOnly(true);
    }

    @Test
    void countingJobsThatEachSearchTheFleetStopsEarlyAndSaysSo() {
        Count ofAny = Capacity.of(cluster, any, 10_000).value().now();
        Count ofConsecutive = Capacity.of(cluster, consecutive, 10_000).value().now();

        assertThat(ofConsecutive.exact()).isFalse();
        assertThat(ofConsecutive.jobs()).isBetween(1, ofAny.jobs() / 4);
    }

    private static NodeGroup block(int block) {
        return new NodeGroup(
                "b" + block,
                IntStream.range(16 * block, 16 * (block + 1))
                        .mapToObj(node -> "n" + node)
                        .toList());
    }
}
