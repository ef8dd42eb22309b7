package dev.berth.inventory.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Chunking;
import dev.berth.cluster.DeviceScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The matrices of real machines, as their owners published them. */
class PublishedMatricesIT {
    @TempDir
    Path root;

    @Test
    void anNvswitchNeedsNoChunks() throws IOException {
        DeviceScan scan = scan("nvswitch-8.txt");

        assertThat(scan.chunking()).isEqualTo(Chunking.NONE);
        assertThat(scan.devices().get(4).cpus()).isEqualTo("52-103,156-207");
    }

    @Test
    void crossedBridgesReorderTheirGpus() throws IOException {
        assertThat(scan("pcie-crossed-pairs.txt").chunking())
                .isEqualTo(new Chunking(List.of(1, 2, 4, 8), List.of(0, 2, 1, 3, 4, 5, 6, 7)));
    }

    @Test
    void aCubeMeshDividesIntoItsFoursAndTheirDoubleLinks() throws IOException {
        DeviceScan scan = scan("dgx1-cube-mesh.txt");

        assertThat(scan.chunking()).isEqualTo(new Chunking(List.of(1, 2, 4, 8), List.of(0, 3, 1, 2, 4, 7, 5, 6)));
        assertThat(scan.devices().get(7).cpus()).isEqualTo("20-39,60-79");
    }

    private DeviceScan scan(String sample) throws IOException {
        FakeHost host = new FakeHost(root)
                .gpus(8, (a, b) -> "SYS")
                .prints("topo", Files.readString(Path.of("../shared/configs/topo-m", sample)));
        DeviceScan scan = GpuDiscovery.discover(host.smi(Duration.ofMinutes(1)), List.of());
        assertThat(scan.warnings()).isEmpty();
        return scan;
    }
}
