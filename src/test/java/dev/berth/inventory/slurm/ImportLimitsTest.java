package dev.berth.inventory.slurm;

import static dev.berth.inventory.slurm.Site.slurmConf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.InventoryImport;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Refusal;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ImportLimitsTest {
    private static String[] lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).toArray(String[]::new);
    }

    @Test
    void likeNodesShareOneSpecEvenWhenEachHasItsOwnLines() {
        InventoryImport fleet = slurmConf(lines(20_000, i -> "NodeName=n" + i + " NodeAddr=n" + i + " Gres=gpu:8"))
                .gresConf(lines(20_000, i -> "NodeName=n" + i + " Name=gpu File=/dev/nvidia[0-7]"))
                .read();

        NodeSpec first = fleet.nodes().get(0).spec();
        assertThat(fleet.nodes())
                .hasSize(20_000)
                .allSatisfy(node -> assertThat(node.spec()).isSameAs(first));
    }

    @Test
    void aWarningOnManyLinesIsShownForFiftyAndCountedForTheRest() {
        Site site = slurmConf().gresConf(lines(80, i -> "NodeName=n" + i + " AutoDetect=off"));

        assertThat(site.warnings()).hasSize(51).endsWith("UNKNOWN_NODE 30 more lines have this warning.");
    }

    @Test
    void tooManyNodesAreRefusedWhetherOnOneLineOrSeveral() {
        assertThat(slurmConf("NodeName=a[1-1000]b[1-1000]c[1-1000]").refusal().kind())
                .isEqualTo(Refusal.Kind.TOO_LARGE);
        assertThat(slurmConf(lines(1000, i -> "NodeName=r" + i % 2 + "n[1-60000]"))
                        .fault())
                .startsWith("slurm.conf line 4: There are more than 200000 nodes");
    }

    @Test
    void shortLinesThatEachNameEveryNodeAreRefusedOnceTheyAddUp() {
        Site site = slurmConf("NodeName=n[1-50000]").gresConf(lines(100_000, i -> "NodeName=ALL AutoDetect=off"));

        assertThat(site.refusal().kind()).isEqualTo(Refusal.Kind.TOO_LARGE);
    }

    @Test
    void includesThatMultiplyAreRefused() {
        Site site = slurmConf("Include f0").file("f20");
        for (int level = 0; level < 20; level++) {
            site.file("f" + level, ("Include f" + (level + 1) + "\n").repeat(10));
        }

        assertThat(site.fault()).contains("included again");
    }

    @Test
    void includesThatNestWithoutEndAreRefused() {
        Site site = slurmConf("Include f0");
        for (int level = 0; level < 5_000; level++) {
            site.file("f" + level, "Include f" + (level + 1));
        }

        assertThat(site.fault()).contains("nest more than 32 deep");
    }

    @Test
    void yamlAliasesThatMultiplyAreRefused() {
        Site site = new Site()
                .file(
                        "tpu.yaml",
                        lines(
                                20,
                                i -> "k%d: &k%d [%s]"
                                        .formatted(
                                                i,
                                                i,
                                                i == 0
                                                        ? ""
                                                        : "*k%d,"
                                                                .formatted(i - 1)
                                                                .repeat(9))));

        assertThat(site.fault()).contains("tpu.yaml", "aliases");
    }
}
