package dev.berth.inventory.slurm;

import org.jspecify.annotations.Nullable;

/** Where an import's texts come from. */
interface FileSource {
    record File(String name, String text) {
        /** The text less a byte-order mark. */
        String content() {
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        }
    }

    /** The file that a path as Slurm's files write it stands for, if there is one. */
    @Nullable
    File find(String path);
}
