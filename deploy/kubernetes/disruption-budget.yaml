apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: queenside
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: queenside}
