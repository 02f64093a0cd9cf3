FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn --batch-mode --quiet -Dquick -DskipTests --projects cli --also-make package \
    && mkdir /opt/millrace \
    && tar --extract --file cli/target/millrace-*.tar.gz --directory /opt/millrace --strip-components 1

FROM eclipse-temurin:17-jre
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home millrace \
    && install --directory --owner millrace /var/lib/millrace
COPY --from=build /opt/millrace /opt/millrace
ENV PATH=/opt/millrace/bin:$PATH
RUN millrace prepare
# The server then starts only with authentication, or with MILLRACE_ALLOW_ANONYMOUS=true. See docs/security.md.
ENV MILLRACE_BIND=0.0.0.0
ENV MILLRACE_DATA_DIR=/var/lib/millrace
USER 10001
VOLUME /var/lib/millrace
EXPOSE 8088
ENTRYPOINT ["millrace"]
CMD ["server"]
