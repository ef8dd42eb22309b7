package dev.berth.api.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** What holds for every request: its answer has a revision, and its body has a limit. */
@Component
@Order(FrontDoor.ORDER)
public final class FrontDoor extends HttpFilter {
    /** Just behind the filter that counts requests. */
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 10;

    private final Problems problems;

    FrontDoor(Problems problems) {
        this.problems = problems;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        problems.stampCurrentRevision(response);
        BodyLimit limit = BodyLimit.of(request.getRequestURI());
        long declared = request.getContentLengthLong();
        if (declared > limit.bytes()) {
            problems.send(response, limit.exceeded().refusal());
        } else {
            chain.doFilter(declared < 0 ? new LimitedRequest(request, limit) : request, response);
        }
    }
}
