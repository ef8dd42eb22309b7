package dev.berth;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReadmeTest {
    private static final Pattern CURL = Pattern.compile("(?s)curl -s localhost:8080(\\S+) .* -d '(.*)'");
    private static final Pattern LINK = Pattern.compile("\\]\\((?!https?:)([^)#]+)[^)]*\\)");

    @Test
    void theExampleFleetGivesTheAnswersThatTheReadmeShows() throws IOException {
        List<Readme.Step> requests = Readme.steps().stream()
                .filter(step -> step.command().startsWith("curl"))
                .toList();
        assertThat(requests).isNotEmpty();
        try (TestServer server = TestServer.start("--berth.import=examples/fleet")) {
            for (Readme.Step step : requests) {
                Matcher curl = CURL.matcher(step.command());
                assertThat(curl.matches()).as(step.command()).isTrue();
                step.assertPrinted(server.client()
                        .call("POST", curl.group(1), curl.group(2))
                        .text());
            }
        }
    }

    @Test
    void everyLinkInTheManualLeadsToAFile() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("README.md")));
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md")).forEach(pages::add);
        }
        for (Path page : pages) {
            LINK.matcher(Files.readString(page))
                    .results()
                    .forEach(link -> assertThat(page.resolveSibling(link.group(1)))
                            .as("linked from %s", page)
                            .exists());
        }
    }
}
