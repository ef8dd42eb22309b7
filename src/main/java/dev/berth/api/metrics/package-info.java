/** What Prometheus is told of decisions and of the fleet. */
@NullMarked
package dev.berth.api.metrics;

import org.jspecify.annotations.NullMarked;
