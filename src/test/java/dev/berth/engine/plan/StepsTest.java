package dev.berth.engine.plan;

import static dev.berth.Fleet.gpusPerNode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Allocation;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.LabelTopology;
import dev.berth.cluster.topology.NodeGroup;
import dev.berth.engine.place.Placer;
import java.util.List;
import java.util.Map;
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

    @Test
    void aFirstSearchThatUsesUpItsPartOfThePlacingLeavesTheRest() {
        Steps steps = new Steps(10_000);

        boolean spentItsPart = steps.onOnePartOf(10, () -> {
            steps.place(cluster, consecutive);
            return steps.areSpent();
        });

        assertThat(spentItsPart).isTrue();
        assertThat(steps.areSpent()).isFalse();
    }

    @Test
    void aRepackingProvesNothingIfThePlacerGaveUpOnTheJob() {
        Fleet fleet = Fleet.empty();
        for (int node = 0; node < 800; node++) {
            NodeSpec spec = Fleet.spec(Processors.of(1, node % 4 == 0 ? 64 : 32, 1), 0, 1);
            fleet = fleet.nodes("n" + node, spec.withLabels(Map.of("rack", "r" + node / 4)));
        }
        Cluster racks = fleet.topology(new LabelTopology(List.of("rack"))).cluster();
        Request hard = Request.builder().tasks(128).within("rack").nodes(2).build();
        Placement twoNodes =
                Placer.place(racks, Request.builder().nodes(2).build()).value();
        Mover job = new Mover(Allocation.of("job", Claim.of(hard), twoNodes));
        Repacking repacking =
                new Repacking(racks, Arrangement.of(racks), List.of(job), List.of(), new Steps(Steps.PER_PLAN));

        assertThat(repacking.fewest(0, 0)).isNull();
        assertThat(repacking.wasExhaustive()).isFalse();
    }

    private static NodeGroup block(int block) {
        return new NodeGroup(
                "b" + block,
                IntStream.range(16 * block, 16 * (block + 1))
                        .mapToObj(node -> "n" + node)
                        .toList());
    }
}
