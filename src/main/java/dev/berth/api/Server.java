package dev.berth.api;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The Spring application. It has no default database, no generated password and no error pages of Boot's. */
@SpringBootApplication(
        proxyBeanMethods = false,
        scanBasePackages = {"dev.berth.api", "dev.berth.kubernetes"},
        exclude = {
            DataSourceAutoConfiguration.class,
            UserDetailsServiceAutoConfiguration.class,
            ErrorMvcAutoConfiguration.class
        })
public final class Server {
    private Server() {}

    /** Returns once the server is ready; closing the context stops it. */
    public static ConfigurableApplicationContext start(String... settings) {
        return SpringApplication.run(Server.class, settings);
    }
}
