package dev.berth;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The README's console sessions: each command, and what the page says that it prints. */
final class Readme {
    private static final Pattern STEP = Pattern.compile("(?ms)^\\$ (.*?[^\\\\])\\n(.*?)(?=^\\$ |^```)");

    record Step(String command, String shown) {
        /** JSON must be equal as a value. In other text, "..." stands for anything. */
        void assertPrinted(String output) {
            if (shown.startsWith("{")) {
                assertThat(Client.JSON.readTree(output)).as(command).isEqualTo(Client.JSON.readTree(shown));
            } else {
                String pattern = Stream.of(shown.strip().split("\\.\\.\\.", -1))
                        .map(part -> Pattern.quote(part.strip()))
                        .collect(Collectors.joining(".*", "(?s)", ""));
                assertThat(output.strip()).as(command).matches(pattern);
            }
        }
    }

    private Readme() {}

    static List<Step> steps() throws IOException {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(Files.readString(Path.of("README.md")).replace("\r\n", "\n"));
        while (step.find()) {
            steps.add(new Step(step.group(1), step.group(2)));
        }
        assertThat(steps).isNotEmpty();
        return steps;
    }
}
