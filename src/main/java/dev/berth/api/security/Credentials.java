package dev.berth.api.security;

import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderInitializationException;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;

/** Finds the roles of a bearer token: one from the settings, or else a JWT of the identity provider. */
final class Credentials {
    private final StaticTokens tokens;
    private final @Nullable JwtDecoder jwts;
    private final AccessSettings settings;

    Credentials(StaticTokens tokens, @Nullable JwtDecoder jwts, AccessSettings settings) {
        this.tokens = tokens;
        this.jwts = jwts;
        this.settings = settings;
    }

    boolean areConfigured() {
        return !tokens.isEmpty() || jwts != null;
    }

    /** Has the shape of an {@link AuthenticationManager}. */
    Authentication authenticate(Authentication presented) {
        String token = ((BearerTokenAuthenticationToken) presented).getToken();
        Set<Role> roles = tokens.rolesOf(token);
        return UsernamePasswordAuthenticationToken.authenticated(
                "bearer", null, roles.isEmpty() ? rolesOf(verified(token)) : roles);
    }

    private Jwt verified(String token) {
        if (jwts == null || token.indexOf('.') < 0) {
            throw new InvalidBearerTokenException("Unknown token");
        }
        try {
            return jwts.decode(token);
        } catch (BadJwtException invalid) {
            throw new InvalidBearerTokenException("Invalid JWT", invalid);
        } catch (JwtException | JwtDecoderInitializationException unreachable) {
            throw new AuthenticationServiceException("The identity provider's keys could not be fetched", unreachable);
        }
    }

    private Set<Role> rolesOf(Jwt jwt) {
        Object claim = claimOf(jwt);
        Collection<?> values = claim instanceof Collection<?> list
                ? list
                : List.of(String.valueOf(claim).split(" ", -1));
        Set<Role> roles = EnumSet.allOf(Role.class);
        roles.removeIf(role -> !values.contains(settings.rolePrefix() + role.getAuthority()));
        return roles;
    }

    /** Some providers name a claim by a URL, dots and all; others nest it. */
    private @Nullable Object claimOf(Jwt jwt) {
        if (jwt.hasClaim(settings.rolesClaim())) {
            return jwt.getClaims().get(settings.rolesClaim());
        }
        Object value = jwt.getClaims();
        for (String step : settings.rolesClaim().split("\\.", -1)) {
            value = value instanceof Map<?, ?> nested ? nested.get(step) : null;
        }
        return value;
    }
}
