apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cluster.yaml, nightly.yaml]
images:
  - name: dastur
    newName: registry.example.com/dastur
    newTag: cpu
  - name: dastur-launcher
    newName: registry.example.com/dastur
    newTag: flink
