/** Who may call which route. */
@NullMarked
package dev.berth.api.security;

import org.jspecify.annotations.NullMarked;
