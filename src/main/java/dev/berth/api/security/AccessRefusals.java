package dev.berth.api.security;

import dev.berth.api.http.Problems;
import dev.berth.cluster.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.access.AccessDeniedHandler;

/** The answers to a caller who is not let in. None of them repeats what the caller sent. */
final class AccessRefusals implements AuthenticationEntryPoint, AccessDeniedHandler {
    private static final Logger LOG = LoggerFactory.getLogger(AccessRefusals.class);
    private static final Refusal NO_KEYS = new Refusal.Stated(
            Refusal.Kind.UNAVAILABLE,
            "IDENTITY_PROVIDER_UNAVAILABLE",
            "The token can't be checked, since the identity provider's keys could not be fetched; try again.");

    private final Problems problems;

    AccessRefusals(Problems problems) {
        this.problems = problems;
    }

    @Override
    public void commence(HttpServletRequest request, HttpServletResponse response, AuthenticationException fault)
            throws IOException {
        if (fault instanceof AuthenticationServiceException) {
            LOG.warn(
                    "{}: {}",
                    fault.getMessage(),
                    NestedExceptionUtils.getMostSpecificCause(fault).toString());
            problems.send(response, NO_KEYS);
        } else if (fault instanceof OAuth2AuthenticationException) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer error=\"invalid_token\"");
            problems.send(
                    response,
                    HttpStatus.UNAUTHORIZED,
                    "INVALID_TOKEN",
                    "The bearer token is unknown, has expired, or is not meant for this server; get another.");
        } else {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
            problems.send(
                    response,
                    HttpStatus.UNAUTHORIZED,
                    "TOKEN_REQUIRED",
                    "This route needs a token; send the header Authorization: Bearer TOKEN.");
        }
    }

    @Override
    public void handle(HttpServletRequest request, HttpServletResponse response, AccessDeniedException denied)
            throws IOException {
        String roles =
                RouteRoles.of(request).stream().sorted().map(Role::getAuthority).collect(Collectors.joining(" or "));
        problems.send(
                response,
                HttpStatus.FORBIDDEN,
                "ROLE_REQUIRED",
                "This route needs a token with the role " + roles + ".");
    }
}
