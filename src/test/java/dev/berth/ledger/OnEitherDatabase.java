package dev.berth.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that holds on both databases. It starts with a ledger that has one node, {@code a}, of eight GPUs. */
abstract class OnEitherDatabase {
    @TempDir
    Path directory;

    Site site;
    Ledger ledger;

    private final Function<Path, Site> sites;

    OnEitherDatabase(Function<Path, Site> sites) {
        this.sites = sites;
    }

    Site newSite(String name) {
        return sites.apply(directory.resolve(name));
    }

    @BeforeEach
    void openLedger() {
        site = newSite("first");
        ledger = site.open();
        Site.granted(ledger.declareNode("a", Site.EIGHT_GPUS));
    }

    @AfterEach
    void closeLedger() {
        site.close();
    }

    void assertThatARestartFindsTheSameState() {
        Cluster before = ledger.snapshot();
        ledger = site.restart();
        assertThat(ledger.snapshot().revision()).isEqualTo(before.revision());
        assertThat(Site.contents(ledger.snapshot())).isEqualTo(Site.contents(before));
    }
}
