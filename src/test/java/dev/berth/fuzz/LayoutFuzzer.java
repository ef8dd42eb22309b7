package dev.berth.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.TpuLayout;

/** A layout is refused, naming only valid ones in its place, or it fits a pod and its hosts hold its chips exactly. */
public final class LayoutFuzzer {
    private static final String ADVICE = ". Nearest valid: ";

    private LayoutFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        TpuLayout layout;
        try {
            layout = parse(new String(input, UTF_8));
        } catch (InvalidInput refused) {
            String detail = refused.refusal().detail();
            String advice = detail.substring(detail.lastIndexOf('"') + 1, detail.length() - 1);
            if (advice.contains(ADVICE)) {
                for (String nearest : advice.substring(advice.indexOf(ADVICE) + ADVICE.length())
                        .split(", ", -1)) {
                    check(parse(nearest));
                }
            }
            return;
        }
        check(layout);
    }

    private static TpuLayout parse(String text) {
        return TpuLayout.parse(text, Cluster.EMPTY::tpuType);
    }

    private static void check(TpuLayout layout) {
        assertThat(layout.nodes()).isBetween(1, layout.type().nodesPerPod());
        assertThat(layout.nodes() * layout.chipsPerNode())
                .isEqualTo(layout.shape().stream().reduce(1, Math::multiplyExact));
        assertThat(parse(layout.toString())).isEqualTo(layout);
    }
}
