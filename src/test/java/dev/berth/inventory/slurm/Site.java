package dev.berth.inventory.slurm;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.InventoryImport;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A site's files, and short ways to ask what they import as. */
final class Site {
    private final Map<String, String> files = new LinkedHashMap<>();

    static Site slurmConf(String... lines) {
        return new Site().file("slurm.conf", lines);
    }

    Site gresConf(String... lines) {
        return file("gres.conf", lines);
    }

    Site file(String name, String... lines) {
        files.put(name, String.join("\n", lines));
        return this;
    }

    InventoryImport read() {
        return SlurmImport.read(files);
    }

    List<String> names() {
        return read().nodes().stream().map(InventoryImport.Declaration::id).toList();
    }

    NodeSpec node(String name) {
        return read().nodes().get(names().indexOf(name)).spec();
    }

    /** The first group of the first node. */
    DeviceGroup group() {
        return read().nodes().get(0).spec().resources().get(0);
    }

    /** Such as "gpu:a100:4". */
    List<String> resources(String node) {
        return node(node).resources().stream()
                .map(group -> group.label() + ":" + group.count() + (group.countOnly() ? " countOnly" : ""))
                .toList();
    }

    /** Such as "UNKNOWN_NODE gres.conf line 2". */
    List<String> warnings() {
        return read().warnings().stream()
                .map(warning -> warning.code() + " " + warning.message().replaceFirst(": .*", ""))
                .toList();
    }

    Refusal refusal() {
        return catchThrowableOfType(InvalidInput.class, this::read).refusal();
    }

    String fault() {
        return refusal().detail();
    }
}
