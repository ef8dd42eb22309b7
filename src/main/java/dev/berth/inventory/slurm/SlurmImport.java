package dev.berth.inventory.slurm;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.InventoryImport;
import java.nio.file.Path;
import java.util.Map;

/** Reads a site's Slurm files. */
public final class SlurmImport {
    private SlurmImport() {}

    /** Reads texts by file name, and never opens a path. */
    public static InventoryImport read(Map<String, String> files) {
        throw new InvalidInput("Slurm's files cannot be read yet.");
    }

    /** The files of a directory such as /etc/slurm that {@link #read} uses. Throws {@link InvalidInput}. */
    public static Map<String, String> filesIn(Path directory) {
        throw new InvalidInput("Slurm's files cannot be read yet.");
    }
}
