# One job on a cluster of its own. Build the image from cluster/Dockerfile, and name it below.
# A retry resumes from the journal on the volume. A violated claim is a result, and causes no retry.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: gbs-dist-papers
spec:
  entrypoint: python /opt/gbs_dist/cluster/run_as_job.py run /opt/gbs_dist/jobs/papers.toml --out /results/papers --address auto --no-install
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: { mode: token }
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: { num-cpus: "0" }
      template:
        spec:
          securityContext: { fsGroup: 1000 }
          containers:
            - name: head
              image: gbs-dist:local
              env:
                - { name: RAY_USAGE_STATS_ENABLED, value: "0" }
                - { name: RAY_USAGE_STATS_REPORT_URL, value: "http://127.0.0.1:9/" }
              resources:
                requests: { cpu: "2", memory: 6Gi }
                limits: { cpu: "2", memory: 6Gi }
              volumeMounts:
                - { name: results, mountPath: /results }
          volumes:
            - name: results
              persistentVolumeClaim: { claimName: gbs-dist-results }
    workerGroupSpecs:
      - groupName: search
        replicas: 0
        minReplicas: 0
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: gbs-dist:local
                resources:
                  requests: { cpu: "4", memory: 6Gi }
                  limits: { cpu: "4", memory: 6Gi }
