FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY .mvn .mvn
COPY pom.xml ./
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn -B -ntp -Pquick -Dmaven.test.skip=true package
RUN java -Djarmode=tools -jar target/berth.jar extract --layers --destination layers

FROM eclipse-temurin:17-jre-noble
RUN install -d -m 750 -o 10001 -g 10001 /var/lib/berth
WORKDIR /opt/berth
COPY LICENSE ./
# What changes least comes first, so that most upgrades pull only the last layer.
COPY --from=build /build/layers/dependencies/ ./
COPY --from=build /build/layers/spring-boot-loader/ ./
COPY --from=build /build/layers/snapshot-dependencies/ ./
COPY --from=build /build/layers/application/ ./

# A number, so that Kubernetes can check runAsNonRoot.
USER 10001:10001
WORKDIR /var/lib/berth
# A container's loopback is out of reach. On this address Berth refuses to start without credentials.
ENV SERVER_ADDRESS=0.0.0.0
ENV BERTH_DATADIR=/var/lib/berth
VOLUME /var/lib/berth
EXPOSE 8080
# No shell in between: the JVM gets SIGTERM, and the arguments are Berth's settings or a sub-command.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/berth/berth.jar"]
