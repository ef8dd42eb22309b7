/** What-if answers: whom to preempt, what to move, and how much more fits. A plan changes nothing. */
@NullMarked
package dev.berth.engine.plan;

import org.jspecify.annotations.NullMarked;
