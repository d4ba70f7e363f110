apiVersion: v1
kind: Service
metadata:
  name: orrery-nats
spec:
  selector: { app: orrery-nats }
  ports:
    - { name: client, port: 4222, targetPort: client }
---
# It needs no lasting volume: the daemon publishes the waiting jobs again if the queue loses them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery-nats
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: orrery-nats }
  template:
    metadata:
      labels: { app: orrery-nats }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nats
          image: nats:2.10-alpine
          args: [--jetstream, --store_dir, /tmp, --http_port, "8222"]
          ports:
            - { name: client, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          livenessProbe:
            tcpSocket: { port: monitor }
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { cpu: 500m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: scratch
          emptyDir: {}
---
# The queue has no password, so only Orrery's own pods may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orrery-nats
spec:
  podSelector:
    matchLabels: { app: orrery-nats }
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector:
            matchExpressions:
              - { key: app, operator: In, values: [orrery, orrery-worker] }
