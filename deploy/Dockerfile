# From the repository's root: docker build -f deploy/Dockerfile -t tympan .
# Run it with deploy/seccomp.json, as deploy/compose.yaml does, or Chromium's sandbox cannot start.

FROM docker.io/library/debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates python3 \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY requirements/*.txt /source/requirements/
RUN python3 -m venv /opt/tympan \
 && /opt/tympan/bin/pip install --require-hashes --no-deps -r /source/requirements/run.txt
# With --build-arg OCR=on, the image can read scans and photos, and does.
ARG OCR=off
RUN [ "$OCR" != on ] \
 || /opt/tympan/bin/pip install --require-hashes --no-deps -r /source/requirements/ocr.txt
COPY . /source
RUN /opt/tympan/bin/pip install --no-deps --no-build-isolation /source

FROM base
RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium-headless-shell tini fontconfig \
      fonts-liberation fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
      fonts-crosextra-carlito fonts-crosextra-caladea \
 && rm -rf /var/lib/apt/lists/* \
 && fc-cache --really-force \
 && useradd --uid 8700 --user-group --home-dir /tmp --shell /usr/sbin/nologin tympan \
 && install -d -o tympan -g tympan -m 700 /var/lib/tympan
# With --build-arg OFFICE=on, the image can convert office files.
ARG OFFICE=off
RUN [ "$OFFICE" != on ] \
 || { apt-get update \
   && apt-get install -y --no-install-recommends libreoffice-writer libreoffice-calc \
        libreoffice-impress libreoffice-draw libreoffice-math \
   && rm -rf /var/lib/apt/lists/* \
   && fc-cache --really-force; }
COPY --from=build /opt/tympan /opt/tympan

ARG OCR=off
ENV PATH=/opt/tympan/bin:$PATH \
    TYMPAN_OCR=$OCR \
    TYMPAN_HOST=0.0.0.0 \
    TYMPAN_PORT=8700 \
    TYMPAN_DATA_DIR=/var/lib/tympan
USER 8700:8700
WORKDIR /tmp
VOLUME /var/lib/tympan
EXPOSE 8700
# A server with a certificate of its own answers 400 here, which shows as well that it lives.
HEALTHCHECK --start-period=60s --timeout=10s CMD python3 -I -c "import http.client as http; \
server = http.HTTPConnection('127.0.0.1', $TYMPAN_PORT); server.request('GET', '/healthz'); \
exit(server.getresponse().status not in (200, 400))"
# The next start knows that tini ended with the server, and so that no process outlived a kill.
ENTRYPOINT ["tini", "--", "tympan"]
CMD ["serve"]
