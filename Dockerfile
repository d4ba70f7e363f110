ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY deploy/install-dependencies.sh deploy/
RUN deploy/install-dependencies.sh build image
COPY . .
RUN make -j"$(nproc)" image-root

FROM scratch
COPY --from=build /src/build/image /
RUN mkdir -m 1777 /tmp && mkdir -m 770 /data && chown 65532:65532 /data
USER 65532:65532
ENV ORRERY_LISTEN=0.0.0.0:7447 ORRERY_DATA=/data
VOLUME /data
EXPOSE 7447
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD wget -q -Y off -O /dev/null "http://127.0.0.1:${ORRERY_LISTEN##*:}/readyz"
ENTRYPOINT ["/usr/bin/orrery"]
CMD ["serve"]
