package dev.berth.engine.place;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Change;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Node;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.NamedTopology;
import dev.berth.cluster.topology.TreeTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Above a few hundred leaves a search plans on rounded demands, which must not make its answer dearer. */
class LargeTopologyTest {
    private static final int LEAVES = 300;
    private static final int LEAF = 8;

    @Test
    void aJobTakesAsFewLeavesAsAPlainCountOfTheLightestFittingNodesAllows() {
        Random random = new Random(6);
        Cluster cluster = MixedFleet.halfBusy(LEAVES * LEAF, random).apply(new Change.TopologyStored(tree()));
        for (int round = 0; round < 60; round++) {
            Request.Builder one =
                    Request.builder().cpusPerNode(20 + random.nextInt(76)).memoryMibPerNode(random.nextInt(520_000));
            List<Node> fitting = new PlainScan(cluster, one.build()).ranked();
            int[] lightest = new int[LEAVES];
            fitting.stream().filter(node -> node.weight() == 1).forEach(node -> lightest[leafOf(node.id())]++);
            int[] rising = IntStream.of(lightest).sorted().toArray();
            int nodes = 10 + random.nextInt(400);
            int fewestLeaves = 0;
            for (int missing = nodes; missing > 0; fewestLeaves++) {
                missing -= rising[LEAVES - 1 - fewestLeaves];
            }

            List<String> chosen =
                    Placer.place(cluster, one.nodes(nodes).build()).value().nodes();

            assertThat(chosen).hasSize(nodes).doesNotHaveDuplicates();
            assertThat(chosen.stream().map(cluster::knownNode))
                    .allMatch(node -> node.weight() == 1 && fitting.contains(node));
            assertThat(chosen.stream().map(LargeTopologyTest::leafOf).distinct())
                    .hasSize(fewestLeaves);
        }
    }

    private static int leafOf(String node) {
        return Integer.parseInt(node.substring(1)) / LEAF;
    }

    private static NamedTopology tree() {
        List<TreeTopology.Switch> switches = new ArrayList<>();
        for (int leaf = 0; leaf < LEAVES; leaf++) {
            List<String> nodes = IntStream.range(leaf * LEAF, (leaf + 1) * LEAF)
                    .mapToObj(MixedFleet::name)
                    .toList();
            switches.add(new TreeTopology.Switch("s" + leaf, nodes, List.of()));
        }
        switches.add(new TreeTopology.Switch(
                "top",
                List.of(),
                switches.stream().map(TreeTopology.Switch::name).toList()));
        return new NamedTopology("main", true, new TreeTopology(switches));
    }
}
