berth:
  data-dir: berth-data

server:
  address: 127.0.0.1
  shutdown: graceful
  tomcat:
    # A write holds its thread until the commit, so reads need threads beyond berth.ledger.max-pending-writes.
    threads.max: 640
    accept-count: 1024
    max-keep-alive-requests: -1
    connection-timeout: 20s
    keep-alive-timeout: 120s
    # A client that sends a body over the limit can read the 413 only if the rest of the body is drained.
    max-swallow-size: 128MB

spring:
  application.name: berth
  main.banner-mode: "off"
  datasource.hikari:
    connection-timeout: 2000
    # The rows of a batch go to PostgreSQL in a few statements, not one for each.
    data-source-properties.reWriteBatchedInserts: true
  mvc:
    formcontent.filter.enabled: false
    publish-request-handled-events: false
    servlet.load-on-startup: 1
  servlet:
    multipart.enabled: false
    encoding.enabled: false
  # A stream of events is authorized once, when it is opened.
  security.filter.dispatcher-types: request

management:
  endpoints.web.exposure.include: health,prometheus
  endpoint.health.group.readiness.include: readinessState,ledger
  health:
    db.enabled: false
    diskspace.enabled: false

springdoc:
  default-produces-media-type: application/json
  override-with-generic-response: false
  writer-with-order-by-keys: true
  swagger-ui.disable-swagger-default-url: true

logging.level:
  org.flywaydb: warn
  org.springdoc.core.events: error
  # These quote a caller's malformed request, which may hold a token; the caller gets a problem document.
  org.apache.coyote.http11.Http11Processor: warn
  org.apache.tomcat.util.http.parser.Cookie: warn
  org.springframework.web.servlet.PageNotFound: error
