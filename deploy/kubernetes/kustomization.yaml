# A fleet of workers, for `kubectl apply -k`. It needs Kubernetes 1.30 or later. See docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - network-policy.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
# Build the Dockerfile, push the image, and give its name and tag here.
images:
  - name: queenside
    newName: queenside
    newTag: 0.3.0
