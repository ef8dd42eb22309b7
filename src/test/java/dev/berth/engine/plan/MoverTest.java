package dev.berth.engine.plan;

import static dev.berth.Fleet.gpus;
import static dev.berth.Fleet.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Change;
import dev.berth.cluster.Chunking;
import dev.berth.cluster.Claim;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.DeviceScan;
import dev.berth.cluster.Grant;
import dev.berth.cluster.Pin;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Redescription;
import dev.berth.engine.place.Pinning;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MoverTest {
    @Test
    void aMoveNamesDevicesByTheIndexesThatTheyHaveAfterARescan() {
        Fleet fleet = scanA(Fleet.empty().nodes("a,b,c", spec(gpus("h100", 2))), "x", "y");
        List<Pin> pins = List.of(firstGpuOf("a"), firstGpuOf("b"));
        Claim movable = new Claim(null, pins, null, 0, true, 0, false);
        Fleet rebooted =
                scanA(fleet.held(movable, Pinning.pin(fleet.cluster(), pins).value()), "y", "x");

        Placement to = Defragmentation.empty(rebooted.cluster(), List.of("b"))
                .value()
                .moves()
                .get(0)
                .to();

        assertThat(to.nodes()).containsExactlyInAnyOrder("a", "c");
        assertThat(to.shares()).allSatisfy(share -> {
            Grant.Held gpu = share.resources().get(0).devices().get(0);
            assertThat(rebooted.cluster()
                            .knownNode(share.node())
                            .hardware()
                            .device("gpu", gpu.index())
                            .identity())
                    .isEqualTo(gpu.identity());
        });
    }

    private static Pin firstGpuOf(String node) {
        return new Pin(node, false, CpuSet.EMPTY, 0, List.of(new Pin.Resource("gpu", List.of(0), 0)));
    }

    private static Fleet scanA(Fleet fleet, String... uuids) {
        List<DeviceScan.Found> found = Stream.of(uuids)
                .map(uuid -> new DeviceScan.Found("h100", "0000:" + uuid, uuid, List.of(), null))
                .toList();
        DeviceScan scan = new DeviceScan(found, Chunking.NONE, List.of());
        return fleet.after(Redescription.scan(fleet.cluster(), "a", "gpu", scan).toArray(Change[]::new));
    }
}
