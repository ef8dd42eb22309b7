package dev.berth.api.http;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Refusal;

/** How large a request's body may be. */
record BodyLimit(int mebibytes) {
    private static final BodyLimit USUAL = new BodyLimit(8);
    private static final BodyLimit WHOLE_FLEET = new BodyLimit(32);

    /** An import describes the whole fleet, and so may kube-scheduler when it asks about a pod. */
    static BodyLimit of(String path) {
        return path.startsWith("/inventory") || path.startsWith("/kubernetes/") ? WHOLE_FLEET : USUAL;
    }

    long bytes() {
        return (long) mebibytes << 20;
    }

    Refusal exceeded() {
        return InvalidInput.overLimit("The body is over this route's limit of " + mebibytes + " MiB.")
                .refusal();
    }
}
