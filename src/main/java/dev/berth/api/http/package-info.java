/** What all routes share: strict JSON, limits on a request, and problem documents. */
@NullMarked
package dev.berth.api.http;

import org.jspecify.annotations.NullMarked;
