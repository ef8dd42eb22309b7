package dev.berth.inventory.slurm;

import static dev.berth.inventory.slurm.Site.slurmConf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.cluster.InvalidInput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfSyntaxTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFNodeName=a CPUs=4 Gres=gpu:2\r\n\r\n",
                "NODENAME=a\tcpus=4\tGRES=GPU:2",
                "  NodeName = a  CPUs =4 Gres= \"gpu:2\"",
                "NodeName=a \\\r\n  CPUs=4 \\ # four\r\n  Gres=gp\\\nu:2 \\",
                "NodeName=a CPUs=4 Gres=gpu:2# RealMemory=5",
                "NodeName=a Procs=9 CPUs=4 Gres=gpu:7 Gres=gpu:2",
                "NodeName=a Features= CPUs=4 Gres=gpu:2 Comment=\"Gres=gpu:9 CPUs=1\"",
                "NodeName=a\u00a0CPUs=4 Gres=gpu:2",
                "AuthType=\"\"\nMailProg=/bin/mail -s\nSlurmctldParameters=a=b,c\nNodeName=a CPUs=4 Gres=gpu:2"
            })
    void anUntidyFileImportsAsTheTidyOneDoes(String text) {
        assertThat(slurmConf(text).read())
                .isEqualTo(slurmConf("NodeName=a CPUs=4 Gres=gpu:2").read());
    }

    @Test
    void anEscapedHashStartsNoComment() {
        Site site = slurmConf("NodeName=a State=DOWN Reason=\"ticket \\#12\" # since May");

        assertThat(site.read().nodes().get(0).initialDrainReason()).isEqualTo("ticket #12");
    }

    @Test
    void aFaultNamesItsFileAndTheLineOnWhichItsRecordStarts() {
        Site site = slurmConf("include nodes.conf")
                .file("nodes.conf", "NodeName=a \\", " CPUs=1", "", "NodeName=b \\", " CPUs=four");

        assertThat(site.fault()).startsWith("nodes.conf line 4: CPUs is \"four\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "what is this",
                "NodeName=a, b",
                "NodeName=",
                "NodeName=ALL",
                "NodeName=a/b",
                "NodeName=n[1-",
                "NodeName=a CPUs=-1",
                "NodeName=a CPUs=99999999999",
                "NodeName=a RealMemory=64G",
                "NodeName=a Gres=gpu:-1",
                "NodeName=a Gres=gpu:a100:x",
                "NodeName=a Gres=gpu:2000",
                "NodeName=a Gres=gpu:2(S:0",
                "NodeName=n[1-3] NodeAddr=x[1-2]",
                "Include /etc/passwd"
            })
    void whatSlurmWouldRefuseIsRefusedWithItsLine(String line) {
        assertThat(slurmConf("# first", line).fault()).startsWith("slurm.conf line 2: ");
    }

    @Test
    void textInAnotherEncodingIsRefusedAsSuch() {
        String misread = new String("NodeName=a".getBytes(StandardCharsets.UTF_16), StandardCharsets.UTF_8);

        assertThat(slurmConf(misread).fault()).contains("slurm.conf", "UTF-8");
    }

    @Test
    void anIncludeIsMatchedByTheEndOfItsPathOrElseByItsBaseName() {
        Site site = slurmConf("ClusterName=Lab", "Include /etc/slurm/b/n.conf", "INCLUDE /opt/%c.conf")
                .file("a/n.conf", "NodeName=a")
                .file("b/n.conf", "NodeName=b")
                .file("more/lab.conf", "NodeName=c");

        assertThat(site.names()).containsExactly("b", "c");
        assertThat(site.warnings()).containsExactly("UNUSED_FILE a/n.conf line 1");
    }

    @Test
    void anIncludeThatCouldMeanTwoFilesIsRefused() {
        Site site = slurmConf("Include n.conf").file("a/n.conf").file("b/n.conf");

        assertThat(site.fault()).contains("slurm.conf line 1", "a/n.conf,b/n.conf");
    }

    @Test
    void anIncludeWithAWildcardIsPassedOverAsInSlurm() {
        assertThat(slurmConf("Include d/*.conf").warnings()).containsExactly("IGNORED_LINE slurm.conf line 1");
    }

    @Test
    void aCycleOfIncludesIsNamed() {
        Site site = slurmConf("Include a").file("a", "Include slurm.conf");

        assertThat(site.fault()).isEqualTo("a line 1: Include makes a cycle: slurm.conf -> a -> slurm.conf.");
    }

    @Test
    void filesOfWhichBerthReadsNoneAreRefused() {
        assertThat(new Site().file("cgroup.conf").fault()).contains("none of slurm.conf");
    }

    @Test
    void aDirectoryGivesSlurmsFilesAndWhatTheyIncludeAndNothingElse(@TempDir Path etc) throws IOException {
        Files.createDirectory(etc.resolve("conf.d"));
        Files.writeString(
                etc.resolve("slurm.conf"),
                "# caf\u00e9\nInclude /etc/slurm/conf.d/n.conf",
                StandardCharsets.ISO_8859_1);
        Files.writeString(etc.resolve("conf.d/n.conf"), "NodeName=a");
        Files.writeString(etc.resolve("slurmdbd.conf"), "StoragePass=secret");
        Files.write(etc.resolve("slurm.key"), new byte[] {0, -1, -2});

        assertThat(SlurmImport.filesIn(etc)).containsOnlyKeys("slurm.conf", "conf.d/n.conf");
        assertThat(SlurmImport.read(SlurmImport.filesIn(etc)).nodes()).hasSize(1);
    }

    @Test
    void anIncludeNeverLeavesTheDirectory(@TempDir Path root) throws IOException {
        Path etc = Files.createDirectory(root.resolve("etc"));
        Files.writeString(root.resolve("outside.conf"), "NodeName=a");
        Files.writeString(etc.resolve("slurm.conf"), "Include ../outside.conf");

        assertThatThrownBy(() -> SlurmImport.filesIn(etc))
                .isInstanceOf(InvalidInput.class)
                .hasMessageContaining("slurm.conf line 1: Include names");
    }
}
