/** Chooses a job's nodes, and its cores and devices on each. */
@NullMarked
package dev.berth.engine.place;

import org.jspecify.annotations.NullMarked;
