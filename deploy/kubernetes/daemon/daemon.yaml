apiVersion: v1
kind: Service
metadata:
  name: orrery
spec:
  selector: { app: orrery }
  ports:
    - { name: http, port: 7447, targetPort: http }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orrery
spec:
  # One daemon owns the database. To run more jobs at once, add workers.
  replicas: 1
  serviceName: orrery
  selector:
    matchLabels: { app: orrery }
  template:
    metadata:
      labels: { app: orrery }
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
        - name: orrery
          image: orrery
          imagePullPolicy: IfNotPresent
          env:
            - { name: ORRERY_API_KEY_FILE, value: /run/secrets/orrery/api-key }
          ports:
            - { name: http, containerPort: 7447 }
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          # The daemon sizes its threads and its memory budget from the limits.
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: key, mountPath: /run/secrets/orrery, readOnly: true }
      volumes:
        - name: key
          secret: { secretName: orrery }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
