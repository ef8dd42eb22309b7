package dev.berth.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A family of TPUs.
 *
 * @param type in lower case
 * @param chipBounds libtpu's bounds ("2,1,1") for a process of so many chips, where a board differs from the usual
 */
public record TpuType(
        String type,
        List<Integer> shapePerNode,
        List<Integer> shapePerSegment,
        int nodesPerPod,
        int vendorId,
        int pciDeviceId,
        Map<Integer, String> chipBounds) {
    public static final int GOOGLE = 0x1ae0;

    private static final Pattern SHAPE = Pattern.compile("[1-9][0-9]{0,3}(x[1-9][0-9]{0,3}){0,2}");
    private static final Pattern PCI_ID = Pattern.compile("(0[xX])?\\p{XDigit}{1,4}");
    private static final Pattern BOUNDS = Pattern.compile("[1-9][0-9]{0,3}(,[1-9][0-9]{0,3}){2}");

    public static final List<TpuType> BUILT_IN = List.of(
            google("v4", "2x2x1", "4x4x4", 1024, 0x005e),
            google("v5e", "2x2", "16x16", 64, 0x0063),
            google("v5p", "2x2x1", "4x4x4", 2240, 0x0062),
            google("v6e", "2x2", "16x16", 64, 0x006f),
            google("tpu7x", "2x2x1", "4x4x4", 2304, 0x0076));

    public TpuType {
        type = Require.id("The TPU type", type).toLowerCase(Locale.ROOT);
        shapePerNode = List.copyOf(shapePerNode);
        shapePerSegment = List.copyOf(shapePerSegment);
        Require.that(
                shapePerNode.size() == shapePerSegment.size(),
                "shapePerNode and shapePerSegment must have the same number of axes.");
        for (int axis = 0; axis < shapePerNode.size(); axis++) {
            Require.that(
                    shapePerSegment.get(axis) % shapePerNode.get(axis) == 0,
                    "Each axis of shapePerSegment must be a multiple of the same axis of shapePerNode.");
        }
        Require.inRange("The chip count of shapePerNode", chips(shapePerNode), 1, Limits.DEVICES_PER_GROUP);
        Require.inRange("The node count of a segment", chips(shapePerSegment) / chips(shapePerNode), 1, Limits.NODES);
        Require.inRange("nodesPerPod", nodesPerPod, 1, Limits.NODES);
        chipBounds = Map.copyOf(chipBounds);
        chipBounds.forEach((chips, bounds) -> Require.that(
                BOUNDS.matcher(bounds).matches() && chips(parseShape("chipBounds", bounds.replace(',', 'x'))) == chips,
                "chipBounds for " + chips + " chips must be three numbers with that product, such as \"1,2,1\"."));
    }

    public int chipsPerNode() {
        return (int) chips(shapePerNode);
    }

    public int nodesPerSegment() {
        return (int) (chips(shapePerSegment) / chips(shapePerNode));
    }

    public static List<Integer> parseShape(String field, String text) {
        Require.that(
                SHAPE.matcher(text).matches(),
                field + " " + Require.quote(text) + " must be one to three numbers joined by x, such as 2x2x1.");
        List<Integer> axes = new ArrayList<>();
        for (String axis : text.split("x", -1)) {
            axes.add(Integer.valueOf(axis));
        }
        return axes;
    }

    public static String formatShape(List<? extends Number> shape) {
        return shape.stream().map(String::valueOf).collect(Collectors.joining("x"));
    }

    /** Hexadecimal, in either case, with or without 0x. */
    public static int parsePciId(String field, String text) {
        String id = text.strip();
        Require.that(
                PCI_ID.matcher(id).matches(),
                field + " " + Require.quote(text) + " must be a hexadecimal PCI id, such as 0x1ae0.");
        return Integer.parseInt(id.toLowerCase(Locale.ROOT).replace("0x", ""), 16);
    }

    public static String formatPciId(int id) {
        return String.format("0x%04x", id);
    }

    private static long chips(List<Integer> shape) {
        return shape.stream().mapToLong(axis -> axis).reduce(1, (a, b) -> a * b);
    }

    private static TpuType google(String type, String node, String segment, int pod, int device) {
        return new TpuType(type, parseShape(type, node), parseShape(type, segment), pod, GOOGLE, device, Map.of());
    }
}
