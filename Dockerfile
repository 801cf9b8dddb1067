FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/seepage
COPY . /source
RUN /opt/seepage/bin/pip install --no-cache-dir -c /source/constraints.txt '/source[browser,ocr,postgres]'
RUN SEEPAGE_MODEL_FOLDER=/opt/seepage/model /opt/seepage/bin/seepage model fetch \
    && chmod -R a+rX /opt/seepage/model

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium fonts-noto-core libarchive13 tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp seepage \
    && install --directory --owner=seepage --mode=700 /data
COPY --from=build /opt/seepage /opt/seepage
ENV PATH=/opt/seepage/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SEEPAGE_HOME=/data \
    SEEPAGE_LISTEN=0.0.0.0 \
    SEEPAGE_MODEL_FOLDER=/opt/seepage/model
USER seepage
VOLUME /data
EXPOSE 8470
ENTRYPOINT ["seepage"]
CMD ["serve"]
