# The app or a worker of a shared server. See docs/deployment.md.
FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap fonts-dejavu-core libgomp1 make \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home studio && install --directory --owner studio /data /opt/studio

USER studio
WORKDIR /opt/studio
COPY --chown=studio . .
RUN UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 make install

ENV PATH=/opt/studio/.venv/bin:$PATH AUTOAGENTS_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8501
ENTRYPOINT ["autoagents"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8501"]
