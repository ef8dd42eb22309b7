package dev.berth.api;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;

/** The headers of the web page, whose files Spring serves from {@code static/} in the jar. */
@Configuration(proxyBeanMethods = false)
class WebPage {
    /** Only the page's own files run, and Trusted Types with no policy keeps any text from being read as markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    @Bean
    FilterRegistrationBean<Filter> pageHeaders() {
        FilterRegistrationBean<Filter> headers = new FilterRegistrationBean<>((request, response, chain) -> {
            HttpServletResponse answer = (HttpServletResponse) response;
            answer.setHeader("Content-Security-Policy", POLICY);
            answer.setHeader("X-Content-Type-Options", "nosniff");
            answer.setHeader("Referrer-Policy", "same-origin");
            // The files are small, and a cached module must never meet those of a newer Berth.
            answer.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            chain.doFilter(request, response);
        });
        headers.addUrlPatterns("/", "/index.html", "/ui/*");
        return headers;
    }
}
