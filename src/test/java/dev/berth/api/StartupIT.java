package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import dev.berth.BerthProcess;
import dev.berth.Client;
import dev.berth.TestServer;
import io.restassured.RestAssured;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What an operator sees of the packaged jar as it starts. */
class StartupIT {
    private static final String TOKEN = "kept-out-of-the-log-0123456789";

    @TempDir
    Path home;

    @Test
    void importingTheSameFilesAtEachStartChangesNothing() {
        try (BerthProcess process = BerthProcess.start(
                home, "--berth.import=" + Path.of("examples/fleet").toAbsolutePath())) {
            Client berth = process.client();
            JsonNode held = berth.must("PUT", "/allocations/job", """
                    {"request": {"resources": [{"name": "gpu", "perNode": 1}]}}""");
            String node = "/nodes/" + held.at("/nodes/0/node").asString();
            Client.Reply drained = berth.call("PUT", node + "/state", "{\"state\": \"draining\"}");

            process.stop();
            process.launch().awaitReady();

            assertThat(berth.must("GET", "/allocations/job")).isEqualTo(held);
            assertThat(berth.must("GET", node)).isEqualTo(drained.json());
            assertThat(berth.call("GET", node).revision()).isEqualTo(drained.revision());
        }
    }

    @Test
    void aBadFileStopsTheStartAndIsNamed() throws IOException {
        Files.writeString(home.resolve("slurm.conf"), "NodeName=n1\nNodeName=n[2- CPUs=4\n");

        assertThat(failedStart("--berth.import=" + home)).contains("slurm.conf line 2");
    }

    @ParameterizedTest
    @CsvSource({
        "--server.address=0.0.0.0, berth.security.allow-unauthenticated=true",
        "--server.address=, berth.security.allow-unauthenticated=true",
        "--berth.security.tokens.admin=hunter2, at least 16 characters",
        "--berth.security.token-dir=nowhere, holds no token",
        "--spring.datasource.url=jdbc:sqlite:berth.db?password=hunter2, jdbc:postgresql:"
    })
    void anUnsafeSettingStopsTheStartAndNamesTheWayOut(String setting, String advice) {
        assertThat(failedStart(setting)).contains(advice).doesNotContain("hunter2", "Tomcat started");
    }

    @Test
    void anIssuerWithoutAnAudienceStopsTheStart() throws IOException, JOSEException {
        try (IdentityProvider provider = new IdentityProvider()) {
            assertThat(failedStart("--spring.security.oauth2.resourceserver.jwt.issuer-uri=" + provider.issuer()))
                    .contains("audiences");
        }
    }

    @Test
    void aTokenStaysOutOfTheLogEvenInAMalformedRequest() throws IOException {
        try (BerthProcess process = BerthProcess.start(home, "--berth.security.tokens.admin=" + TOKEN)) {
            process.client().withToken(TOKEN).must("GET", "/nodes");
            process.client().withToken(TOKEN + "x").call("GET", "/nodes");
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), process.port())) {
                socket.getOutputStream()
                        .write(("GET /nodes HTTP/1.1\r\nHost: localhost\r\nAuthorization Bearer " + TOKEN + "\r\n\r\n")
                                .getBytes(StandardCharsets.UTF_8));
                assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                        .contains("MALFORMED");
            }

            assertThat(process.log()).doesNotContain(TOKEN);
        }
    }

    @Test
    void bootsSettingsTurnOnTls() throws IOException, InterruptedException {
        String keys = home.resolve("keys.p12").toString();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=localhost",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                keys,
                                "-storepass",
                                "changeit")
                        .start()
                        .waitFor())
                .isZero();

        try (TestServer server =
                TestServer.start("--server.ssl.key-store=" + keys, "--server.ssl.key-store-password=changeit")) {
            RestAssured.given()
                    .trustStore(keys, "changeit")
                    .get("https://127.0.0.1:" + server.port() + "/nodes")
                    .then()
                    .statusCode(200);
        }
    }

    /** The log of a start that has to fail, with no stack trace. */
    private String failedStart(String setting) {
        try (BerthProcess process = new BerthProcess(home, setting).launch()) {
            assertThat(process.awaitExit()).isNotZero();
            assertThat(process.log()).doesNotContain("\tat ");
            return process.log();
        }
    }
}
