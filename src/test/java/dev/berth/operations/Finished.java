package dev.berth.operations;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A program that has run to its end. */
record Finished(int exit, String output) {

    static Finished run(ProcessBuilder program) throws IOException, InterruptedException {
        Path log = Files.createTempFile("berth-program", ".log");
        try {
            Process process = program.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            if (!process.waitFor(2, TimeUnit.MINUTES)) {
                process.destroyForcibly();
                throw new AssertionError(program.command() + " did not end:\n" + Files.readString(log));
            }
            return new Finished(process.exitValue(), Files.readString(log));
        } finally {
            Files.delete(log);
        }
    }

    /** The output of a program that has to succeed. */
    String must() {
        assertThat(exit).as(output).isZero();
        return output;
    }
}
