package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import dev.berth.TestServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers recorded from Slurm's own routines, asked for again over HTTP. */
class RecordedAnswersTest {
    private static final Path VECTORS = Path.of("src/test/resources/vectors");

    private static TestServer server;
    private static Client berth;

    @BeforeAll
    static void start() throws IOException {
        server = TestServer.start();
        berth = server.client();
        berth.must(
                "POST",
                "/inventory/slurm",
                Map.of("files", Map.of("tpu.yaml", Files.readString(VECTORS.resolve("tpu.yaml")))));
        berth.must("PUT", "/nodes/bystander", "{}");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void filterAndSelectGiveSlurmsAnswers() throws IOException {
        forEach("chunks", 1500, vector -> {
            String node = vector.get("id").asString();
            berth.must("PUT", "/nodes/" + node, vector.get("node"));
            if (!vector.get("busy").isEmpty()) {
                Object held = Map.of("name", vector.at("/request/resources/0/name"), "devices", vector.get("busy"));
                berth.must(
                        "PUT",
                        "/allocations/" + node,
                        Map.of("pinned", List.of(Map.of("node", node, "resources", List.of(held)))));
            }
            ObjectNode filter = fieldsOf(vector, "request", "ignoreAllocations");
            filter.putArray("nodes").add(node);
            JsonNode answer = berth.must("POST", "/chunks/filter", filter);
            boolean feasible = answer.get("feasibleCount").asInt() == 1;
            ObjectNode verdict =
                    (ObjectNode) answer.get(feasible ? "feasible" : "rejected").get(0);
            Expect.matches(vector.at("/expect/filter"), verdict.put("feasible", feasible));
            if (vector.get("expect").has("select")) {
                ObjectNode select = fieldsOf(vector, "request", "jobSockets").put("node", node);
                Expect.matches(
                        vector.at("/expect/select"),
                        berth.call("POST", "/chunks/select", select).json());
            }
        });
    }

    @Test
    void aPciScanGivesSlurmsChips() throws IOException {
        forEach("tpu-discovery", 150, vector -> {
            String path = "/nodes/" + vector.get("id").asString() + "/tpus";
            JsonNode reported = berth.must("PUT", path, fieldsOf(vector, "pci"));

            Expect.matches(vector.at("/expect/chips"), reported.get("chips"));
            assertThat(new HashSet<>(reported.get("warnings").findValuesAsString("code")))
                    .isEqualTo(texts(vector.at("/expect/warnings")));
            assertThat(berth.must("GET", path)).isEqualTo(reported);
        });
    }

    @Test
    void aHostListNamesTheNodesThatSlurmReadsInIt() throws IOException {
        Object request = Map.of("resources", List.of(Map.of("name", "gpu", "perNode", 1)));
        forEach("hostlists", 150, vector -> {
            Client.Reply reply = berth.call(
                    "POST", "/chunks/filter", Map.of("request", request, "nodes", List.of(vector.get("expression"))));

            if (vector.get("expect").has("invalid")) {
                Expect.problem(reply, 400, "MALFORMED", "nodes");
            } else {
                assertThat(reply.status()).isEqualTo(200);
                assertThat(texts(reply.json().at("/rejected/0/nodes"))).isEqualTo(texts(vector.at("/expect/names")));
            }
        });
    }

    @Test
    void aLayoutIsSizedOrRefusedAsSlurmDoes() throws IOException {
        forEach("tpu-layouts", 600, vector -> {
            String layout = URLEncoder.encode(vector.get("layout").asString(), StandardCharsets.UTF_8);
            Client.Reply reply = berth.call("GET", "/layouts?layout=" + layout);

            if (vector.get("expect").has("reason")) {
                Expect.problem(reply, 400, vector.at("/expect/reason").asString(), "layout");
            } else {
                assertThat(reply.json()).isEqualTo(vector.get("expect"));
            }
        });
    }

    private static void forEach(String file, int cases, Consumer<JsonNode> check) throws IOException {
        List<String> lines = Files.readAllLines(VECTORS.resolve(file + ".jsonl"));
        assertThat(lines).hasSize(cases);
        for (String line : lines) {
            JsonNode vector = Client.JSON.readTree(line);
            try {
                check.accept(vector);
            } catch (AssertionError failure) {
                throw new AssertionError(vector.get("id").asString() + ": " + failure.getMessage(), failure);
            }
        }
    }

    private static ObjectNode fieldsOf(JsonNode vector, String... names) {
        return ((ObjectNode) vector.deepCopy()).retain(names);
    }

    private static Set<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).collect(Collectors.toSet());
    }
}
