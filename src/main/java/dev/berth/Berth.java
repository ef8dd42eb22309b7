package dev.berth;

import dev.berth.api.Server;
import dev.berth.cli.Cli;

/** With a sub-command as its first argument the jar is the command line; otherwise it is the server. */
public final class Berth {
    private Berth() {}

    public static void main(String[] args) {
        if (Cli.handles(args)) {
            System.exit(Cli.run(args));
        }
        Server.start(args);
    }
}
