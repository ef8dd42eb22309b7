package dev.berth.api.http;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Refusal;

/** How large a request's body may be. */
record BodyLimit(int mebibytes) {
    private static final BodyLimit USUAL = new BodyLimit(8);
    private static final BodyLimit IMPORT = new BodyLimit(32);

    static BodyLimit of(String path) {
        return path.startsWith("/inventory") ? IMPORT : USUAL;
    }

    long bytes() {
        return (long) mebibytes << 20;
    }

    Refusal exceeded() {
        return InvalidInput.overLimit("The body is over this route's limit of " + mebibytes + " MiB.")
                .refusal();
    }
}
