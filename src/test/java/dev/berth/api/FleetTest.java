package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import dev.berth.TestServer;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FleetTest {
    private final Client berth = TestServer.emptied().client();

    @Test
    void nodesComeByBlockWithALetterForEachDeviceInChunkOrder() {
        berth.must("POST", "/inventory", """
                {"nodes": [{"names": "n[1-3]", "resources": [
                  {"name": "gpu", "count": 6, "chunkSizes": [1, 2], "chunkOrder": [0, 2, 1, 3, 4, 5]},
                  {"name": "scratch", "count": 100, "countOnly": true}]}]}""");
        berth.must("PUT", "/topologies/racks", """
                {"block": {"blockSizes": [3], "blocks": [{"name": "b1", "nodes": "n2,n1,absent"}]}}""");
        hold("n1", "0, 2");
        hold("n1", "1");
        hold("n1", "5");
        berth.must("PUT", "/nodes/n1/devices/gpu/4/health", "{\"healthy\": false}");
        berth.must("PUT", "/nodes/n1/devices/gpu/5/health", "{\"healthy\": false}");
        berth.must("PUT", "/nodes/n3/state", "{\"state\": \"draining\"}");

        Expect.matches("""
                {"topology": "racks", "allocations": 3,
                 "makes": [{"groups": [{"name": "gpu", "chunkSizes": [1, 2], "indexes": [0, 2, 1, 3, 4, 5]}]}],
                 "sections": [
                   {"name": "b1", "nodes": [{"id": "n2", "devices": "ffffff"}, {"id": "n1", "devices": "h=hsxd"}]},
                   {"name": null, "nodes": [{"id": "n3", "make": 0, "status": "draining", "devices": "uuuuuu"}]}]}""", berth.must("GET", "/fleet?topology=racks"));
        Expect.problem(berth.call("GET", "/fleet?topology=rings"), 404, "UNKNOWN_TOPOLOGY", "rings");
    }

    @Test
    void thePageAndItsFilesMayLoadNothingFromElsewhere() {
        for (String path : List.of("/", "/index.html", "/ui/main.js")) {
            Client.Reply reply = berth.call("GET", path);

            assertThat(reply.status()).as(path).isEqualTo(200);
            assertThat(reply.header("Content-Security-Policy"))
                    .as(path)
                    .startsWith("default-src 'none'")
                    .doesNotContain("unsafe", "http", "*");
        }
    }

    private void hold(String node, String gpus) {
        berth.must("PUT", "/allocations/" + UUID.randomUUID(), """
                {"pinned": [{"node": "%s", "resources": [{"name": "gpu", "devices": [%s]}]}]}""".formatted(node, gpus));
    }
}
