package dev.berth.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.berth.BerthProcess;
import dev.berth.Client;
import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageIT {
    private static final String TOKEN = "the-admin-token-of-this-test";

    @TempDir
    static Path home;

    private static HandBuiltImage image;

    @BeforeAll
    static void build() throws Exception {
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));
        image = new HandBuiltImage(home);
    }

    @Test
    void itsUserIsNotRoot() {
        assertThat(image.user()).isEqualTo("10001:10001");
    }

    @Test
    void withSettingsItServesFromItsVolumeAndStopsGracefullyOnSigterm() throws Exception {
        int port = BerthProcess.freePort();
        File log = home.resolve("server.log").toFile();
        ProcessBuilder container = image.container("--server.address=127.0.0.1", "--server.port=" + port);
        container.environment().put("BERTH_SECURITY_TOKENS_ADMIN", TOKEN);
        container.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m");
        Process server = container.redirectErrorStream(true).redirectOutput(log).start();
        try {
            Client client = new Client("http://127.0.0.1:" + port);
            await().atMost(Duration.ofMinutes(2))
                    .failFast(() ->
                            assertThat(server.isAlive()).as(contentOf(log)).isTrue())
                    .ignoreException(UncheckedIOException.class)
                    .until(() ->
                            client.call("GET", "/actuator/health/readiness").status() == 200);

            assertThat(client.call("PUT", "/nodes/a", "{}").status()).isEqualTo(401);
            client.withToken(TOKEN).must("PUT", "/nodes/a", "{}");
            assertThat(Files.getOwner(image.path("/var/lib/berth/berth.db")))
                    .isEqualTo(Files.getOwner(image.path("/var/lib/berth")))
                    .matches(owner -> !owner.getName().equals("root"));

            server.destroy();
            assertThat(server.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(contentOf(log)).contains("Graceful shutdown complete");
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void withASubCommandItIsTheCommandLine() throws Exception {
        Path sysfs = home.resolve("sys");
        Files.createDirectories(sysfs.resolve("bus/pci/devices"));
        Path oneGpu = Files.writeString(home.resolve("nvidia-smi"), """
                #!/bin/sh
                case $1 in --query-gpu=*) echo '0, GPU-1234, 00000000:18:00.0, H100' ;; *) exit 1 ;; esac
                """);
        Files.setPosixFilePermissions(oneGpu, PosixFilePermissions.fromString("rwxr-xr-x"));

        Finished scan = Finished.run(
                image.container("discover", "--json", "--node=host7", "--sysfs=" + sysfs, "--nvidia-smi=" + oneGpu));

        assertThat(scan.must()).contains("host7", "h100");
    }
}
