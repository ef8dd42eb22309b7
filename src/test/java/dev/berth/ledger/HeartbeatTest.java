package dev.berth.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeartbeatTest {
    @Test
    void theHeartbeatComesAfterTheFreshLeasesSoThatStoringThemIsNoOutage(@TempDir Path directory) {
        try (Site site = Site.sqlite(directory)) {
            try (Ledger ledger = site.open()) {
                Site.granted(ledger.declareNode("a", Site.EIGHT_GPUS));
                Site.granted(ledger.allocate("job", Site.leased(3_600, true)));
            }
            site.execute("UPDATE allocation SET lease_end = 1");
            site.execute("CREATE TABLE beat (lease_end BIGINT)");
            site.execute("CREATE TRIGGER beats AFTER UPDATE OF heartbeat_at ON ledger_head"
                    + " BEGIN INSERT INTO beat SELECT lease_end FROM allocation; END");

            site.open().startLeases();

            await().until(() -> site.count("beat") > 0);
            assertThat(site.count("beat WHERE lease_end = 1")).isZero();
        }
    }
}
