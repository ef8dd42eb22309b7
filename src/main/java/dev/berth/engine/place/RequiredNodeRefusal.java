package dev.berth.engine.place;

import dev.berth.cluster.Refusal;

/** A node that the request requires cannot serve it. */
record RequiredNodeRefusal(String node, Refusal cause) implements Refusal {
    @Override
    public String reason() {
        return cause.reason();
    }

    @Override
    public Kind kind() {
        return cause.kind();
    }

    @Override
    public String detail() {
        return "The required node " + node + " cannot serve the job: " + cause.detail();
    }
}
