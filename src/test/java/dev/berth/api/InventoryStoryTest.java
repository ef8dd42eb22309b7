package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import dev.berth.Client;
import dev.berth.TestServer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class InventoryStoryTest {
    private static final String FOUR_GPUS = """
            {"sockets": 2, "coresPerSocket": 4, "memoryMib": 4096, "labels": {"rack": "r7"},
             "resources": [{"name": "gpu", "type": "h100", "count": 4, "deviceSockets": [0, 0, 1, -1], "chunkSizes": [1, 2, 4]},
                           {"name": "scratch", "count": 500, "countOnly": true}]}""";

    private final Client berth = TestServer.emptied().client();

    @Test
    void aNodeShowsWhatWasDeclaredWhoHoldsEachDeviceAndWhatIsLeft() {
        berth.given().body(FOUR_GPUS).put("/nodes/a").then().statusCode(201);
        berth.given().body(FOUR_GPUS).put("/nodes/a").then().statusCode(200);
        berth.must("PUT", "/allocations/holder", """
                {"pinned": [{"node": "a", "cpus": "0-1", "memoryMib": 1024,
                             "resources": [{"name": "gpu", "devices": [0]}, {"name": "scratch", "count": 200}]}]}""");
        berth.must("PUT", "/nodes/a/devices/GPU/1/health", """
                {"healthy": false, "reason": "Xid 79"}""");

        JsonNode node = berth.must("GET", "/nodes/a");

        Expect.matches(FOUR_GPUS, node);
        Expect.matches("""
                {"id": "a", "state": "active", "status": "in-use", "freeCores": 6, "freeMemoryMib": 3072,
                 "allocations": ["holder"], "warnings": [],
                 "resources": [
                   {"free": 2, "largestFreeChunk": 2,
                    "freeChunks": [{"size": 1, "count": 2}, {"size": 2, "count": 1}, {"size": 4, "count": 0}],
                    "devices": [{"index": 0, "healthy": true, "allocation": "holder"},
                                {"index": 1, "healthy": false, "reason": "Xid 79", "allocation": null},
                                {"index": 2, "socket": 1}, {"index": 3, "socket": null}]},
                   {"free": 300, "devices": []}]}""", node);
    }

    @Test
    void aDrainOutlivesANewDeclaration() {
        berth.must("PUT", "/nodes/a", FOUR_GPUS);
        berth.given().body("""
                {"state": "draining", "reason": "fan"}""").put("/nodes/a/state").then().statusCode(200);

        berth.given()
                .body(FOUR_GPUS)
                .put("/nodes/a")
                .then()
                .body("state", equalTo("draining"), "reason", equalTo("fan"));
        berth.given().body("""
                {"state": "active"}""").put("/nodes/a/state").then().body("state", equalTo("active"), "reason", nullValue());
    }

    @Test
    void aNodeInUseCanNeitherBeRemovedNorLoseAHeldDevice() {
        berth.must("PUT", "/nodes/a", FOUR_GPUS);
        berth.must("PUT", "/allocations/tenant", """
                {"request": {"resources": [{"name": "gpu", "perNode": 4}]}}""");

        Expect.problem(berth.call("DELETE", "/nodes/a"), 409, "NODE_IN_USE", "tenant");
        Expect.problem(berth.call("PUT", "/nodes/a", "{}"), 409, "NODE_IN_USE", "tenant");
        berth.must("DELETE", "/allocations/tenant");
        berth.given()
                .accept("application/problem+json")
                .delete("/nodes/a")
                .then()
                .statusCode(204);
        Expect.problem(berth.call("GET", "/nodes/a"), 404, "UNKNOWN_NODE", "a");
    }

    @Test
    void aGpuScanCreatesTheNodeAndItsJobsGetUuids() {
        berth.given().body("""
                {"gpus": [{"uuid": "GPU-1", "address": "0000:17:00.0", "type": "l40s", "files": ["/dev/nvidia3"], "cpus": "0-7"}]}""").put("/nodes/a/gpus").then().statusCode(201).body("gpus[0].cpus", equalTo("0-7"));

        Expect.matches("""
                {"devices": [0], "files": [["/dev/nvidia3"]], "env": {"CUDA_VISIBLE_DEVICES": "GPU-1"}}""", berth.must("POST", "/chunks/select", """
                        {"request": {"resources": [{"name": "gpu", "perNode": 1}]}, "node": "a"}"""));
    }

    @Test
    void anInventoryIsTakenWholeOrNotAtAll() {
        Client.Reply reply = berth.call("POST", "/inventory", """
                {"nodes": [{"names": "n[1-4]"}, {"names": "m1", "resources": [{"name": "gpu", "count": 6, "chunkSizes": [4]}]}]}""");

        Expect.problem(reply, 400, "MALFORMED", "nodes[1]: resources[0]");
        assertThat(berth.list("/nodes")).isEmpty();
    }

    @Test
    void slurmFilesCanBeTriedImportedAndPruned() {
        Object four = Map.of("files", Map.of("slurm.conf", "NodeName=n[1-4] CPUs=8 Gres=gpu:a100:2,bandwidth:4G"));
        Object two = Map.of("files", Map.of("slurm.conf", "NodeName=n[1-2] CPUs=8 Gres=gpu:a100:2,bandwidth:4G"));

        JsonNode tried = berth.must("POST", "/inventory/slurm?dryRun=true", four);
        assertThat(tried.get("devices")).hasToString("{\"gpu:a100\":8}");
        assertThat(berth.list("/nodes")).isEmpty();
        assertThat(berth.must("POST", "/inventory/slurm", four)).isEqualTo(tried);

        assertThat(berth.must("POST", "/inventory/slurm", two).get("warnings").toString())
                .contains("NODES_NOT_NAMED");
        assertThat(berth.list("/nodes")).hasSize(4);
        berth.must("POST", "/inventory/slurm?prune=true", two);
        assertThat(berth.list("/nodes")).hasSize(2);
    }

    @Test
    void aStoredTpuTypeSizesLayoutsUntilItIsRemoved() {
        String type = """
                {"shapePerNode": "2x1", "shapePerSegment": "4x4", "nodesPerPod": 64, "pciDeviceId": "0x0abc", "chipBounds": {"2": "2,1,1"}}""";
        berth.given().body(type).put("/tpu-types/Lab").then().statusCode(201).body("vendorId", equalTo("0x1ae0"));

        Expect.matches(type, berth.must("GET", "/tpu-types/lab"));
        assertThat(berth.list("/tpu-types?limit=2"))
                .extracting(it -> it.get("type").asString())
                .contains("lab", "v4", "tpu7x");
        berth.given().get("/layouts?layout=lab%3D4x8").then().body("nodes", equalTo(16), "nodesPerSegment", equalTo(8));
        berth.given().delete("/tpu-types/lab").then().statusCode(204);
        Expect.problem(berth.call("GET", "/layouts?layout=lab%3D4x8"), 400, "UNKNOWN_FAMILY", "lab");
    }

    @ParameterizedTest
    @ValueSource(strings = {"""
        {"flat": true, "default": true}""", """
        {"tree": {"switches": [{"name": "s0", "nodes": "n[01-16]"}, {"name": "top", "children": "s0"}]}}""", """
        {"block": {"blockSizes": [2, 4], "blocks": [{"name": "b1", "nodes": "n[1-2]"}, {"name": "b2", "nodes": "n[3-4]"}]}}""", """
        {"ring": {"rings": [{"name": "r0", "nodes": "n[1-4]"}]}}""", """
        {"torus3d": {"toruses": [{"name": "t0", "dims": {"x": 2, "y": 2, "z": 1}, "nodes": "n[1-4]",
          "placements": [{"dims": {"x": 2, "y": 1, "z": 1}, "anchorSpacing": {"x": 1, "y": 1, "z": 1}}]}]}}""", """
        {"labels": {"levels": ["zone", "rack"]}}"""})
    void aTopologyReadsBackAsItWasPutAndCanBePutBackAsItReads(String topology) {
        berth.given().body(topology).put("/topologies/main").then().statusCode(201);

        JsonNode stored = berth.must("GET", "/topologies/main");

        Expect.matches(topology, stored);
        assertThat(berth.call("PUT", "/topologies/main", stored).status()).isEqualTo(200);
        assertThat(berth.list("/topologies")).containsExactly(stored);
    }
}
