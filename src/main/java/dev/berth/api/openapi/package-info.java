/** What the OpenAPI document says beyond the controllers' own annotations. */
@NullMarked
package dev.berth.api.openapi;

import org.jspecify.annotations.NullMarked;
