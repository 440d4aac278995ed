FROM python:3.12-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/unbarb && /opt/unbarb/bin/pip install --no-cache-dir '/source[serve]'
# Download and convert the models now. Only the converted ones are needed later.
RUN UNBARB_CACHE=/opt/unbarb/cache /opt/unbarb/bin/unbarb download \
    && chmod -R a+rX /opt/unbarb/cache

FROM python:3.12-slim
COPY --from=build /opt/unbarb /opt/unbarb
ENV PATH=/opt/unbarb/bin:$PATH UNBARB_CACHE=/opt/unbarb/cache HF_HUB_OFFLINE=1
RUN useradd --uid 10001 --create-home unbarb
USER 10001
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["unbarb", "serve", "--host", "0.0.0.0"]
