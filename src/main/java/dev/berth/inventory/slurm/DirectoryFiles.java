package dev.berth.inventory.slurm;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Opens the files of one directory as they are asked for, so keys and other secrets beside them stay unread. */
final class DirectoryFiles implements FileSource {
    private static final long MAX_BYTES = 32 << 20;

    private final Path directory;
    private final Map<String, String> opened = new TreeMap<>();
    private long bytes;

    DirectoryFiles(Path directory) {
        Require.that(Files.isDirectory(directory), directory + " is not a directory.");
        this.directory = directory.toAbsolutePath().normalize();
    }

    @Override
    public @Nullable File find(String path) {
        try {
            for (String tail : GivenFiles.tails(Require.text("The path", path))) {
                Path file = directory.resolve(tail).normalize();
                if (file.startsWith(directory) && Files.isRegularFile(file)) {
                    String name = directory.relativize(file).toString();
                    return new File(name, opened.computeIfAbsent(name, unused -> read(file)));
                }
            }
            return null;
        } catch (InvalidPathException e) {
            throw new InvalidInput(Require.quote(path) + " is not a path on this system: " + e.getReason() + ".");
        }
    }

    Map<String, String> opened() {
        return opened;
    }

    private String read(Path file) {
        try {
            bytes += Files.size(file);
            Require.atMost("bytes in the files of " + directory, bytes, MAX_BYTES);
            // Not Files.readString, which would refuse a Latin-1 letter in a comment.
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new InvalidInput(file + " cannot be read (" + e + ").");
        }
    }
}
