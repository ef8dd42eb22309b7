/** How nodes are wired together, and the snapshot's index of each wiring. */
@NullMarked
package dev.berth.cluster.topology;

import org.jspecify.annotations.NullMarked;
