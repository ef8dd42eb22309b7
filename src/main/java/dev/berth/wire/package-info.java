/**
 * The records that travel as JSON. A {@code ...Body} is what a caller sends and turns into cluster values; a
 * {@code ...View} is what it gets back. A component is required unless it is {@code @Nullable}: the JSON reader and the
 * OpenAPI document both go by that.
 */
@NullMarked
package dev.berth.wire;

import org.jspecify.annotations.NullMarked;
