package dev.berth.cluster.topology;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Three-dimensional toruses; a segment of a job is a box of one of the listed shapes. */
public record TorusTopology(List<Torus> toruses) implements Topology {
    /** {@code nodes} fill {@code dims} with x running fastest. */
    public record Torus(String name, Axes dims, List<String> nodes, List<Box> placements) {}

    /** A shape that a segment may take. A spacing of 0 on an axis means the box's width. */
    public record Box(
            Axes dims,
            @Nullable Axes anchorSpacing,
            @Nullable Axes anchorSeed) {}

    public record Axes(int x, int y, int z) {}
}
