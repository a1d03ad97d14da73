# docker build -f cluster/Dockerfile -t gbs-dist:local .
FROM python:3.12-slim

# KubeRay's probes and start-up call wget and bash.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md /opt/gbs_dist/
COPY gbs_dist /opt/gbs_dist/gbs_dist
COPY jobs /opt/gbs_dist/jobs
COPY cluster /opt/gbs_dist/cluster
RUN pip install --no-cache-dir '/opt/gbs_dist[all]' 'ray[default]==2.61.0'

RUN useradd --create-home --uid 1000 ray && install -d -o ray /results /token
USER ray
WORKDIR /home/ray
