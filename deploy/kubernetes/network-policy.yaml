# The workers have no token, so only their own namespace may call them. Any pod may read their metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: queenside
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: queenside}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {}}]
      ports: [{port: 50051}]
    - from: [{namespaceSelector: {}}]
      ports: [{port: 9464}]
