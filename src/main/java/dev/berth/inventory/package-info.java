/** Turns outside descriptions of a fleet into the cluster's values. */
@NullMarked
package dev.berth.inventory;

import org.jspecify.annotations.NullMarked;
