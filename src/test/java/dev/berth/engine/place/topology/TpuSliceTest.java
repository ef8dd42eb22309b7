package dev.berth.engine.place.topology;

import static dev.berth.engine.place.topology.Wirings.answer;
import static dev.berth.engine.place.topology.Wirings.blocks;
import static dev.berth.engine.place.topology.Wirings.busy;
import static dev.berth.engine.place.topology.Wirings.groups;
import static dev.berth.engine.place.topology.Wirings.ranks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Chunking;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.LabelTopology;
import dev.berth.cluster.topology.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TpuSliceTest {
    /** Cubes of 2x2x4 hosts, numbered with x fastest, two to a pod. */
    private static Fleet cubes(int count, boolean withCoordinates, String busy) {
        Fleet fleet = Fleet.empty();
        List<DeviceGroup> chips = List.of(DeviceGroup.of("tpu", "tpu7x", 4, Chunking.of()));
        for (int host = 0; host < 16 * count; host++) {
            List<Integer> place = withCoordinates ? List.of(host % 2, host / 2 % 2, host / 4 % 4) : List.of();
            Map<String, String> labels = Map.of("pod", "p" + host / 32, "cube", "c" + host / 16);
            fleet = fleet.nodes(
                    "n" + (host + 1), new NodeSpec(Processors.UNCOUNTED, 0, 1, labels, chips, null, place, true));
        }
        return busy(fleet, busy);
    }

    private static Request.Builder layout(String shape) {
        return Request.builder().layout("tpu7x=" + shape);
    }

    @Test
    void onlyALayoutOfOneHostNeedsNoTopology() {
        assertThat(answer(cubes(1, false, ""), layout("2x2x1"))).isEqualTo("n1");
        assertThat(answer(cubes(1, false, ""), layout("2x2x2"))).isEqualTo("NEVER TOPOLOGY_REQUIRED");
    }

    @Test
    void aSmallSliceStaysInTheFullestBlockAndRanksFollowItsDeclaredOrder() {
        Fleet fleet =
                cubes(2, false, "n[17-28]").topology(new BlockTopology(List.of(16), groups("n[1-16]", "n[32,17-31]")));

        assertThat(answer(fleet, layout("2x2x4"))).isEqualTo("n32 n29 n30 n31");
    }

    @Test
    void aLargeSliceIsWholeSegmentsOfOnePod() {
        for (Topology pods : List.of(blocks(4, 16, 32), new LabelTopology(List.of("pod", "cube")))) {
            assertThat(answer(cubes(4, false, "n1").topology(pods), layout("4x4x8")))
                    .isEqualTo(ranks("n[33-64]"));
            assertThat(answer(cubes(4, false, "n[1,64]").topology(pods), layout("4x4x8")))
                    .isEqualTo("NOT_NOW TOO_FEW_SEGMENTS");
            assertThat(answer(cubes(4, false, "").topology(pods), layout("4x4x12")))
                    .isEqualTo("NEVER TOO_FEW_SEGMENTS");
        }
    }

    @Test
    void withNoSizeAboveACubeTheWholeTopologyIsThePod() {
        for (Topology pod : List.of(blocks(4, 16), blocks(32, 2, 4, 8, 16), new LabelTopology(List.of("cube")))) {
            assertThat(answer(cubes(4, false, "n[1,40]").topology(pod), layout("4x4x8")))
                    .isEqualTo(ranks("n[17-32,49-64]"));
        }
    }

    @Test
    void baseBlocksSmallerThanASliceAreJoinedAsTheirSizesSay() {
        assertThat(answer(cubes(1, false, "n1").topology(blocks(8, 2, 4, 8, 16)), layout("2x2x4")))
                .isEqualTo(ranks("n[5-8]"));
        assertThat(answer(cubes(1, false, "").topology(blocks(2, 8)), layout("4x4x4")))
                .isEqualTo("NEVER TOO_FEW_IN_DOMAIN");
    }

    @Test
    void hostsWithCoordinatesFormAnAlignedBox() {
        for (Topology cube : List.of(blocks(1, 16), new LabelTopology(List.of("cube")))) {
            assertThat(answer(cubes(1, true, "n[1,6]").topology(cube), layout("2x2x4")))
                    .isEqualTo("n3 n7 n11 n15");
            assertThat(answer(cubes(1, true, "n[1-4]").topology(cube), layout("2x2x4")))
                    .isEqualTo("NOT_NOW NO_FREE_BOX");
        }
    }

    @Test
    void aBoxComesFromBesideBusyHostsUnlessANodeIsRequired() {
        Fleet fleet = cubes(1, true, "n4").topology(blocks(1, 16));

        assertThat(answer(fleet, layout("2x2x2"))).isEqualTo("n12 n16");
        assertThat(answer(fleet, layout("2x2x2").requiredNodes(List.of("n5")))).isEqualTo("n1 n5");
    }
}
