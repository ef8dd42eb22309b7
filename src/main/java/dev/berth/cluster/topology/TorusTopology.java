package dev.berth.cluster.topology;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Limits;
import dev.berth.cluster.Require;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Three-dimensional toruses; a segment of a job is a box of one of the listed shapes. */
public record TorusTopology(List<Torus> toruses) implements Topology {
    /** A decision may list every node of every box, so this bounds its time and memory. */
    private static final long MAX_NODES_IN_BOXES = 16_000_000;

    public TorusTopology {
        toruses = List.copyOf(toruses);
        NodeGroup.disjoint("torus", toruses.stream().map(Torus::group).toList());
        long nodesInBoxes = 0;
        for (Torus torus : toruses) {
            for (Box box : torus.placements) {
                nodesInBoxes += box.dims.volume() * box.anchorCount(torus.dims);
                Require.atMost("or more nodes in all boxes at all their anchors", nodesInBoxes, MAX_NODES_IN_BOXES);
            }
        }
    }

    /** {@code nodes} fill {@code dims} with x running fastest. */
    public record Torus(String name, Axes dims, List<String> nodes, List<Box> placements) {
        public Torus {
            nodes = List.copyOf(nodes);
            placements = List.copyOf(placements);
            String torus = "Torus " + Require.quote(name);
            if (dims.volume() == 0 || dims.volume() != nodes.size()) {
                throw new InvalidInput(torus + " lists " + nodes.size() + " nodes, but its dims are " + dims.text()
                        + "; every axis must be at least 1, and their product the number of nodes.");
            }
            for (Box box : placements) {
                if (box.dims.volume() == 0 || box.dims.x > dims.x || box.dims.y > dims.y || box.dims.z > dims.z) {
                    throw new InvalidInput(torus + " has a placement of " + box.dims.text()
                            + "; each axis must be from 1 to that of its dims, " + dims.text() + ".");
                }
            }
        }

        NodeGroup group() {
            return new NodeGroup(name, nodes);
        }
    }

    /** A shape that a segment may take. A spacing of 0 on an axis means the box's width. */
    public record Box(
            Axes dims,
            @Nullable Axes anchorSpacing,
            @Nullable Axes anchorSeed) {
        /** Where the box may start on one axis of a torus. If it spans the axis, all starts give the same nodes. */
        public int[] anchors(Axes torus, int axis) {
            int length = torus.get(axis);
            int spacing =
                    anchorSpacing == null || anchorSpacing.get(axis) == 0 ? dims.get(axis) : anchorSpacing.get(axis);
            // Multiples of the spacing, modulo the length, are exactly the multiples of their common divisor.
            int step =
                    BigInteger.valueOf(spacing).gcd(BigInteger.valueOf(length)).intValue();
            int first = anchorSeed == null ? 0 : anchorSeed.get(axis) % step;
            int count = dims.get(axis) == length ? 1 : length / step;
            return IntStream.range(0, count).map(i -> first + i * step).toArray();
        }

        private long anchorCount(Axes torus) {
            return (long) anchors(torus, 0).length * anchors(torus, 1).length * anchors(torus, 2).length;
        }
    }

    public record Axes(int x, int y, int z) {
        public Axes {
            for (int axis : new int[] {x, y, z}) {
                Require.inRange("An axis of dims, anchorSpacing or anchorSeed", axis, 0, Limits.NODES);
            }
        }

        public long volume() {
            return (long) x * y * z;
        }

        private int get(int axis) {
            return switch (axis) {
                case 0 -> x;
                case 1 -> y;
                default -> z;
            };
        }

        private String text() {
            return x + "x" + y + "x" + z;
        }
    }
}
