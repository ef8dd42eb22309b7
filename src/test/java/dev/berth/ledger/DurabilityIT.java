package dev.berth.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.BerthProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real jar on its embedded database. */
class DurabilityIT {
    @TempDir
    Path home;

    @Test
    void neitherAKillUnderLoadNorADiskThatTakesNoWritesLosesAnything() throws Exception {
        try (BerthProcess server = BerthProcess.start(home);
                RacingClients clients = new RacingClients(List.of(server), 64)) {
            clients.awaitProgress(200);
            server.kill();
            server.launch().awaitReady();
            clients.awaitProgress(100);

            // A limit on file size needs no privileges: a small one tears a write off as a full disk does, and
            // one of nothing refuses every write, as a disk does that has gone read-only.
            for (long limit : List.of(Files.size(home.resolve("data/berth.db-wal")) / 2, 0L)) {
                clients.refusals().clear();
                limitFileSize(server, Long.toString(limit));
                await().atMost(RacingClients.PATIENCE)
                        .untilAsserted(() -> assertThat(clients.refusals())
                                .containsAnyOf("DATABASE_UNAVAILABLE", "OUTCOME_UNKNOWN"));
                assertThat(server.client().call("GET", "/allocations").status()).isEqualTo(200);
                limitFileSize(server, "unlimited");
                clients.awaitProgress(100);
            }
            clients.finish();
            assertThat(clients.violations(server)).isEmpty();

            server.kill();
            assertThat(clients.violations(server.launch().awaitReady())).isEmpty();
        }
    }

    @Test
    void aSecondProcessOnTheDirectoryIsRefusedAndAStoppingServerEndsItsStreams() throws Exception {
        try (BerthProcess first = BerthProcess.start(home);
                BerthProcess second = new BerthProcess(home).launch()) {
            assertThat(second.awaitExit()).isNotZero();
            assertThat(second.log()).contains("in use by another Berth");

            try (Stream<String> events = FeedOverHttpTest.stream(first.url() + "/changes/stream", null)
                    .body()) {
                first.stop();
                assertThat(events.toList()).contains("id: 0");
            }
            assertThat(first.log()).contains("Graceful shutdown complete");
        }
    }

    private static void limitFileSize(BerthProcess server, String bytes) {
        RacingClients.command("prlimit", "--pid", Long.toString(server.pid()), "--fsize=" + bytes + ":");
    }
}
