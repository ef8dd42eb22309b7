package dev.berth.kubernetes;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests that start with the nodes a, b and c, of eight GPUs each, and one replica that knows them. */
abstract class OnASite {
    Site site;
    FakeApiServer api;
    Site.Replica berth;

    @BeforeEach
    void openSite(@TempDir Path directory) {
        site = new Site(directory)
                .with(Manifests.gpuNode("a", "b1"), Manifests.gpuNode("b", "b1"), Manifests.gpuNode("c", "b1"));
        api = site.api;
        berth = site.replica().sync();
    }

    @AfterEach
    void closeSite() {
        site.close();
    }
}
