/** The snapshot's indexes of nodes, by what they have left and by their labels. All are persistent. */
@NullMarked
package dev.berth.cluster.index;

import org.jspecify.annotations.NullMarked;
