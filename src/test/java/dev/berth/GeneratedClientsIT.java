package dev.berth;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the commands of docs/clients.md, against a server whose every answer has a field that no client knows. */
class GeneratedClientsIT {
    private static final String TOKEN = "a-token-for-generated-clients";

    @TempDir
    static Path home;

    private static BerthProcess berth;
    private static Client admin;
    private static Relay relay;

    @BeforeAll
    static void generateAndServe() throws Exception {
        berth = BerthProcess.start(home, "--berth.security.tokens.admin=" + TOKEN);
        admin = berth.client().withToken(TOKEN);
        admin.must("PUT", "/nodes/n1", "{\"resources\": [{\"name\": \"gpu\", \"count\": 4}]}");
        relay = new Relay(berth.client());
        shell(commandsUnder("Generate"));
    }

    @AfterAll
    static void stop() {
        berth.close();
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Java", "Python", "TypeScript"})
    void aClientAllocatesReadsATypedRefusalAndReleases(String language) throws Exception {
        String reason =
                admin.call("POST", "/placements", """
                {"request": {"resources": [{"name": "gpu", "perNode": 512}]}}""").json().get("reason").asString();

        assertThat(shell(commandsUnder(language)))
                .endsWith("allocated n1 0,1\nrefused " + reason + " for good\nreleased\n");
        assertThat(admin.list("/allocations")).isEmpty();
    }

    private static String commandsUnder(String heading) throws IOException {
        Matcher block = Pattern.compile("## " + heading + "\n.*?```sh\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/clients.md")));
        assertThat(block.find()).as("commands under " + heading).isTrue();
        return block.group(1);
    }

    private static String shell(String script) throws IOException, InterruptedException {
        Path out = home.resolve("out");
        Path err = home.resolve("err");
        ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("BERTH_URL", relay.url());
        builder.environment().put("BERTH_TOKEN", TOKEN);
        Process process = builder.start();
        if (!process.waitFor(5, TimeUnit.MINUTES)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        assertThat(process.waitFor())
                .as("%s%n%s%s", script, Files.readString(out), Files.readString(err))
                .isZero();
        return Files.readString(out);
    }
}
