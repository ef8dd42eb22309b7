package dev.berth.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.HostList;
import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Limits;
import java.util.List;

/** A host list is refused as invalid input, or its names come back unchanged from being compressed and expanded. */
public final class HostListFuzzer {
    private HostListFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        List<String> names;
        try {
            names = HostList.expand(new String(input, UTF_8));
        } catch (InvalidInput refused) {
            return;
        }
        assertThat(names.size()).isLessThanOrEqualTo(Limits.NODES);
        assertThat(HostList.expand(HostList.compress(names))).isEqualTo(names);
    }
}
