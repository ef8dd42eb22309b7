package dev.berth.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;

/** Only {@code config} is run, which needs no container engine. */
class ComposeIT {
    static final List<String> SECRETS = List.of(
            "BERTH_ADMIN_TOKEN",
            "BERTH_SCHEDULER_TOKEN",
            "BERTH_NODE_AGENT_TOKEN",
            "BERTH_VIEWER_TOKEN",
            "POSTGRES_PASSWORD",
            "GRAFANA_PASSWORD");

    @Test
    void theFileIsValid() throws Exception {
        assertThat(Finished.run(config("-q")).must()).isEmpty();
    }

    @ParameterizedTest
    @FieldSource("SECRETS")
    void noSecretHasADefault(String secret) throws Exception {
        ProcessBuilder config = config("-q");
        config.environment().remove(secret);

        Finished refused = Finished.run(config);

        assertThat(refused.exit()).isNotZero();
        assertThat(refused.output()).contains(secret);
    }

    @Test
    void portsArePublishedOnLoopbackOnly() throws Exception {
        assertThat(services().findValues("ports").stream().flatMap(JsonNode::valueStream))
                .isNotEmpty()
                .allSatisfy(
                        port -> assertThat(port.path("host_ip").asString("")).isEqualTo("127.0.0.1"));
    }

    @Test
    void everyFileThatIsMountedOrBuiltExists() throws Exception {
        JsonNode services = services();
        JsonNode build = services.at("/berth/build");

        assertThat(Path.of(
                        build.get("context").asString(), build.get("dockerfile").asString()))
                .isRegularFile();
        assertThat(services.findParents("source"))
                .filteredOn(mount -> mount.path("type").asString("").equals("bind"))
                .isNotEmpty()
                .allSatisfy(mount ->
                        assertThat(Path.of(mount.get("source").asString())).isRegularFile());
    }

    private static JsonNode services() throws Exception {
        return Client.JSON
                .readTree(Finished.run(config("--format=json")).must())
                .get("services");
    }

    /** A developer's own .env is left unread. */
    private static ProcessBuilder config(String option) {
        ProcessBuilder config = new ProcessBuilder(
                "docker-compose", "--file=docker-compose.yml", "--env-file=/dev/null", "config", option);
        SECRETS.forEach(secret -> config.environment().put(secret, "a-secret-of-this-test"));
        return config;
    }
}
