package dev.berth.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.CpuSet;
import dev.berth.cluster.InvalidInput;

/** A CPU list is refused as invalid input, or is written back as a list of the same CPUs. */
public final class CpuListFuzzer {
    private CpuListFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        CpuSet cpus;
        try {
            cpus = CpuSet.parse(new String(input, UTF_8));
        } catch (InvalidInput refused) {
            return;
        }
        assertThat(CpuSet.parse(cpus.toString())).isEqualTo(cpus);
    }
}
