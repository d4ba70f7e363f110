# The daemon, with a queue and workers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../daemon, nats.yaml, worker.yaml]
patches:
  - target: { kind: StatefulSet, name: orrery }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: ORRERY_QUEUE, value: "nats://orrery-nats:4222" }
