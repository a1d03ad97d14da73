# A cluster on a stock Ray image, for `gbs-dist submit --keep /results/NAME`.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: gbs-dist
spec:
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
            image: rayproject/ray:2.61.0-py312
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
              image: rayproject/ray:2.61.0-py312
              resources:
                requests: { cpu: "4", memory: 6Gi }
                limits: { cpu: "4", memory: 6Gi }
