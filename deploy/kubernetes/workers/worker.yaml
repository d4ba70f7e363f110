# A worker listens on no port, so it has no probes. If it falls silent, the daemon gives its job to another.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery-worker
spec:
  selector:
    matchLabels: { app: orrery-worker }
  template:
    metadata:
      labels: { app: orrery-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: orrery
          imagePullPolicy: IfNotPresent
          args: [worker]
          env:
            - { name: ORRERY_QUEUE, value: "nats://orrery-nats:4222" }
            - { name: ORRERY_SERVER, value: "http://orrery:7447" }
            - { name: ORRERY_API_KEY_FILE, value: /run/secrets/orrery/api-key }
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /data }
            - { name: key, mountPath: /run/secrets/orrery, readOnly: true }
      volumes:
        - name: cache
          emptyDir: { sizeLimit: 32Gi }
        - name: key
          secret: { secretName: orrery }
---
# A worker with a job uses at least one of its two cores, and an idle one next to none.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orrery-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: orrery-worker }
  minReplicas: 1
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 40 }
