package dev.berth.engine.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LaunchVectorsTest {
    private static final JsonMapper JSON = JsonMapper.shared();

    @ParameterizedTest
    @MethodSource("launches")
    void ranksAndProcessMappingAreThoseThatSlurmGives(JsonNode vector) {
        int[] tasks = JSON.treeToValue(vector.get("tasksByNode"), int[].class);

        Ranks ranks =
                new Ranks(tasks, Distribution.parse(vector.get("distribution").asString()));

        JsonNode byNode = JSON.valueToTree(
                IntStream.range(0, tasks.length).mapToObj(ranks::of).toList());
        assertThat(byNode).isEqualTo(vector.at("/expect/ranks"));
        assertThat(ranks.processMapping())
                .isEqualTo(vector.at("/expect/processMapping").asString());
    }

    @ParameterizedTest
    @MethodSource("trees")
    void theFanOutTreeIsTheOneThatSlurmBuilds(JsonNode vector) {
        TreePosition position = TreePosition.of(
                vector.get("nodeIndex").asInt(),
                vector.get("nodes").asInt(),
                vector.get("fanout").asInt());

        assertThat(position).isEqualTo(JSON.treeToValue(vector.get("expect"), TreePosition.class));
    }

    static Stream<Named<JsonNode>> launches() throws IOException {
        return vectors("/vectors/launch.jsonl");
    }

    static Stream<Named<JsonNode>> trees() throws IOException {
        return vectors("/vectors/fanout-trees.jsonl");
    }

    private static Stream<Named<JsonNode>> vectors(String resource) throws IOException {
        return IOUtils.resourceToString(resource, UTF_8)
                .lines()
                .map(JSON::readTree)
                .map(vector -> Named.of(vector.get("id").asString(), vector));
    }
}
