package dev.berth.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.berth.BerthProcess;
import dev.berth.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class MonitoringIT {
    private static final String ADMIN = "the-admin-token-of-this-test";
    private static final String VIEWER = "the-viewer-token-of-this-test";
    private static final Pattern SELECTOR = Pattern.compile("\\w+\\{[^}]*}");
    private static final Pattern FLEET_GAUGE = Pattern.compile("berth_(devices|nodes|allocations|free_chunks)");
    private static final String GPUS = """
            {"request": {"resources": [{"name": "gpu", "perNode": %d}]}}""";

    private static HttpServer failingKubernetes;

    @AutoClose
    private static BerthProcess berth;

    @AutoClose
    private static Prometheus prometheus;

    @BeforeAll
    static void scrapeAFleetWithOneJob(@TempDir Path home) throws IOException {
        berth = BerthProcess.start(
                home,
                "--berth.security.tokens.admin=" + ADMIN,
                "--berth.security.tokens.viewer=" + VIEWER,
                "--berth.import=" + Path.of("examples", "fleet").toAbsolutePath(),
                "--berth.kubernetes.enabled=true",
                "--berth.kubernetes.extender.port=0",
                "--berth.kubernetes.kubeconfig=" + startFailingKubernetes(home));
        berth.client().withToken(ADMIN).must("PUT", "/allocations/job1", GPUS.formatted(2));
        prometheus = new Prometheus(home, berth, VIEWER);
        prometheus.eventually(() -> assertThat(prometheus.values("up")).containsExactly(1.0, 1.0));
    }

    /** The watcher's gauge exists only where Berth has a cluster to watch. Gives the kubeconfig. */
    private static Path startFailingKubernetes(Path home) throws IOException {
        failingKubernetes = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        failingKubernetes.createContext("/", call -> {
            call.sendResponseHeaders(503, -1);
            call.close();
        });
        failingKubernetes.start();
        return Files.writeString(home.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: test, user: {token: unused}}]
                """.formatted(
                        failingKubernetes.getAddress().getPort()));
    }

    @AfterAll
    static void stopKubernetes() {
        failingKubernetes.stop(0);
    }

    @Test
    void everyDashboardQueryGivesNumbers() {
        Client admin = berth.client().withToken(ADMIN);

        prometheus.eventually(() -> {
            // Rates and quantiles need calls between two scrapes.
            admin.must("PUT", "/allocations/job1", GPUS.formatted(2));
            admin.call("PUT", "/allocations/too-big", GPUS.formatted(64));
            admin.must("POST", "/placements", GPUS.formatted(4));
            admin.must("DELETE", "/allocations/gone-" + System.nanoTime());

            assertThat(Monitoring.dashboardQueries())
                    .isNotEmpty()
                    .allSatisfy(query ->
                            assertThat(prometheus.values(query)).as(query).anyMatch(Double::isFinite));
        });
    }

    @Test
    void theDashboardShowsTheSameFleetForTwoReplicasAsForOne() {
        assertThat(Monitoring.dashboardQueries())
                .filteredOn(FLEET_GAUGE.asPredicate())
                .isNotEmpty()
                .allSatisfy(query -> assertThat(prometheus.values(query))
                        .as(query)
                        .isNotEmpty()
                        .isEqualTo(prometheus.values(query.replace("{job=", "{instance=\"a\", job="))));
    }

    @Test
    void everyRuleIsLoadedAndEvaluates() throws IOException {
        List<String> names = Monitoring.read("alerts.yml").findValuesAsString("alert");

        prometheus.eventually(() -> assertThat(prometheus.get("rules").findParents("health"))
                .allSatisfy(rule -> assertThat(rule.get("health").asString()).isEqualTo("ok"))
                .extracting(rule -> rule.get("name").asString())
                .containsExactlyInAnyOrderElementsOf(names));
    }

    @Test
    void berthReportsEverySeriesThatAnAlertSelects() throws IOException {
        List<String> selectors = Monitoring.alerts().stream()
                .flatMap(alert -> SELECTOR.matcher(alert.get("expr").asString()).results())
                .map(MatchResult::group)
                // A healthy server has no 5xx to count, so any status will do.
                .map(selector -> selector.replace("\"5..\"", "\"...\""))
                .toList();

        assertThat(selectors)
                .isNotEmpty()
                .allSatisfy(selector ->
                        assertThat(prometheus.values(selector)).as(selector).isNotEmpty());
    }

    @Test
    void everyAlertFiresOnItsFault() throws Exception {
        Path cases = Monitoring.DIRECTORY.resolve("alerts-test.yml");
        String expected =
                Monitoring.read("alerts-test.yml").findValuesAsString("labels").toString();

        Finished.run(new ProcessBuilder("promtool", "test", "rules", cases.toString()))
                .must();

        for (JsonNode alert : Monitoring.alerts()) {
            assertThat(expected).contains("alertname=" + alert.get("alert"));
        }
    }
}
