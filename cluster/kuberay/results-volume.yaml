# Holds journals and results beyond the life of any pod.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gbs-dist-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 20Gi }
