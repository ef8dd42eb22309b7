package dev.berth.operations;

import dev.berth.BerthProcess;
import dev.berth.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows the Dockerfile without a container engine. Each stage is a directory, under which the stage's absolute paths
 * are moved. This machine's Java stands in for the base images, and the jar under test for the Maven step's.
 */
final class HandBuiltImage {
    private static final Pattern ABSOLUTE_PATH = Pattern.compile("(?<=^|[ =])/");
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    private final Path home;
    private final Map<String, String> environment = new HashMap<>();
    private Path stage;
    private Path workDir;
    private String user = "0:0";
    private List<String> entryPoint = List.of();

    HandBuiltImage(Path home) throws IOException, InterruptedException {
        this.home = home;
        for (String line : Files.readAllLines(Path.of("Dockerfile"))) {
            if (!line.isBlank() && !line.startsWith("#")) {
                List<String> words = List.of(line.split(" ", -1));
                follow(words.get(0), words.subList(1, words.size()));
            }
        }
    }

    String user() {
        return user;
    }

    Path path(String inImage) {
        return inImage.startsWith("/") ? Path.of(moved(inImage)) : workDir.resolve(inImage);
    }

    /** The entry point with the image's environment alone and, where we may change users, as the image's user. */
    ProcessBuilder container(String... arguments) {
        List<String> command = new ArrayList<>();
        if (IS_ROOT) {
            String[] ids = user.split(":", 2);
            command.addAll(List.of("setpriv", "--reuid=" + ids[0], "--regid=" + ids[1], "--clear-groups"));
        }
        command.addAll(entryPoint);
        command.addAll(List.of(arguments));
        ProcessBuilder container = new ProcessBuilder(command).directory(workDir.toFile());
        container.environment().keySet().retainAll(List.of("PATH"));
        container.environment().putAll(environment);
        return container;
    }

    private void follow(String instruction, List<String> words) throws IOException, InterruptedException {
        String rest = String.join(" ", words);
        switch (instruction) {
            case "FROM" -> {
                stage = Files.createDirectory(home.resolve(words.contains("AS") ? words.get(2) : "image"));
                workDir = stage;
            }
            case "WORKDIR" -> workDir = Files.createDirectories(path(rest));
            case "COPY" -> copy(words);
            case "RUN" -> run(rest);
            case "USER" -> user = rest;
            case "ENV" -> {
                String[] pair = rest.split("=", 2);
                environment.put(pair[0], moved(pair[1]));
            }
            case "ENTRYPOINT" ->
                entryPoint = Stream.of(Client.JSON.readValue(rest, String[].class))
                        .map(this::moved)
                        .toList();
            case "EXPOSE", "VOLUME" -> {}
            default -> throw new AssertionError("This test can't follow " + instruction);
        }
    }

    private void copy(List<String> words) throws IOException, InterruptedException {
        Path source = words.get(0).startsWith("--from=")
                ? home.resolve(words.get(0).substring("--from=".length()) + words.get(1))
                : Path.of(words.get(0));
        Path target = path(words.get(words.size() - 1));
        Files.createDirectories(target.getParent());
        String contents = Files.isDirectory(source) ? source + "/." : source.toString();
        Finished.run(new ProcessBuilder("cp", "-R", contents, target.toString()))
                .must();
    }

    private void run(String command) throws IOException, InterruptedException {
        if (command.contains("mvn ")) {
            Files.copy(BerthProcess.JAR, Files.createDirectory(path("target")).resolve("berth.jar"));
            return;
        }
        // Only root can give a file away.
        String allowed = IS_ROOT ? command : command.replaceAll(" -[og] \\d+", "");
        Finished.run(new ProcessBuilder("sh", "-c", moved(allowed)).directory(workDir.toFile()))
                .must();
    }

    private String moved(String text) {
        return ABSOLUTE_PATH.matcher(text).replaceAll(Matcher.quoteReplacement(stage + "/"));
    }
}
