package dev.berth.inventory.slurm;

import static dev.berth.inventory.slurm.Site.slurmConf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Chunking;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GresTest {
    private static Site node(String gres) {
        return slurmConf("NodeName=a Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 Gres=" + gres);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gpu|gpu:1",
                "gpu:2080ti|gpu:2080ti:1",
                "gpu:3090:2|gpu:3090:2",
                "gpu:1g.5gb:7|gpu:1g.5gb:7",
                "gpu:A100:4(S:0,1),tpu:4|gpu:A100:4;tpu:4",
                "gpu:a100:1,gpu:A100:2,gpu:l4:0|gpu:a100:3",
                "gpu:1,shard:8,mps:100|gpu:1",
                "bandwidth:lustre:no_consume:4G|bandwidth:lustre:4294967296 countOnly",
                "scratch:9P|scratch:35184372088832 countOnly"
            })
    void gresIsReadInAllItsForms(String gres, String groups) {
        assertThat(node(gres).resources("a")).containsExactly(groups.split(";", -1));
    }

    @Test
    void gresConfAddsFilesSocketsAndChunks() {
        Site site = node("gpu:h100:4")
                .gresConf(
                        "NodeName=a Name=gpu Type=H100 File=/dev/nvidia[0-1] Cores=4-7 ChunkSizes=2,4 ChunkOrder=0,2,1,3",
                        "Name=gpu Type=h100 File=/dev/nvidia[2,5] Cores=[0-3] ChunkSizes=2,4 ChunkOrder=0,2,1,3");

        assertThat(site.group().files())
                .flatMap(files -> files)
                .containsExactly("/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia2", "/dev/nvidia5");
        assertThat(site.group().deviceSockets()).containsExactly(1, 1, 0, 0);
        assertThat(site.group().chunking()).isEqualTo(new Chunking(List.of(2, 4), List.of(0, 2, 1, 3)));
        assertThat(site.warnings()).isEmpty();
    }

    @Test
    void multipleFilesAreOneDevice() {
        Site site = node("tpu:1").gresConf("Name=tpu MultipleFiles=/dev/vfio/[0-1]");

        assertThat(site.group().files()).containsExactly(List.of("/dev/vfio/0", "/dev/vfio/1"));
    }

    @Test
    void gresConfGivesTypesToAnUntypedCount() {
        Site site = node("gpu:3").gresConf("Name=gpu Type=k80 File=/dev/nvidia[0-1]", "Name=gpu Type=p4 File=/dev/x");

        assertThat(site.resources("a")).containsExactly("gpu:k80:2", "gpu:p4:1");
    }

    @Test
    void theOnlyTypeNamedGoesForDevicesThatGresConfLeavesOut() {
        Site site = node("gpu:4").gresConf("Name=gpu Type=k80 File=/dev/nvidia0");

        assertThat(site.resources("a")).containsExactly("gpu:k80:4");
        assertThat(site.warnings()).containsExactly("DEVICE_COUNT_MISMATCH gres.conf line 1");
    }

    @Test
    void gresConfNeverAddsDevices() {
        Site site = slurmConf("NodeName=a Gres=gpu:k80:2", "NodeName=b")
                .gresConf(
                        "Name=gpu Type=k80 File=/dev/nvidia[0-3]",
                        "NodeName=a Name=gpu Type=p4 File=/dev/nvidia4",
                        "NodeName=b Name=gpu File=/dev/nvidia0",
                        "NodeName=gone Name=gpu File=/dev/nvidia0");

        assertThat(site.resources("a")).containsExactly("gpu:k80:2");
        assertThat(site.resources("b")).isEmpty();
        assertThat(site.warnings())
                .containsExactlyInAnyOrder(
                        "DEVICE_COUNT_MISMATCH gres.conf line 1",
                        "UNKNOWN_TYPE gres.conf line 2",
                        "UNKNOWN_TYPE gres.conf line 3",
                        "UNKNOWN_NODE gres.conf line 4");
    }

    @Test
    void typesAreNumberedInTheOrderOfGresConf() {
        Site site = node("gpu:p4:1,gpu:k80:2")
                .gresConf("Name=gpu Type=k80 File=/d0", "Name=gpu Type=p4 File=/d1", "Name=gpu Type=k80 File=/d2");

        assertThat(site.resources("a")).containsExactly("gpu:k80:2", "gpu:p4:1");
        assertThat(site.warnings()).containsExactly("INTERLEAVED_TYPES gres.conf line 3");
    }

    @Test
    void anotherResourceIsADeviceOnlyWithAFile() {
        Site site = node("nic:2,tmpfs:400,fpga:1")
                .gresConf("Name=nic File=/dev/ib[0-1]", "Name=tmpfs Count=1K", "Name=fpga File=/f Flags=CountOnly");

        assertThat(site.resources("a")).containsExactly("nic:2", "tmpfs:400 countOnly", "fpga:1 countOnly");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Cores=0,1|CPUs=6|0|1|PARTIAL_SOCKET",
                "Cores=0-7|Cores=8-15|0|1|CORES_OUT_OF_RANGE",
                "Cores=4-7,12-15|Cores=0-3,8-11|1|0|CORES_OUT_OF_RANGE",
                "Cores=0-3|Cores=90-99|0|-1|CORES_OUT_OF_RANGE",
                "Cores=2-5|Cores=4-7|-1|1|PARTIAL_SOCKET"
            })
    void untidyCoresGiveTheSocketThatWasMeantAndAWarning(String first, String second, int a, int b, String code) {
        Site site = node("gpu:2").gresConf("Name=gpu File=/d0 " + first, "Name=gpu File=/d1 " + second);

        assertThat(site.group().deviceSockets()).containsExactly(a, b);
        assertThat(site.warnings()).isNotEmpty().allMatch(warning -> warning.startsWith(code + " gres.conf line"));
    }

    @Test
    void oneSocketInGresTiesTheDevicesToIt() {
        assertThat(node("gpu:2(S:1)").group().deviceSockets()).containsExactly(1, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"AutoDetect=rsmi", "AutoDetect=nvml\nName=gpu File=/dev/x Flags=amd_gpu_env"})
    void amdGpusAreKnownByTheirFlagOrTheirDetector(String gresConf) {
        assertThat(node("gpu:1").gresConf(gresConf).group().vendor()).isEqualTo("amd");
    }

    @Test
    void aNodesOwnAutoDetectWinsOverTheFilesWhereverItStands() {
        Site site = slurmConf("NodeName=a,b").gresConf("NodeName=b AutoDetect=nvml", "AutoDetect=OFF");

        assertThat(site.node("a").autoDetect()).isFalse();
        assertThat(site.node("b").autoDetect()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Name=gpu File=/d[0-3] ChunkSizes=2,3|ascending",
                "Name=gpu File=/d[0-3] ChunkSizes=8|multiple",
                "Name=gpu File=/d[0-3] ChunkSizes=2 ChunkOrder=0,1|permutation",
                "Name=gpu File=/d[0-3] ChunkOrder=0,1,2,3|needs chunkSizes",
                "Name=gpu File=/d0 MultipleFiles=/d1|exclude",
                "Name=gpu Cores=3-1|CPU list",
                "Name=disk Count=4 ChunkSizes=2|count-only"
            })
    void aWrongLineIsRefusedWithItsRule(String line, String rule) {
        assertThat(node("gpu:4,disk:4").gresConf("", line).fault())
                .startsWith("gres.conf line 2: ")
                .contains(rule);
    }

    @Test
    void linesOfOneTypeMustAgreeOnItsChunks() {
        Site site = node("gpu:4").gresConf("Name=gpu File=/d[0-1] ChunkSizes=2", "Name=gpu File=/d[2-3]");

        assertThat(site.fault()).startsWith("gres.conf line 2: ").endsWith("differ from gres.conf line 1.");
    }
}
