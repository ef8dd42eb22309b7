package dev.berth.api.http;

import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;

/**
 * Spring flushes every {@code ResponseEntity}, which sends it in chunks and takes a second packet to end them. Left to
 * itself, Tomcat sends a short answer in one, with its length. A stream of events flushes its output stream, which works.
 */
final class UnhurriedResponse extends HttpServletResponseWrapper {
    UnhurriedResponse(HttpServletResponse response) {
        super(response);
    }

    @Override
    public void flushBuffer() {}
}
