package dev.berth.cluster;

import java.util.Locale;

/** How to choose among legal placements that weights and the topology leave equal. */
public enum Policy {
    PACK,
    FIRST_FIT,
    BEST_FIT,
    SPREAD;

    private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

    public static Policy parse(String text) {
        for (Policy policy : values()) {
            if (policy.label.equalsIgnoreCase(text)) {
                return policy;
            }
        }
        throw new InvalidInput("policy " + Require.quote(text) + " must be pack, first-fit, best-fit or spread.");
    }

    /** The name that users write, such as {@code first-fit}. */
    public String label() {
        return label;
    }
}
