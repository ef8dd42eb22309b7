package dev.berth.engine.place;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Processors;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Refusal.Kind;
import dev.berth.cluster.Request;
import dev.berth.cluster.Share;
import dev.berth.cluster.topology.LabelTopology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnevenSearchTest {
    @Test
    void aSearchThatRunsOutOfStepsSaysSoAndNeverCallsTheJobImpossible() {
        Request request = inOneRack(128).nodes(2).build();
        Fleet fleet = racks(200, 64, 32, 32, 32);

        Refusal refusal = Placer.place(fleet.cluster(), request).refusal();

        assertThat(refusal.reason()).isEqualTo("SEARCH_LIMIT");
        assertThat(refusal.kind()).isEqualTo(Kind.NOT_NOW);
    }

    @Test
    void theSameJobOnAFleetSmallEnoughToSearchIsProvedImpossible() {
        Refusal refusal =
                place(racks(5, 64, 32, 32, 32), inOneRack(128).nodes(2)).refusal();

        assertThat(refusal.reason()).isEqualTo("TOO_LITTLE_ROOM");
        assertThat(refusal.kind()).isEqualTo(Kind.NEVER);
    }

    @Test
    void aHopelessNodeCountLeavesStepsForTheLargerOnes() {
        Placement placement = place(racks(200, 64, 32, 32, 32), inOneRack(128)).value();

        assertThat(placement.shares().stream().mapToInt(Share::tasks).sum()).isEqualTo(128);
        assertThat(placement.nodes()).hasSizeBetween(3, 4);
    }

    @Test
    void moreTasksThanAnyRackHoldsAreImpossibleHoweverManyRacksThereAre() {
        Refusal refusal = place(racks(500, 64, 64, 64, 64), inOneRack(2_000)).refusal();

        assertThat(refusal.reason()).isEqualTo("TOO_FEW_IN_DOMAIN");
        assertThat(refusal.kind()).isEqualTo(Kind.NEVER);
        assertThat(refusal.detail()).contains("32 nodes in one rack");
    }

    /** Like racks, each with a node for each of these core counts. */
    private static Fleet racks(int count, int... cores) {
        Fleet fleet = Fleet.empty();
        for (int rack = 0; rack < count; rack++) {
            for (int node = 0; node < cores.length; node++) {
                NodeSpec spec = Fleet.spec(Processors.of(1, cores[node], 1), 0, 1);
                fleet = fleet.nodes("r" + rack + "n" + node, spec.withLabels(Map.of("rack", "r" + rack)));
            }
        }
        return fleet.topology(new LabelTopology(List.of("rack")));
    }

    private static Request.Builder inOneRack(int tasks) {
        return Request.builder().tasks(tasks).within("rack");
    }

    private static Outcome<Placement> place(Fleet fleet, Request.Builder request) {
        return Placer.place(fleet.cluster(), request.build());
    }
}
