/** Chooses among nodes that each could serve a job, by the rules and the cost of a topology. */
@NullMarked
package dev.berth.engine.place.topology;

import org.jspecify.annotations.NullMarked;
