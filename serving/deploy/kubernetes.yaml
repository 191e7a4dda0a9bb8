# Needs the Dockerfile's image in your registry, a claim `qa-export` that holds the export folder, and
#   kubectl create configmap qa-config --from-file=models.config --from-file=batching.config --from-file=monitoring.config
apiVersion: apps/v1
kind: Deployment
metadata:
  name: qa
spec:
  replicas: 2
  selector:
    matchLabels: { app: qa }
  template:
    metadata:
      labels: { app: qa }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8501"
        prometheus.io/path: /monitoring/prometheus/metrics
    spec:
      automountServiceAccountToken: false
      containers:
        - name: qa
          image: keras-qa-serving:2.20.0
          ports:
            - { name: rest, containerPort: 8501 }
          # The status call answers 200 while a version still loads. Metadata does only once one is available.
          readinessProbe:
            httpGet: { path: /v1/models/qa/metadata, port: rest }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 3Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - { name: export, mountPath: /models/qa, readOnly: true }
            - { name: config, mountPath: /config, readOnly: true }
      volumes:
        - name: export
          persistentVolumeClaim: { claimName: qa-export, readOnly: true }
        - name: config
          configMap: { name: qa-config }
---
apiVersion: v1
kind: Service
metadata:
  name: qa
spec:
  selector: { app: qa }
  ports:
    - { name: rest, port: 8501, targetPort: rest }
