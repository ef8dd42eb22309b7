package dev.berth.engine.place;

import static dev.berth.Fleet.spec;
import static dev.berth.engine.place.topology.Wirings.blocks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.HostList;
import dev.berth.cluster.Request;
import java.util.HashSet;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoughDemandTest {
    private final Cluster cluster = Fleet.empty()
            .nodes("n[1-2]", spec().withLabels(Map.of("pool", "other")))
            .nodes("n[3-4]", spec().withLabels(Map.of("pool", "pool7")))
            .topology(blocks(2, 2))
            .cluster();

    @Test
    void aLongListOfLabelsIsNotRemembered() {
        assertThat(rough(inPools("pool[1-5000]")))
                .isEqualTo(rough(Request.builder().nodes(2).build()));
        assertThat(rough(inPools("pool[1-9]"))).isNotEqualTo(rough(inPools("pool[1-8]")));
    }

    @Test
    void labelsThatAreNotRememberedStillBind() {
        assertThat(Placer.place(cluster, inPools("pool[1-5000]")).value().nodes())
                .containsExactly("n3", "n4");
    }

    private static Request inPools(String pools) {
        return Request.builder()
                .nodes(2)
                .nodeLabels(Map.of("pool", new HashSet<>(HostList.expand(pools))))
                .build();
    }

    private RoughDemand rough(Request request) {
        Job job = Job.toPlace(cluster, request);
        return new RoughDemand(new Demand(job, Portion.least(job)), false, null, Long::highestOneBit);
    }
}
