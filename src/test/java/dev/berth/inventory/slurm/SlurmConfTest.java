package dev.berth.inventory.slurm;

import static dev.berth.inventory.slurm.Site.slurmConf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.InventoryImport.Declaration;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Processors;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmConfTest {
    @ParameterizedTest
    @CsvSource({
        "CPUs=200, 1, 200, 1, false",
        "CoresPerSocket=4, 1, 4, 1, false",
        "CPUs=64 ThreadsPerCore=2, 1, 32, 2, false",
        "CPUs=32 Sockets=2, 2, 16, 1, false",
        "CPUs=64 CoresPerSocket=16 ThreadsPerCore=2, 2, 16, 2, false",
        "Boards=2 SocketsPerBoard=2 CoresPerSocket=8 ThreadsPerCore=2, 4, 8, 2, false",
        "Boards=2 Sockets=2 CoresPerSocket=8, 4, 8, 1, false",
        "CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2, 2, 8, 1, false",
        "Sockets=128 CoresPerSocket=1, 1, 128, 1, false",
        "CPUs=30 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2, 2, 8, 2, true"
    })
    void whatALineLeavesOutOfItsCpusIsWorkedOut(String keys, int sockets, int cores, int threads, boolean warned) {
        Site site = slurmConf("NodeName=a " + keys);

        assertThat(site.node("a").processors()).isEqualTo(Processors.of(sockets, cores, threads));
        assertThat(site.warnings()).isEqualTo(warned ? List.of("CPU_COUNT_MISMATCH slurm.conf line 1") : List.of());
    }

    @Test
    void aNodeThatDeclaresOnlyItsNameHasNothingCounted() {
        assertThat(slurmConf("NodeName=a").node("a")).isEqualTo(NodeSpec.BARE);
    }

    @Test
    void defaultLinesAddUpAndReachOnlyLaterNodes() {
        Site site = slurmConf(
                "NodeName=DEFAULT RealMemory=10 Gres=gpu:1",
                "NodeName=a",
                "NodeName=default Weight=7",
                "NodeName=b Gres=\"\"");

        assertThat(site.node("a")).extracting("memoryMib", "weight").containsExactly(10L, 1L);
        assertThat(site.node("b")).extracting("memoryMib", "weight").containsExactly(10L, 7L);
        assertThat(site.resources("a")).containsExactly("gpu:1");
        assertThat(site.resources("b")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"CoreSpecCount=3|6-7,12-15", "CpuSpecList=0,9|0-1,8-9", "CoreSpecCount=1 CpuSpecList=0|14-15"})
    void reservedCoresAreTakenOffWhole(String keys, String reserved) {
        Site site = slurmConf("NodeName=a Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 " + keys);

        assertThat(site.node("a").processors().reserved()).hasToString(reserved);
    }

    @Test
    void reservedMemoryIsTakenOffAndCoresAreKeptForGpus() {
        NodeSpec node = slurmConf("NodeName=a CPUs=8 RealMemory=1000 MemSpecLimit=100 RestrictedCoresPerGPU=2")
                .node("a");

        assertThat(node.memoryMib()).isEqualTo(900);
        assertThat(node.processors().coresPerGpu()).isEqualTo(2);
    }

    @Test
    void aReservationOfEverythingIsIgnoredWithAWarning() {
        Site site = slurmConf("NodeName=a CPUs=2 CoreSpecCount=2", "NodeName=b RealMemory=5 MemSpecLimit=5");

        assertThat(site.node("a").processors()).isEqualTo(Processors.of(1, 2, 1));
        assertThat(site.node("b").memoryMib()).isEqualTo(5);
        assertThat(site.warnings())
                .containsExactly("RESERVATION_TOO_LARGE slurm.conf line 1", "RESERVATION_TOO_LARGE slurm.conf line 2");
    }

    @Test
    void theAddressIsNodeAddrOrElseNodeHostname() {
        Site site = slurmConf(
                "NodeName=a[1-2] NodeHostname=h[1-2] NodeAddr=10.0.0.[8-9]",
                "NodeName=b[1-2] NodeHostName=localhost",
                "NodeName=c NodeAddr=c",
                "NodeName=d NodeAddr=<address>");

        assertThat(site.read().nodes())
                .extracting(node -> node.spec().address())
                .containsExactly("10.0.0.8", "10.0.0.9", "localhost", "localhost", null, null);
        assertThat(site.warnings()).containsExactly("BAD_ADDRESS slurm.conf line 4");
    }

    @Test
    void featuresAndPartitionsBecomeLabels() {
        Site site = slurmConf(
                "PartitionName=DEFAULT Nodes=ALL",
                "PartitionName=every",
                "PartitionName=fast Nodes=ib,gone",
                "PartitionName=none Nodes=\"\"",
                "NodeSet=ib Feature=edr Nodes=b",
                "NodeName=a Feature=edr,amd",
                "NodeName=b,c");

        assertThat(site.node("a").labels())
                .containsOnlyKeys(
                        "slurm/feature.edr", "slurm/feature.amd", "slurm/partition.every", "slurm/partition.fast")
                .containsValue("true");
        assertThat(site.node("b").labels()).containsOnlyKeys("slurm/partition.every", "slurm/partition.fast");
        assertThat(site.node("c").labels()).containsOnlyKeys("slurm/partition.every");
        assertThat(site.warnings()).containsExactly("UNKNOWN_NODE slurm.conf line 3");
    }

    @Test
    void aNodeOutOfServiceStartsAsDrainingAndACloudNodeDoesNot() {
        Site site =
                slurmConf("NodeName=a State=future", "NodeName=b,c State=CLOUD", "DownNodes=c Reason=\"power supply\"");

        assertThat(site.read().nodes())
                .extracting(Declaration::initialDrainReason)
                .containsExactly("State=future in slurm.conf line 1", null, "power supply");
    }

    @Test
    void aNodeDeclaredTwiceKeepsItsFirstDeclaration() {
        Site site = slurmConf("NodeName=a Weight=2", "NodeName=a Weight=3");

        assertThat(site.node("a").weight()).isEqualTo(2);
        assertThat(site.warnings()).containsExactly("DUPLICATE_NODE slurm.conf line 2");
    }

    @Test
    void settingsThatBerthCannotHonourGetWarnings() {
        Site site = slurmConf("SelectTypeParameters=CR_Socket_Memory", "TopologyPlugin=topology/tree", "Gres=gpu:1");

        assertThat(site.warnings())
                .containsExactly(
                        "ALLOCATION_UNIT slurm.conf line 1",
                        "IGNORED_LINE slurm.conf line 3",
                        "TOPOLOGY_FILE_MISSING slurm.conf line 2");
    }
}
