package dev.berth.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Replays the inputs from which .ci/fuzz starts, among them all that it ever found. */
class FuzzInputsTest {
    private static final Map<String, Consumer<byte[]>> TARGETS = Map.of(
            "HostList", HostListFuzzer::fuzzerTestOneInput,
            "CpuList", CpuListFuzzer::fuzzerTestOneInput,
            "Layout", LayoutFuzzer::fuzzerTestOneInput,
            "SlurmFiles", SlurmFilesFuzzer::fuzzerTestOneInput);

    @TestFactory
    List<DynamicTest> everyKeptInputSatisfiesItsTarget() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (var target : TARGETS.entrySet()) {
            try (Stream<Path> inputs = Files.list(Path.of("src/test/resources/fuzz", target.getKey()))) {
                inputs.forEach(input -> tests.add(DynamicTest.dynamicTest(
                        input.toString(), () -> target.getValue().accept(Files.readAllBytes(input)))));
            }
        }
        return tests;
    }
}
