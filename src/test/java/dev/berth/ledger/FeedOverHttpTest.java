package dev.berth.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import dev.berth.Client;
import dev.berth.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The routes for reconciling, the change feed and history, as a client meets them. */
@Timeout(120)
class FeedOverHttpTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String JOB = """
            {"request": {"resources": [{"name": "gpu", "perNode": 2}]}, "owner": "slurm"}""";

    private final TestServer server = TestServer.emptied();
    private final Client client = server.client();
    private long start;

    static HttpResponse<Stream<String>> stream(String url, Long lastEventId) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).header("Accept", "text/event-stream");
        if (lastEventId != null) {
            request.header("Last-Event-ID", lastEventId.toString());
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofLines());
    }

    @BeforeEach
    void addANode() {
        start = client.call("PUT", "/nodes/a", """
                {"resources": [{"name": "gpu", "count": 8}]}""").revision();
    }

    @Test
    void aSchedulerReconcilesAndFindsTheReleaseInTheFeed() {
        long seen = client.call("PUT", "/allocations/feed-leaked", JOB).revision();
        client.must("PUT", "/allocations/feed-newer", JOB);
        String list = """
                {"owner": "slurm", "allocations": [], "revision": %d}""".formatted(seen);

        client.given()
                .body(list)
                .post("/reconcile?dryRun=true")
                .then()
                .statusCode(200)
                .body("released", contains("feed-leaked"));
        client.must("GET", "/allocations/feed-leaked");
        client.given()
                .body(list)
                .post("/reconcile")
                .then()
                .statusCode(200)
                .body("released", contains("feed-leaked"))
                .body("spared", contains("feed-newer"));

        client.given()
                .get("/changes?limit=2&after=" + start)
                .then()
                .statusCode(200)
                .body("items.id", contains("feed-leaked", "feed-newer"))
                .body("items[0].kind", equalTo("allocation.created"))
                .body("items[0].nodes[0].resources[0].devices", contains(0, 1))
                .body("next", equalTo(Long.toString(start + 2)));
        client.given()
                .get("/changes?limit=1&after=" + (start + 2))
                .then()
                .body("items.cause", contains("reconciled"))
                .body("next", nullValue());
    }

    @Test
    void aReconcileThatLeavesOutItsListOrRevisionReleasesNothing() {
        client.given()
                .body("{\"owner\": \"slurm\", \"revision\": 1}")
                .post("/reconcile")
                .then()
                .statusCode(400)
                .body("detail", containsString("allocations"));
        client.given()
                .body("{\"owner\": \"slurm\", \"allocations\": []}")
                .post("/reconcile")
                .then()
                .statusCode(400)
                .body("detail", containsString("revision"));
    }

    @Test
    void badCursorsAndTimesAreRefused() {
        for (String path : List.of(
                "/changes?after=-1",
                "/changes?after=x",
                "/changes?limit=0",
                "/changes/stream?after=-1",
                "/nodes/a/devices/gpu/0/holders",
                "/nodes/a/devices/gpu/0/holders?at=noon",
                "/nodes/a/devices/gpu/-1/holders?at=2030-01-01T00:00:00Z")) {
            assertThat(client.call("GET", path).status()).as(path).isEqualTo(400);
        }
        client.given()
                .accept("text/event-stream")
                .get("/changes/stream?after=" + (start + 1))
                .then()
                .statusCode(409)
                .body("reason", equalTo("UNKNOWN_REVISION"));
    }

    @Test
    void aStreamCarriesOnFromTheLastEventId() throws Exception {
        client.must("PUT", "/allocations/feed-streamed", JOB);

        try (Stream<String> lines =
                stream(server.url() + "/changes/stream?after=0", start).body()) {
            Iterator<String> events = lines.filter(line -> line.startsWith("data: ") || line.startsWith("id: "))
                    .iterator();
            assertThat(events.next()).isEqualTo("id: " + start);
            assertThat(events.next()).isEqualTo("id: " + (start + 1));
            assertThat(events.next()).contains("\"kind\":\"allocation.created\"");

            client.must("DELETE", "/allocations/feed-streamed");

            assertThat(events.next()).isEqualTo("id: " + (start + 2));
            assertThat(events.next()).contains("\"kind\":\"allocation.released\"");
        }
    }

    @Test
    void anOperatorAsksWhoHeldADevice() {
        Instant made = Instant.parse(client.must("PUT", "/allocations/feed-past", JOB)
                .get("createdAt")
                .asString());
        await().until(() -> Instant.now().isAfter(made.plusMillis(5)));
        client.must("DELETE", "/allocations/feed-past");

        client.given()
                .get("/nodes/a/devices/GPU/1/holders?at=" + made.toString().replace("Z", "+00:00"))
                .then()
                .statusCode(200)
                .body("holders.allocation", contains("feed-past"))
                .body("holders.owner", contains("slurm"));
        client.given()
                .get("/nodes/a/devices/gpu/2/holders?at=" + made)
                .then()
                .statusCode(200)
                .body("holders", empty());
    }
}
