# From the repository's root: docker build -f packaging/Dockerfile -t millrace .
FROM debian:12 AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates make
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /source
COPY tools/install-toolchain tools/
RUN tools/install-toolchain /opt/toolchain
ENV PATH=/opt/toolchain/bin:$PATH
COPY . .
RUN make package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build,target=/build \
    apt-get update \
    && apt-get install -y --no-install-recommends /build/millrace_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 /var/lib/millrace
USER 65532:65532
WORKDIR /var/lib/millrace
EXPOSE 8080 9325
ENTRYPOINT ["millrace"]
CMD ["run", "/etc/millrace/millrace.yaml", "--data", "/var/lib/millrace", "--http", "0.0.0.0:8080", "--console", "0.0.0.0:9325"]
