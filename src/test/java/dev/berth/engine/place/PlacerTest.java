package dev.berth.engine.place;

import static dev.berth.Fleet.gpus;
import static dev.berth.Fleet.gpusPerNode;
import static dev.berth.Fleet.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.Fleet;
import dev.berth.cluster.Chunking;
import dev.berth.cluster.Claim;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.Grant;
import dev.berth.cluster.Limits;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Pin;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Policy;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Refusal.Kind;
import dev.berth.cluster.Rejection;
import dev.berth.cluster.Request;
import dev.berth.cluster.ResourceRequest;
import dev.berth.cluster.Share;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacerTest {
    private static final NodeSpec EIGHT = spec(gpus("h100", 8, 1, 2, 4, 8));
    private static final DeviceGroup TWO_A_SOCKET = new DeviceGroup(
            "gpu", "h100", 4, false, Chunking.of(1, 2, 4), List.of(0, 0, 1, 1), List.of(), List.of(), List.of(), null);

    @Test
    void aNodeWhoseFourFreeGpusStraddleTwoChunksRefusesARequestForFour() {
        Refusal refusal = refuse(Fleet.empty().nodes("a", EIGHT).holding("a", 0, 1, 6, 7), gpusPerNode(4));

        assertThat(refusal.reason()).isEqualTo("NO_FREE_CHUNK");
        assertThat(refusal.kind()).isEqualTo(Kind.NOT_NOW);
        assertThat(refusal.detail()).contains("chunk of 4", "holds 2");
    }

    @Test
    void aRefusalGroupsTheNodesAndLeadsWithThoseThatWaitingWouldHelp() {
        Fleet fleet = Fleet.empty()
                .nodes("cpu[1-3]", spec())
                .nodes("g[9-10]", EIGHT)
                .draining("g9")
                .draining("g10");

        Refusal refusal = refuse(fleet, gpusPerNode(1));

        assertThat(refusal.reason()).isEqualTo("NODE_DRAINING");
        assertThat(refusal.rejected())
                .extracting(group -> group.refusal().reason(), Rejection::nodes)
                .containsExactly(
                        tuple("NO_SUCH_RESOURCE", List.of("cpu1", "cpu2", "cpu3")),
                        tuple("NODE_DRAINING", List.of("g9", "g10")));
    }

    @Test
    void aRefusalTellsOfTheNodeThatCameClosest() {
        Fleet fleet =
                Fleet.empty().nodes("n[1-2]", EIGHT).holding("n1", 0, 2, 4, 6).holding("n2", 0);

        assertThat(refuse(fleet, gpusPerNode(8)).detail())
                .contains("On 2 nodes, for example", "the largest free one holds 4");
    }

    @Test
    void aNeedTooLargeToCountIsNotQuotedAsASmallOrNegativeOne() {
        ResourceRequest gpus = new ResourceRequest("gpu", List.of(), 8, Limits.QUANTITY, 0, 0);

        Refusal refusal = refuse(
                Fleet.empty().nodes("a", EIGHT),
                Request.builder().resources(gpus).nodes(1).tasks(1 << 19));

        assertThat(refusal.detail()).containsPattern("needs [0-9]{16} gpu");
    }

    @Test
    void anEmptyInventoryIsWorthWaitingFor() {
        assertThat(refuse(Fleet.empty(), gpusPerNode(1)).retryable()).isTrue();
    }

    @Test
    void eachPolicyTakesItsOwnNodeButNeverAHeavierOne() {
        Fleet fleet = Fleet.empty()
                .nodes("n[1-3]", EIGHT)
                .nodes("heavy", spec(Processors.UNCOUNTED, 0, 2, gpus("h100", 16)))
                .holding("n1", 0)
                .holding("n2", 0, 1, 2, 3);

        assertThat(place(fleet, gpusPerNode(1).policy(Policy.FIRST_FIT)).nodes())
                .containsExactly("n1");
        assertThat(place(fleet, gpusPerNode(1).policy(Policy.BEST_FIT)).nodes()).containsExactly("n2");
        assertThat(place(fleet, gpusPerNode(1).policy(Policy.SPREAD)).nodes()).containsExactly("n3");
    }

    @Test
    void coresComeFromTheSocketOfTheDevices() {
        Fleet fleet = Fleet.empty()
                .nodes("a", spec(Processors.of(2, 4, 2), 0, 1, TWO_A_SOCKET))
                .holding("a", 0);

        assertThat(only(fleet, gpusPerNode(2).cpusPerNode(3)).cpus()).hasToString("8-11");
    }

    @Test
    void bindingPassesOverAChunkWhoseSocketHasNoFreeCore() {
        Fleet fleet = pinCpus(Fleet.empty().nodes("a", spec(Processors.of(2, 4, 1), 0, 1, TWO_A_SOCKET)), "0-3");

        assertThat(devices(only(fleet, gpusPerNode(2).cpusPerNode(2)))).containsExactly(0, 1);
        assertThat(devices(only(fleet, gpusPerNode(2).cpusPerNode(2).enforceBinding(true))))
                .containsExactly(2, 3);
        assertThat(refuse(fleet, gpusPerNode(4).enforceBinding(true)).reason()).isEqualTo("NO_CORES_BESIDE_DEVICES");
    }

    @Test
    void coresKeptForGpusThatTheJobCannotGetAreNoRoomForItsTasks() {
        Processors keeping = new Processors(1, 16, 1, List.of(), CpuSet.EMPTY, 2);
        Fleet fleet = Fleet.empty().nodes("n[1-200]", spec(keeping, 0, 1, Fleet.gpus("a100", 4)));

        assertThat(place(fleet, gpusPerNode(1).tasks(16).cpusPerTask(2)).nodes())
                .hasSize(4);
        assertThat(refuse(fleet, gpusPerNode(1).tasks(16).cpusPerNode(12)))
                .extracting(Refusal::kind, Refusal::reason)
                .containsExactly(Kind.NEVER, "TOO_FEW_CPUS");
    }

    @Test
    void coresKeptForAGpuGoOnlyToTheJobThatHoldsIt() {
        Processors kept = new Processors(2, 4, 1, List.of(), CpuSet.EMPTY, 1);
        Fleet fleet = Fleet.empty().nodes("a", spec(kept, 0, 1, TWO_A_SOCKET));

        assertThat(only(fleet, Request.builder().cpusPerNode(4)).cpus()).hasToString("0-1,4-5");
        assertThat(refuse(fleet, Request.builder().cpusPerNode(5)).kind()).isEqualTo(Kind.NEVER);
        assertThat(only(fleet, gpusPerNode(1).cpusPerNode(5)).cpus()).hasToString("0-1,3-5");
    }

    @Test
    void aJobSizedByItsTasksTakesAsFewOfTheLightestNodesAsItCan() {
        Fleet fleet = Fleet.empty()
                .nodes("small[1-4]", spec(Processors.of(1, 4, 1), 0, 1))
                .nodes("big", spec(Processors.of(1, 64, 1), 0, 9));

        assertThat(place(fleet, Request.builder().tasks(7)).shares())
                .extracting(Share::node, Share::tasks)
                .containsExactly(tuple("small1", 4), tuple("small2", 3));
        assertThat(place(fleet, Request.builder().tasks(17)).nodes()).containsExactly("big");
    }

    @Test
    void aCountForTheWholeJobIsDealtOverNodesWithUnequalRoom() {
        Fleet fleet = Fleet.empty().nodes("n[1-2]", spec(gpus("a100", 4))).holding("n1", 0, 1, 2);
        Request.Builder request =
                Request.builder().nodes(2).resources(new ResourceRequest("gpu", List.of(), 0, 0, 0, 5));

        assertThat(place(fleet, request).shares())
                .extracting(Share::deviceCount)
                .containsExactly(1, 4);
    }

    @Test
    void sixTasksAtFourANodeAreRefusedWholeSinceTheyWouldSplitADomain() {
        Fleet fleet = Fleet.empty().nodes("n[1-4]", spec(gpus("h100", 4, 1, 2, 4)));
        ResourceRequest each = new ResourceRequest("gpu", List.of(), 0, 1, 0, 0);

        Refusal refusal =
                refuse(fleet, Request.builder().resources(each).tasks(6).tasksPerNode(4));

        assertThat(refusal.reason()).isEqualTo("PARTIAL_DOMAIN_SPANS_NODES");
        assertThat(refusal.kind()).isEqualTo(Kind.NEVER);
    }

    @Test
    void aHostThatHasNotToldItsTpuTypeIsNotCalledImpossible() {
        Fleet fleet = Fleet.empty().nodes("t", spec(DeviceGroup.of("tpu", null, 4, Chunking.NONE)));

        Refusal refusal = refuse(fleet, Request.builder().resources(ResourceRequest.perNode("tpu", 4, "v5p")));

        assertThat(refusal.reason()).isEqualTo("AWAITING_SCAN");
        assertThat(refusal.retryable()).isTrue();
    }

    @Test
    void aRequiredNodeThatCannotServeIsNamed() {
        Fleet fleet = Fleet.empty().nodes("n[1-3]", EIGHT).holding("n2", 0);

        assertThat(refuse(fleet, gpusPerNode(8).nodes(2).requiredNodes(List.of("n2")))
                        .detail())
                .startsWith("The required node n2");
        assertThat(refuse(fleet, gpusPerNode(8).requiredNodes(List.of("n7"))).kind())
                .isEqualTo(Kind.NEVER);
    }

    @Test
    void aSizeThatContradictsItselfIsBadInput() {
        Fleet fleet = Fleet.empty().nodes("n[1-3]", EIGHT);

        assertThatThrownBy(() -> place(fleet, Request.builder().minNodes(3).tasks(2)))
                .hasMessageContaining("contradicts");
        assertThatThrownBy(() ->
                        place(fleet, Request.builder().maxNodes(1).tasks(8).tasksPerNode(4)))
                .hasMessageContaining("contradicts");
    }

    @Test
    void aPinOfAHeldDeviceNamesItsHolder() {
        Fleet fleet = Fleet.empty().nodes("a", EIGHT).holding("a", 3);
        Pin pin = new Pin("a", false, CpuSet.EMPTY, 0, List.of(new Pin.Resource("GPU", List.of(2, 3), 0)));

        Refusal refusal = Pinning.pin(fleet.cluster(), List.of(pin)).refusal();

        assertThat(refusal.reason()).isEqualTo("DEVICE_BUSY");
        assertThat(refusal.detail()).contains("gpu 3 is held by job0");
    }

    private static Fleet pinCpus(Fleet fleet, String cpus) {
        List<Pin> pins = List.of(new Pin("a", false, CpuSet.parse(cpus), 0, List.of()));
        return fleet.held(Claim.of(pins), Pinning.pin(fleet.cluster(), pins).value());
    }

    private static List<Integer> devices(Share share) {
        return share.resources().stream()
                .map(Grant::indexes)
                .flatMap(List::stream)
                .toList();
    }

    private static Share only(Fleet fleet, Request.Builder request) {
        return place(fleet, request).shares().get(0);
    }

    private static Placement place(Fleet fleet, Request.Builder request) {
        return Placer.place(fleet.cluster(), request.build()).value();
    }

    private static Refusal refuse(Fleet fleet, Request.Builder request) {
        return Placer.place(fleet.cluster(), request.build()).refusal();
    }
}
