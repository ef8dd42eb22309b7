/** Compares what another scheduler did with what Berth would have done. */
@NullMarked
package dev.berth.engine.plan.shadow;

import org.jspecify.annotations.NullMarked;
