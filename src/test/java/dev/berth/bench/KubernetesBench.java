package dev.berth.bench;

import dev.berth.BerthProcess;
import dev.berth.kubernetes.ExtenderBench;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs {@link ExtenderBench} in a JVM with the flags that Berth gets there, so that the extenders compete as equals. */
public final class KubernetesBench {
    private KubernetesBench() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> berth = BerthProcess.command();
        List<String> command = new ArrayList<>(berth.subList(0, berth.indexOf("-jar")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ExtenderBench.class.getName()));
        command.addAll(List.of(arguments));
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
