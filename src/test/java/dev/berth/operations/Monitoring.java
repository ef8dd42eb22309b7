package dev.berth.operations;

import dev.berth.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** The files in examples/monitoring. */
final class Monitoring {
    static final Path DIRECTORY = Path.of("examples", "monitoring").toAbsolutePath();

    private Monitoring() {}

    static JsonNode read(String file) throws IOException {
        Object document = new Yaml().load(Files.readString(DIRECTORY.resolve(file)));
        return Client.JSON.valueToTree(document);
    }

    static List<JsonNode> alerts() throws IOException {
        return read("alerts.yml").findParents("alert");
    }

    /** With Grafana's variables filled in. */
    static List<String> dashboardQueries() {
        return Client.JSON.readTree(DIRECTORY.resolve("dashboard.json")).findValuesAsString("expr").stream()
                .map(query -> query.replace("$job", "berth").replace("$__rate_interval", "1m"))
                .toList();
    }
}
