package dev.berth.kubernetes;

import dev.berth.ledger.Ledger;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Unless it is enabled, no client exists, and so nothing can call an API server. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBooleanProperty("berth.kubernetes.enabled")
@EnableConfigurationProperties(KubernetesSettings.class)
class KubernetesConfiguration {
    @Bean
    KubernetesClient kubernetesClient(KubernetesSettings settings) {
        return Connection.open(settings, System.getenv());
    }

    @Bean
    ApiServer kubernetesApi(KubernetesClient client, @Value("${berth.shadow:false}") boolean shadow) {
        return new Fabric8ApiServer(client, shadow);
    }

    @Bean
    Watched kubernetesWatched(ApiServer api) {
        return new Watched(api);
    }

    @Bean
    Reconciler kubernetesReconciler(
            Ledger ledger,
            ApiServer api,
            Watched watched,
            KubernetesSettings settings,
            @Value("${berth.shadow:false}") boolean shadow) {
        return new Reconciler(ledger, api, watched, settings, shadow, Clock.systemUTC());
    }

    @Bean(initMethod = "start")
    Watcher kubernetesWatcher(KubernetesClient client, Watched watched, Reconciler reconciler, MeterRegistry meters) {
        return new Watcher(new Watches(client, watched), watched, reconciler, meters);
    }

    @Bean
    @ConditionalOnBooleanProperty(name = "berth.shadow", havingValue = false, matchIfMissing = true)
    ExtenderServer kubernetesExtender(
            Ledger ledger,
            ApiServer api,
            Watched watched,
            Reconciler reconciler,
            KubernetesSettings settings,
            MeterRegistry meters) {
        Extender extender = new Extender(ledger, api, watched, reconciler);
        return new ExtenderServer(settings.extender(), new ExtenderServlet(extender, meters));
    }
}
