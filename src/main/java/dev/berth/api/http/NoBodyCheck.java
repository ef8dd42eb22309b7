package dev.berth.api.http;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * Refuses a body on a write that reads none. A caller who renews with {@code leaseSeconds} would otherwise believe in a
 * lease that it does not have. An empty object passes, since some clients always send one.
 */
final class NoBodyCheck implements HandlerInterceptor {
    private static final Set<String> WRITES = Set.of("POST", "PUT", "DELETE");
    private static final String TAKES_NONE = "This route takes no body; leave it out.";

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (WRITES.contains(request.getMethod())
                && handler instanceof HandlerMethod route
                && UrlCheck.isBerths(route)
                && Arrays.stream(route.getMethodParameters())
                        .noneMatch(parameter -> parameter.hasParameterAnnotation(RequestBody.class))) {
            requireEmpty(request);
        }
        return true;
    }

    private static void requireEmpty(HttpServletRequest request) {
        try (JsonParser body = JsonMapper.shared().createParser(request.getInputStream())) {
            JsonToken first = body.nextToken();
            if (first == JsonToken.START_OBJECT && body.nextToken() == JsonToken.PROPERTY_NAME) {
                throw new InvalidInput("Unknown field " + Require.quote(body.currentName()) + ". " + TAKES_NONE);
            }
            Require.that(first == null || (first == JsonToken.START_OBJECT && body.nextToken() == null), TAKES_NONE);
        } catch (IOException | JacksonException unreadable) {
            throw new InvalidInput(TAKES_NONE);
        }
    }
}
