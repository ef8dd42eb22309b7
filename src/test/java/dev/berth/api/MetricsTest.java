package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import dev.berth.TestServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private final Client berth = TestServer.emptied().client();

    @Test
    void everyDeviceIsCountedOnceAndFreeOnesBesideAHeldOneAreStranded() {
        berth.must("POST", "/inventory", """
                {"nodes": [{"names": "n[1-5]", "resources": [{"name": "gpu", "type": "H100", "count": 4, "chunkSizes": [1, 2, 4]}]}]}""");
        berth.must("PUT", "/allocations/counted", """
                {"pinned": [{"node": "n1", "resources": [{"name": "gpu", "devices": [0]}]}]}""");
        berth.must("PUT", "/nodes/n1/devices/gpu/0/health", "{\"healthy\": false}");
        berth.must("PUT", "/nodes/n2/devices/gpu/3/health", "{\"healthy\": false}");
        berth.must("PUT", "/nodes/n3/state", "{\"state\": \"draining\"}");

        assertThat(scrape())
                .contains(
                        "berth_devices{resource=\"gpu\",state=\"free\",type=\"h100\"} 14.0",
                        "berth_devices{resource=\"gpu\",state=\"held\",type=\"h100\"} 1.0",
                        "berth_devices{resource=\"gpu\",state=\"unhealthy\",type=\"h100\"} 1.0",
                        "berth_devices{resource=\"gpu\",state=\"unavailable\",type=\"h100\"} 4.0",
                        "berth_devices_stranded{resource=\"gpu\",type=\"h100\"} 3.0",
                        "berth_devices_degraded{resource=\"gpu\",type=\"h100\"} 1.0",
                        "berth_free_chunks{resource=\"gpu\",size=\"2\",type=\"h100\"} 6.0",
                        "berth_free_chunks{resource=\"gpu\",size=\"4\",type=\"h100\"} 2.0",
                        "berth_nodes{status=\"idle\"} 3.0",
                        "berth_nodes{status=\"draining\"} 1.0",
                        "berth_allocations{state=\"active\"} 1.0");
    }

    @Test
    void aRefusalIsCountedUnderItsReason() {
        String series = "berth_decisions_total{operation=\"select\",outcome=\"refused\",reason=\"UNKNOWN_NODE\"} ";
        double before = valueOf(series);

        berth.call("POST", "/chunks/select", """
                {"request": {"resources": [{"name": "gpu", "perNode": 1}]}, "node": "absent"}""");

        assertThat(valueOf(series)).isEqualTo(before + 1);
        assertThat(valueOf("berth_decision_duration_seconds_bucket{operation=\"select\",le=\"+Inf\"} "))
                .isPositive();
    }

    @Test
    void callersCannotAddSeriesWithoutBound() {
        List<?> nodes = IntStream.range(0, 120)
                .mapToObj(n -> Map.of(
                        "names",
                        "secret-node" + n,
                        "resources",
                        List.of(Map.of("name", "gpu", "type", "t\"" + n, "count", 1))))
                .toList();
        berth.must("POST", "/inventory", Map.of("nodes", nodes));
        berth.must("GET", "/nodes/secret-node1");
        berth.call("GET", "/secret-node1");

        assertThat(scrape())
                .noneMatch(line -> line.contains("secret-node"))
                .contains("berth_devices{resource=\"other\",state=\"free\",type=\"other\"} 20.0")
                .filteredOn(line -> line.startsWith("berth_devices_stranded"))
                .hasSize(101);
    }

    private List<String> scrape() {
        return berth.call("GET", "/actuator/prometheus").text().lines().toList();
    }

    private double valueOf(String series) {
        return scrape().stream()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .sum();
    }
}
