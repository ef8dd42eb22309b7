package dev.berth.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.berth.BerthProcess;
import dev.berth.Client;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A real Prometheus on the shipped configuration. It scrapes one Berth twice, as if it were the replicas a and b. */
final class Prometheus implements AutoCloseable {
    private final String address = "127.0.0.1:" + BerthProcess.freePort();
    private final File log;
    private final Process process;

    Prometheus(Path home, BerthProcess berth, String token) throws IOException {
        Files.copy(Monitoring.DIRECTORY.resolve("alerts.yml"), home.resolve("alerts.yml"));
        Path config = home.resolve("prometheus.yml");
        Files.writeString(
                config,
                config(berth, Files.writeString(home.resolve("token"), token)).toString());
        log = home.resolve("prometheus.log").toFile();
        process = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + home.resolve("tsdb"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(log)
                .start();
    }

    private static JsonNode config(BerthProcess berth, Path tokenFile) throws IOException {
        JsonNode config = Monitoring.read("prometheus.yml");
        assertThat(config.get("scrape_configs").size()).isOne();
        config.withObject("/global").put("scrape_interval", "2s").put("evaluation_interval", "1s");
        ObjectNode job = config.withObject("/scrape_configs/0");
        job.withObject("/authorization").put("credentials_file", tokenFile.toString());
        job.set(
                "static_configs",
                Client.JSON.valueToTree(Stream.of("a", "b")
                        .map(replica -> Map.of(
                                "targets", List.of("127.0.0.1:" + berth.port()), "labels", Map.of("instance", replica)))
                        .toList()));
        return config;
    }

    /** Repeats the check until it passes. */
    void eventually(Runnable check) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> assertThat(process.isAlive()).as(contentOf(log)).isTrue())
                .ignoreException(UncheckedIOException.class)
                .untilAsserted(check::run);
    }

    JsonNode get(String path) {
        return new Client("http://" + address).must("GET", "/api/v1/" + path).get("data");
    }

    /** In ascending order. */
    List<Double> values(String query) {
        return get("query?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8))
                .get("result")
                .valueStream()
                .map(series -> Double.valueOf(series.at("/value/1").asString()))
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
