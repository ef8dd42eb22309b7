package dev.berth.api.security;

import dev.berth.api.http.Problems;
import dev.berth.cluster.Require;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/**
 * Keeps other sites' pages out, which matters most where no token is needed. A page of another origin gives itself away
 * by its Origin header. One whose own name was rebound to this address does so by its Host header; an IP address can't
 * be rebound.
 */
final class BrowserGuard extends HttpFilter {
    private static final Pattern IP_ADDRESS = Pattern.compile("[0-9.]+|\\[[0-9a-fA-F:.]+]");

    private final Problems problems;
    private final Set<String> hosts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final boolean anyHost;

    /** With credentials, a page has no token to send, so host names are checked only if some are listed. */
    BrowserGuard(Problems problems, List<String> allowedHosts, boolean hasCredentials) {
        this.problems = problems;
        hosts.add("localhost");
        hosts.addAll(allowedHosts);
        anyHost = hosts.contains("*") || (hasCredentials && allowedHosts.isEmpty());
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String host = request.getServerName();
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (!anyHost && !hosts.contains(host) && !IP_ADDRESS.matcher(host).matches()) {
            problems.send(
                    response,
                    HttpStatus.FORBIDDEN,
                    "FOREIGN_HOST",
                    "This server does not answer to the name " + Require.quote(host)
                            + "; use its IP address, or add the name to berth.security.allowed-hosts.");
        } else if (origin != null && !isOwn(origin, request.getHeader(HttpHeaders.HOST))) {
            problems.send(
                    response,
                    HttpStatus.FORBIDDEN,
                    "FOREIGN_ORIGIN",
                    "A page from " + Require.quote(origin) + " may not call this server; only its own pages may.");
        } else {
            response.setHeader("X-Frame-Options", "DENY");
            chain.doFilter(request, response);
        }
    }

    /** Either scheme will do, since a proxy may have ended TLS. */
    private static boolean isOwn(String origin, @Nullable String host) {
        return host != null
                && (origin.equalsIgnoreCase("https://" + host) || origin.equalsIgnoreCase("http://" + host));
    }
}
