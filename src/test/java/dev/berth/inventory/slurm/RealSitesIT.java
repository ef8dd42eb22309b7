package dev.berth.inventory.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import dev.berth.TestServer;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

/** Other people's clusters, whose files are read where they lie. */
class RealSitesIT {
    private static final Path SITES = Path.of("..", "shared", "configs");

    @TestFactory
    Stream<DynamicTest> eachSiteImportsWithItsCountsAndThenServesAJob() {
        JsonNode index = Client.JSON.readTree(SITES.resolve("index.json"));
        assertThat(index).isNotEmpty();
        return index.valueStream()
                .map(site -> DynamicTest.dynamicTest(site.get("name").asString(), () -> importAndAllocate(site)));
    }

    private static void importAndAllocate(JsonNode site) {
        Map<String, String> files =
                SlurmImport.filesIn(SITES.resolve(site.get("name").asString()));
        try (TestServer server = TestServer.start()) {
            JsonNode summary = server.client().must("POST", "/inventory/slurm", Map.of("files", files));
            assertThat(summary.get("nodes")).isEqualTo(site.at("/expect/nodes"));
            assertThat(summary.get("devices")).isEqualTo(site.at("/expect/devices"));

            String request = summary.get("devices").isEmpty()
                    ? "{\"exclusive\": true}"
                    : "{\"resources\": [{\"name\": \"gpu\", \"perNode\": 1}]}";
            JsonNode job = server.client().must("PUT", "/allocations/first", "{\"request\": " + request + "}");
            assertThat(job.get("nodes")).hasSize(1);
        }
    }
}
