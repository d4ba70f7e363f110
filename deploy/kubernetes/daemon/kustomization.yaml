# One daemon. It needs the secret `orrery`; see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [daemon.yaml]
